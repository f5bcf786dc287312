// What the resampling operations share. They differ only in the position that they give each point.
//
// The axes outside options.axes are a batch. Each slice of it is resampled alone, as an array whose
// axes stand in the order that options.axes lists them.
#pragma once

#include <algorithm>
#include <string>

#include <batten/ndimage/options.hpp>
#include <batten/reference/detail/slice_sampler.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

/// The axes of an array, split into interpolated ones and a batch.
class AxisSplit {
 public:
  AxisSplit(const Axes& interpolated, int rank)
      : interpolated_(batten::detail::checked_axes(interpolated, rank)) {
    for (int axis = 0; axis < rank; ++axis) {
      if (std::ranges::count(interpolated_, axis) == 0) batch_.push_back(axis);
    }
  }

  /// The entries of a shape or an index that belong to the interpolated axes.
  [[nodiscard]] Shape interpolated(const Shape& whole) const { return pick(whole, interpolated_); }

  [[nodiscard]] Shape batch(const Shape& whole) const { return pick(whole, batch_); }

  /// The shape or index that has these two parts.
  [[nodiscard]] Shape join(const Shape& batch, const Shape& interpolated) const {
    Shape whole = Shape::filled(batch.size() + interpolated.size(), 0);
    for (int i = 0; i < batch.size(); ++i) whole[batch_[i]] = batch[i];
    for (int i = 0; i < interpolated.size(); ++i) whole[interpolated_[i]] = interpolated[i];
    return whole;
  }

  /// The split of an output that has `count` axes of its own. They replace the interpolated ones
  /// one for one if they are as many, and else stand together where the lowest of them stood.
  [[nodiscard]] AxisSplit for_output(int count) const {
    if (count == interpolated_.size()) return *this;
    require(count > 0 && !interpolated_.empty(), "the input and the points need rank 1 or more");
    Axes own;
    for (int i = 0; i < count; ++i) own.push_back(std::ranges::min(interpolated_) + i);
    return {own, batch_.size() + count};
  }

 private:
  [[nodiscard]] static Shape pick(const Shape& whole, const Axes& axes) {
    Shape part;
    for (const int axis : axes) part.push_back(whole[axis]);
    return part;
  }

  Axes interpolated_;
  Axes batch_;
};

[[nodiscard]] inline Shape interpolated_extents(const Grid& input, const Axes& axes) {
  return AxisSplit(axes, input.shape.size()).interpolated(input.shape);
}

/// `values`, with a lone one repeated for every axis.
[[nodiscard]] inline PerAxis<double> one_an_axis(const PerAxis<double>& values, int rank,
                                                 const std::string& name) {
  if (values.size() == 1) return PerAxis<double>::filled(rank, values[0]);
  require(values.size() == rank, name + " has " + std::to_string(values.size()) + " entries for " +
                                     std::to_string(rank) + " axes");
  return values;
}

/// The fields that ZoomOptions and RotateOptions share with SampleOptions.
template <class Options>
[[nodiscard]] SampleOptions sample_options(const Options& options) {
  return {.order = options.order,
          .mode = options.mode,
          .cval = options.cval,
          .prefilter = options.prefilter,
          .axes = options.axes,
          .keys = options.keys,
          .channel_cvals = options.channel_cvals,
          .labels = options.labels,
          .nan_policy = options.nan_policy};
}

/// The spline through the slice of the input at one index of the batch.
[[nodiscard]] inline SliceSampler slice_spline(const Grid& input, const Shape& batch_index,
                                               SampleOptions options) {
  const AxisSplit split(options.axes, input.shape.size());
  if (!options.channel_cvals.empty()) {
    const Shape batch = split.batch(input.shape);
    const int last = batch.size() - 1;
    require(last >= 0 && batch[last] == std::ssize(options.channel_cvals),
            "channel_cvals does not have one value a channel");
    options.cval = options.channel_cvals[static_cast<std::size_t>(batch_index[last])];
  }
  const View<const double> samples = input.view();
  const auto sample_at = [&](const Shape& index) {
    return element(samples, split.join(batch_index, index));
  };
  return {tabulate(split.interpolated(input.shape), sample_at), options};
}

/// In each slice, output[point] = evaluate(spline, point) for every point within `points`.
template <class Evaluate>
[[nodiscard]] Grid evaluate_slices(const Grid& input, const Shape& points,
                                   const SampleOptions& options, Evaluate evaluate) {
  require(!options.batched, "batched is set, but the call takes no parameters for each item");
  const AxisSplit input_split(options.axes, input.shape.size());
  const AxisSplit output_split = input_split.for_output(points.size());
  const Shape batch = input_split.batch(input.shape);
  Grid result = zeros(output_split.join(batch, points));
  const View<double> output = batten::view(result.values, result.shape);
  for_each_index(batch, [&](const Shape& batch_index) {
    const SliceSampler spline = slice_spline(input, batch_index, options);
    for_each_index(points, [&](const Shape& point) {
      element(output, output_split.join(batch_index, point)) = evaluate(spline, point);
    });
  });
  return result;
}

/// In each slice, output[point] = spline(position_of(point)).
template <class PositionOf>
[[nodiscard]] Grid resample(const Grid& input, const Shape& points, const SampleOptions& options,
                            PositionOf position_of) {
  return evaluate_slices(
      input, points, options,
      [&](const SliceSampler& spline, const Shape& point) { return spline(position_of(point)); });
}

}  // namespace batten::reference::detail
