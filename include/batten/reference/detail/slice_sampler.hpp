// The options that change what a point's value means: labels, holes that stay local, and ITK's
// edges. Each is stated through plain splines.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include <batten/reference/detail/spline.hpp>

namespace batten::reference::detail {

/// Samples every axis of a grid. It does not truncate for ITK, since it gives no integers. Under
/// NanPolicy::local it fills each hole with the mean of the samples, so a value near a hole is only
/// as the library's if the field is constant.
class SliceSampler {
 public:
  SliceSampler(const Grid& samples, const SampleOptions& options)
      : options_(with_itk_mode(options)),
        shape_(samples.shape),
        spline_(options.nan_policy == NanPolicy::local ? filled(samples) : samples, options_) {
    if (options.nan_policy == NanPolicy::local) {
      SampleOptions taps = options_;
      taps.prefilter = false;
      taps.cval = 0;
      holes_.emplace(mapped(samples, [](double x) { return 0 * x; }), taps);
    }
    if (options.labels != Labels::none) add_masks(samples);
  }

  [[nodiscard]] double operator()(const Position& position) const {
    for (int axis = 0; axis < shape_.size() && options_.like == SampleLike::itk; ++axis) {
      const bool is_inside =
          position[axis] >= -0.5 && position[axis] < static_cast<double>(shape_[axis]) - 0.5;
      if (!is_inside) return options_.cval.real();
    }
    if (options_.labels != Labels::none) return label_at(position);
    return holes_ ? (*holes_)(position) + spline_(position) : spline_(position);
  }

  [[nodiscard]] double slope(const Position& position, int along) const {
    return spline_.slope(position, along);
  }

 private:
  static SampleOptions with_itk_mode(SampleOptions options) {
    if (options.like == SampleLike::itk)
      options.mode = options.order <= 1 ? Mode::nearest : Mode::mirror;
    return options;
  }

  template <class F>
  static Grid mapped(Grid grid, F f) {
    for (double& value : grid.values) value = f(value);
    return grid;
  }

  static Grid filled(const Grid& samples) {
    double mean = 0;
    double count = 0;
    for (const double x : samples.values) mean += std::isfinite(x) ? (x - mean) / ++count : 0;
    return mapped(samples, [&](double x) { return std::isfinite(x) ? x : mean; });
  }

  /// A label's score is the interpolation of its mask.
  void add_masks(const Grid& samples) {
    const double outside = options_.cval.real();
    const auto add = [&](double label) {
      if (masks_.contains(label)) return;
      SampleOptions own = options_;
      own.cval = label == outside ? 1 : 0;
      masks_.try_emplace(label, mapped(samples, [&](double x) { return x == label ? 1 : 0; }), own);
    };
    std::ranges::for_each(samples.values, add);
    add(outside);
    SampleOptions nearest = options_;
    nearest.order = 0;
    nearest_.emplace(samples, nearest);
  }

  [[nodiscard]] double label_at(const Position& position) const {
    double winner = 0;
    double best = -1;
    for (const auto& [label, mask] : masks_) {
      const double score = mask(position);
      const bool breaks_tie =
          options_.labels == Labels::nearest && nearest_ && label == (*nearest_)(position);
      const bool is_best = score > best || (score == best && breaks_tie);
      if (options_.labels == Labels::majority ? score < 0.5 : !is_best) continue;
      winner = label;
      best = score;
    }
    return winner;
  }

  SampleOptions options_;
  Shape shape_;
  Spline spline_;
  std::optional<Spline> holes_;  // NaN where a tap is a hole, and else 0.
  std::optional<Spline> nearest_;
  std::map<double, Spline> masks_;
};

}  // namespace batten::reference::detail
