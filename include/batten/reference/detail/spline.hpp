// The spline through a grid, which every resampling operation evaluates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <batten/ndimage/options.hpp>
#include <batten/reference/detail/boundary.hpp>
#include <batten/reference/detail/bspline.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

/// A point of the input, in units of its indices.
using Position = PerAxis<double>;

/// The grid with `width` more samples, given by the mode, at both ends of every axis.
[[nodiscard]] inline Grid padded(const Grid& grid, Index width, Mode mode, double cval) {
  const View<const double> samples = grid.view();
  Shape shape = grid.shape;
  for (Index& extent : shape) extent += 2 * width;
  return tabulate(shape, [&](Shape index) {
    for (int axis = 0; axis < index.size(); ++axis) {
      index[axis] = tap_index(index[axis] - width, grid.shape[axis], mode);
      if (index[axis] == kOutside) return cval;
    }
    return element(samples, index);
  });
}

/// Interpolates along every axis of a grid, whatever options.axes says.
class Spline {
 public:
  Spline(Grid samples, const SampleOptions& options)
      : order_(options.order),
        mode_(options.mode),
        cval_(options.cval.real()),
        coefficients_(std::move(samples)) {
    check_order(order_);
    if (!options.prefilter || order_ < 2 || coefficients_.values.empty()) return;
    if (mode_ == Mode::nearest || mode_ == Mode::grid_constant) {
      pad_ = kPad;
      coefficients_ = padded(coefficients_, pad_, mode_, cval_);
    }
    for (int axis = 0; axis < coefficients_.shape.size(); ++axis) {
      filter_axis(coefficients_, axis, order_, mode_);
    }
  }

  [[nodiscard]] double operator()(const Position& position) const {
    if (coefficients_.values.empty()) return cval_;
    PerAxis<Taps> taps;
    for (int axis = 0; axis < coefficients_.shape.size(); ++axis) {
      const Index extent = coefficients_.shape[axis];
      const std::optional<double> x =
          fold(position[axis] + static_cast<double>(pad_), extent, mode_);
      if (!x) return cval_;
      taps.push_back(taps_at(*x, extent));
    }
    return weighted_sum(taps);
  }

 private:
  /// The prefilter has no boundary for `nearest` or `grid_constant`. SciPy comes close to one by
  /// padding with this many samples, and a wider pad would give other numbers.
  static constexpr Index kPad = 12;

  /// The coefficients that a position reads along one axis, and their weights.
  struct Taps {
    PerAxis<Index> indices;
    PerAxis<double> weights;
  };

  [[nodiscard]] Taps taps_at(double x, Index extent) const {
    constexpr double kFarthest = 0x1p62;  // An Index holds it, with room for the taps around it.
    const Basis basis = basis_at(std::clamp(x, -kFarthest, kFarthest), order_);
    Taps taps{{}, basis.weights};
    for (int tap = 0; tap <= order_; ++tap) {
      taps.indices.push_back(tap_index(basis.first + tap, extent, mode_));
    }
    return taps;
  }

  /// The coefficient under tap choice[axis] of each axis.
  [[nodiscard]] double coefficient(const PerAxis<Taps>& taps, const Shape& choice) const {
    Index offset = 0;
    for (int axis = 0; axis < taps.size(); ++axis) {
      const Index index = taps[axis].indices[static_cast<int>(choice[axis])];
      if (index == kOutside) return cval_;
      offset = offset * coefficients_.shape[axis] + index;
    }
    return coefficients_.values[static_cast<std::size_t>(offset)];
  }

  /// All (order + 1)^rank terms, those of weight zero too. Products and sums are taken in SciPy's
  /// order, which gives its bits at orders 0 and 1.
  [[nodiscard]] double weighted_sum(const PerAxis<Taps>& taps) const {
    double sum = 0.0;
    for_each_index(Shape::filled(taps.size(), order_ + 1), [&](const Shape& choice) {
      double term = coefficient(taps, choice);
      for (int axis = 0; axis < taps.size(); ++axis) {
        term *= taps[axis].weights[static_cast<int>(choice[axis])];
      }
      sum += term;
    });
    return sum;
  }

  int order_;
  Mode mode_;
  double cval_;
  Grid coefficients_;
  Index pad_ = 0;
};

}  // namespace batten::reference::detail
