// Resampling at arbitrary positions.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/options.hpp>
#include <batten/reference/detail/items.hpp>
#include <batten/reference/detail/resample.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference {
namespace detail {

/// offset + matrix * point, summed from left to right. Further rows and columns are not read.
[[nodiscard]] inline Position matrix_position(const View<const double>& matrix,
                                              const Position& offset, const Shape& point) {
  Position position = offset;
  for (int row = 0; row < position.size(); ++row) {
    for (int column = 0; column < point.size(); ++column) {
      position[row] += static_cast<double>(point[column]) * matrix(row, column);
    }
  }
  return position;
}

/// The same for a diagonal, where SciPy shifts first and then scales, and so rounds differently.
[[nodiscard]] inline Position diagonal_position(const View<const double>& diagonal,
                                                const Position& offset, const Shape& point) {
  Position position = offset;
  for (int axis = 0; axis < position.size(); ++axis) {
    const double scale = diagonal(axis);
    if (scale == 0.0) continue;
    position[axis] = (static_cast<double>(point[axis]) + offset[axis] / scale) * scale;
  }
  return position;
}

/// The last column of a homogeneous matrix, and else `offset`.
[[nodiscard]] inline Position affine_offset(const View<const double>& matrix,
                                            const PerAxis<double>& offset, int rank) {
  if (matrix.rank() == 1 || matrix.shape()[1] != rank + 1) {
    return one_an_axis(offset, rank, "offset");
  }
  Position last_column;
  for (int row = 0; row < rank; ++row) last_column.push_back(matrix(row, rank));
  return last_column;
}

inline void check_matrix(const Shape& shape, int input_rank, int output_rank) {
  const bool homogeneous =
      shape == Shape{input_rank, input_rank + 1} || shape == Shape{input_rank + 1, input_rank + 1};
  const bool fits = homogeneous || shape == Shape{input_rank}
                        ? output_rank == input_rank
                        : shape == Shape{input_rank, output_rank};
  require(fits, "a matrix of shape " + to_string(shape) + " does not fit the input and output");
}

/// The extents of the points in a table of coordinates or displacements.
[[nodiscard]] inline Shape table_points(const Grid& table, const Grid& input, const Axes& axes) {
  require(table.shape.size() >= 2 && table.shape[0] == interpolated_extents(input, axes).size(),
          "a table of shape " + to_string(table.shape) + " does not fit the input");
  return std::span(table.shape.begin() + 1, table.shape.end());
}

/// The vector that such a table holds for one point.
[[nodiscard]] inline Position table_entry(const Grid& table, const Shape& point) {
  Position entry;
  for (Index axis = 0; axis < table.shape[0]; ++axis)
    entry.push_back(element(table.view().select(0, axis), point));
  return entry;
}

/// map.offsets, or one item's part of them, and else map.offset.
[[nodiscard]] inline PerAxis<double> given_offset(const AffineMap& map, bool batched, Index item) {
  if (map.offsets.empty()) return map.offset;
  const Grid whole = grid_of(map.offsets);
  if (!batched || whole.shape.empty()) return whole.values;
  return items_of(whole, map.matrix.shape()[0])[static_cast<std::size_t>(item)].values;
}

struct Turn {
  double cosine;
  double sine;
};

/// Whole quarter turns are taken out in degrees, so they are exact. SciPy takes out half of one
/// too.
[[nodiscard]] inline Turn turn_of(double degrees) {
  const double angle = std::fmod(degrees, 360);
  const auto quarters = static_cast<Index>(std::round(angle / 90));
  const double radians = (angle - 90 * static_cast<double>(quarters)) * (std::numbers::pi / 180);
  Turn turn{std::cos(radians), std::sin(radians)};
  for (Index left = modulo(quarters, 4); left > 0; --left) turn = {-turn.sine, turn.cosine};
  return turn;
}

/// The extents of the box around a turned plane, to the nearest sample.
[[nodiscard]] inline Shape turned_extents(const Shape& plane, const Turn& turn) {
  const auto height = static_cast<double>(plane[0]);
  const auto width = static_cast<double>(plane[1]);
  const double c = std::abs(turn.cosine);
  const double s = std::abs(turn.sine);
  return {static_cast<Index>(std::trunc(height * c + width * s + 0.5)),
          static_cast<Index>(std::trunc(height * s + width * c + 0.5))};
}

[[nodiscard]] inline double middle(Index extent) { return static_cast<double>(extent - 1) / 2; }

}  // namespace detail

/// output[i...] = input(coordinates[:, i...]).
[[nodiscard]] inline Grid map_coordinates(const Grid& input, const Grid& coordinates,
                                          const SampleOptions& options = {}) {
  if (options.batched) {
    return detail::for_each_item(input, coordinates, options,
                                 [](const Grid& item, const Grid& own, const auto& each, Index) {
                                   return map_coordinates(item, own, each);
                                 });
  }
  return detail::resample(
      input, detail::table_points(coordinates, input, options.axes), options,
      [&](const Shape& point) { return detail::table_entry(coordinates, point); });
}

