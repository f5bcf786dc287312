// Resampling in which each axis moves on its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <vector>

#include <batten/ndimage/options.hpp>
#include <batten/reference/detail/items.hpp>
#include <batten/reference/detail/resample.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference {
namespace detail {

/// Where output i lies when an axis of n samples is zoomed to m.
[[nodiscard]] inline double zoom_coordinate(double i, double n, double m,
                                            const ZoomOptions& options) {
  if (options.grid_mode) return (i + 0.5) * (n / m) - 0.5;
  const double x = m > 1 ? i * ((n - 1) / (m - 1)) : 0.0;
  return options.keep_edge ? std::min(x, n - 1) : x;
}

[[nodiscard]] inline Position zoom_position(const Shape& point, const Shape& from, const Shape& to,
                                            const ZoomOptions& options) {
  Position position;
  for (int axis = 0; axis < point.size(); ++axis) {
    position.push_back(zoom_coordinate(static_cast<double>(point[axis]),
                                       static_cast<double>(from[axis]),
                                       static_cast<double>(to[axis]), options));
  }
  return position;
}

inline void check_extents(const Shape& from, const Shape& to) {
  require(from.size() == to.size(),
          "extents " + to_string(to) + " do not match the axes " + to_string(from));
}

[[nodiscard]] inline bool is_within(const Shape& index, const Shape& shape) {
  return std::ranges::equal(index, shape, [](Index i, Index n) { return i >= 0 && i < n; });
}

[[nodiscard]] inline Grid scale_to(const Grid& input, const Shape& extents,
                                   const ZoomOptions& options) {
  const Shape from = interpolated_extents(input, options.axes);
  check_extents(from, extents);
  return resample(input, extents, sample_options(options),
                  [&](const Shape& point) { return zoom_position(point, from, extents, options); });
}

}  // namespace detail

/// Scales to `extents`, which has one entry an interpolated axis. If they are the input's own and
/// options.prefilter is set, it copies.
[[nodiscard]] inline Grid zoom_to(const Grid& input, const Shape& extents,
                                  const ZoomOptions& options = {}) {
  if (options.prefilter && extents == detail::interpolated_extents(input, options.axes))
    return input;
  return detail::scale_to(input, extents, options);
}

/// Scales by one factor, or by one an axis. If all are 1 and options.prefilter is set, it copies.
[[nodiscard]] inline Grid zoom(const Grid& input, const PerAxis<double>& factors,
                               const ZoomOptions& options = {}) {
  Shape extents = detail::interpolated_extents(input, options.axes);
  const PerAxis<double> each = detail::one_an_axis(factors, extents.size(), "factors");
  if (options.prefilter && std::ranges::count(each, 1.0) == each.size()) return input;
  for (int axis = 0; axis < extents.size(); ++axis) {
    // Halves go to even.
    const double extent = std::nearbyint(static_cast<double>(extents[axis]) * each[axis]);
    detail::require(extent >= 0 && extent < 0x1p62, "a factor is negative, too large or NaN");
    extents[axis] = static_cast<Index>(extent);
  }
  return detail::scale_to(input, extents, options);
}

/// Some elements of zoom_to's result, for checking a zoom that is too large to repeat. Each index
/// has an entry for every axis of that result. Only the slices that they name are prefiltered.
[[nodiscard]] inline std::vector<double> zoom_at(const Grid& input, const Shape& extents,
                                                 const std::vector<Shape>& output_indices,
                                                 const ZoomOptions& options = {}) {
  const detail::AxisSplit split(options.axes, input.shape.size());
  const Shape from = split.interpolated(input.shape);
  detail::check_extents(from, extents);
  const Shape output_shape = split.join(split.batch(input.shape), extents);

  std::map<std::vector<Index>, std::vector<std::size_t>> entries_by_slice;
  for (std::size_t entry = 0; entry < output_indices.size(); ++entry) {
    const Shape& index = output_indices[entry];
    detail::require(detail::is_within(index, output_shape),
                    "index " + to_string(index) + " is not within " + to_string(output_shape));
    const Shape batch_index = split.batch(index);
    entries_by_slice[{batch_index.begin(), batch_index.end()}].push_back(entry);
  }

  std::vector<double> values(output_indices.size());
  for (const auto& [batch_index, entries] : entries_by_slice) {
    const auto spline = detail::slice_spline(input, batch_index, detail::sample_options(options));
    for (const std::size_t entry : entries) {
      const Shape point = split.interpolated(output_indices[entry]);
      values[entry] = spline(detail::zoom_position(point, from, extents, options));
    }
  }
  return values;
}

/// output[i] = input(i - shifts), with one shift or one an axis.
[[nodiscard]] inline Grid shift(const Grid& input, const PerAxis<double>& shifts,
                                const SampleOptions& options = {}) {
  const Shape extents = detail::interpolated_extents(input, options.axes);
  const PerAxis<double> each = detail::one_an_axis(shifts, extents.size(), "shifts");
  return detail::resample(input, extents, options, [&](const Shape& point) {
    detail::Position position;
    for (int axis = 0; axis < point.size(); ++axis) {
      position.push_back(static_cast<double>(point[axis]) - each[axis]);
    }
    return position;
  });
}

/// The same for shifts in an array. With options.batched, it has those of each item.
template <std::same_as<Grid> Shifts>
[[nodiscard]] Grid shift(const Grid& input, const Shifts& shifts,
                         const SampleOptions& options = {}) {
  if (!options.batched) return shift(input, PerAxis<double>(shifts.values), options);
  return detail::for_each_item(input, shifts, options,
                               [](const Grid& item, const Grid& own, const auto& each, Index) {
                                 return shift(item, PerAxis<double>(own.values), each);
                               });
}

}  // namespace batten::reference
