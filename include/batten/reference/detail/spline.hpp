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
        keys_(options.keys),
        coefficients_(std::move(samples)) {
    check_order(order_);
    require(!keys_ || order_ == 3, "keys needs order 3");
    if (!options.prefilter || keys_ || order_ < 2 || coefficients_.values.empty()) return;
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
      taps.push_back(taps_at(*x, extent, false));
    }
    return weighted_sum(taps);
  }

  /// The derivative along one axis, which is 0 where the value is simply cval.
  [[nodiscard]] double slope(const Position& position, int along) const {
    if (coefficients_.values.empty()) return 0.0;
    PerAxis<Taps> taps;
    for (int axis = 0; axis < coefficients_.shape.size(); ++axis) {
      const Index extent = coefficients_.shape[axis];
      const double unfolded = position[axis] + static_cast<double>(pad_);
      const std::optional<double> folded = fold(unfolded, extent, mode_);
      if (!folded) return 0.0;
      // A reflection would turn the slope round, and only `wrap` folds otherwise than its taps do.
      taps.push_back(taps_at(mode_ == Mode::wrap ? *folded : unfolded, extent, axis == along));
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

  [[nodiscard]] Basis basis_for(double x, Index extent, bool slopes) const {
    if (keys_) return keys_basis_at(x, *keys_, slopes);
    if (!slopes) return basis_at(x, order_);
    // A line's slope at its last sample is that of its last piece.
    const bool is_last = order_ == 1 && extent > 1 && x == static_cast<double>(extent - 1);
    return basis_slopes_at(is_last ? x - 1 : x, order_);
  }

  [[nodiscard]] Taps taps_at(double x, Index extent, bool slopes) const {
    constexpr double kFarthest = 0x1p62;  // An Index holds it, with room for the taps around it.
    const Basis basis = basis_for(std::clamp(x, -kFarthest, kFarthest), extent, slopes);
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
  std::optional<double> keys_;
  Grid coefficients_;
  Index pad_ = 0;
};

}  // namespace batten::reference::detail