/// What Spline::gradient gives: map_coordinates' derivative along each interpolated axis, as a
/// first axis.
[[nodiscard]] inline Grid gradient(const Grid& input, const Grid& coordinates,
                                   const SampleOptions& options = {}) {
  const Shape points = detail::table_points(coordinates, input, options.axes);
  std::vector<Grid> slopes;
  slopes.reserve(coordinates.shape[0]);
  for (int axis = 0; axis < coordinates.shape[0]; ++axis) {
    slopes.push_back(detail::evaluate_slices(
        input, points, options, [&](const detail::SliceSampler& spline, const Shape& point) {
          return spline.slope(detail::table_entry(coordinates, point), axis);
        }));
  }
  return detail::stacked(slopes);
}

/// output[i] = input(map.matrix * i + map.offset).
[[nodiscard]] inline Grid affine_transform(const Grid& input, const AffineMap& map,
                                           const SampleOptions& options = {}) {
  if (options.batched) {
    return detail::for_each_item(
        input, detail::grid_of(map.matrix), options,
        [&](const Grid& item, const Grid& matrix, const auto& each, Index i) {
          return affine_transform(
              item, {matrix.view(), detail::given_offset(map, true, i), map.output_shape}, each);
        });
  }
  const Shape extents = detail::interpolated_extents(input, options.axes);
  const Shape points = map.output_shape.empty() ? extents : map.output_shape;
  detail::check_matrix(map.matrix.shape(), extents.size(), points.size());
  const View<const double> matrix = batten::view(map.matrix.values(), map.matrix.shape());
  const detail::Position offset =
      detail::affine_offset(matrix, detail::given_offset(map, false, 0), extents.size());
  return detail::resample(input, points, options, [&](const Shape& point) {
    return matrix.rank() == 1 ? detail::diagonal_position(matrix, offset, point)
                              : detail::matrix_position(matrix, offset, point);
  });
}

/// output[i] = input(y / w), where (y, w) = map.matrix * (i, 1).
[[nodiscard]] inline Grid projective_transform(const Grid& input, const ProjectiveMap& map,
                                               const SampleOptions& options = {}) {
  if (options.batched) {
    return detail::for_each_item(
        input, detail::grid_of(map.matrix), options,
        [&](const Grid& item, const Grid& matrix, const auto& each, Index) {
          return projective_transform(item, {matrix.view(), map.output_shape}, each);
        });
  }
  const Shape extents = detail::interpolated_extents(input, options.axes);
  const Shape points = map.output_shape.empty() ? extents : map.output_shape;
  const int rank = extents.size();
  detail::require(
      map.matrix.shape() == Shape{rank + 1, rank + 1} && points.size() == rank,
      "a matrix of shape " + to_string(map.matrix.shape()) + " is no projective map here");
  const View<const double> matrix = batten::view(map.matrix.values(), map.matrix.shape());
  const detail::Position offset = detail::affine_offset(matrix, 0.0, rank);
  return detail::resample(input, points, options, [&](const Shape& point) {
    const double divisor =
        detail::matrix_position(matrix.slice(0, rank, rank + 1), matrix(rank, rank), point)[0];
    detail::Position position = detail::matrix_position(matrix, offset, point);
    for (double& x : position) x /= divisor;
    return position;
  });
}

/// Turns each plane of options.axes about its centre.
[[nodiscard]] inline Grid rotate(const Grid& input, double degrees,
                                 const RotateOptions& options = {}) {
  detail::require(std::isfinite(degrees), "the angle is not finite");
  SampleOptions sampling = detail::sample_options(options);
  sampling.axes = batten::detail::checked_axes(options.axes, input.shape.size());
  detail::require(sampling.axes.size() == 2, "axes must name the two axes of a plane");
  std::ranges::sort(sampling.axes);

  const detail::Turn turn = detail::turn_of(degrees);
  const Shape plane = detail::interpolated_extents(input, sampling.axes);
  const Shape points = options.reshape ? detail::turned_extents(plane, turn) : plane;
  const Grid entries{{2, 2}, {turn.cosine, turn.sine, -turn.sine, turn.cosine}};
  const View<const double> matrix = entries.view();

  // The output's centre lands on the input's. NumPy's matrix product rounds like this fma.
  detail::Position offset;
  for (int row = 0; row < 2; ++row) {
    const double centre = std::fma(matrix(row, 0), detail::middle(points[0]),
                                   matrix(row, 1) * detail::middle(points[1]));
    offset.push_back(detail::middle(plane[row]) - centre);
  }
  return detail::resample(input, points, sampling, [&](const Shape& point) {
    return detail::matrix_position(matrix, offset, point);
  });
}

/// output[index] = input(position). mapping(index, position) writes the position, and is called
/// once for each index within `points`, in row-major order.
template <std::invocable<std::span<const Index>, std::span<double>> Mapping>
[[nodiscard]] Grid geometric_transform(const Grid& input, Mapping&& mapping, const Shape& points,
                                       const SampleOptions& options = {}) {
  const int rank = detail::interpolated_extents(input, options.axes).size();
  std::vector<detail::Position> positions;
  detail::for_each_index(points, [&](const Shape& point) {
    detail::Position& position = positions.emplace_back(detail::Position::filled(rank, 0.0));
    mapping(std::span<const Index>(point.begin(), point.end()),
            std::span<double>(position.begin(), position.end()));
  });
  return detail::resample(input, points, options, [&](const Shape& point) {
    Index flat = 0;
    for (int axis = 0; axis < point.size(); ++axis) flat = flat * points[axis] + point[axis];
    return positions[static_cast<std::size_t>(flat)];
  });
}

}  // namespace batten::reference
