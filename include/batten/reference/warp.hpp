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

/// The last column of a homogeneous matrix, and else map.offset.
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
  const int rank = detail::interpolated_extents(input, options.axes).size();
  detail::require(coordinates.shape.size() >= 2 && coordinates.shape[0] == rank,
                  "coordinates of shape " + to_string(coordinates.shape) + " do not fit the input");
  std::vector<View<const double>> planes(static_cast<std::size_t>(rank));
  for (std::size_t axis = 0; axis < planes.size(); ++axis) {
    planes[axis] = coordinates.view().select(0, static_cast<Index>(axis));
  }
  const Shape points(std::span(coordinates.shape.begin() + 1, coordinates.shape.end()));
  return detail::resample(input, points, options, [&](const Shape& point) {
    detail::Position position;
    for (const auto& plane : planes) position.push_back(detail::element(plane, point));
    return position;
  });
}

/// output[i] = input(map.matrix * i + map.offset).
[[nodiscard]] inline Grid affine_transform(const Grid& input, const AffineMap& map,
                                           const SampleOptions& options = {}) {
  const Shape extents = detail::interpolated_extents(input, options.axes);
  const Shape points = map.output_shape.empty() ? extents : map.output_shape;
  detail::check_matrix(map.matrix.shape(), extents.size(), points.size());
  const View<const double> matrix = batten::view(map.matrix.values(), map.matrix.shape());
  const detail::Position offset = detail::affine_offset(matrix, map.offset, extents.size());
  return detail::resample(input, points, options, [&](const Shape& point) {
    return matrix.rank() == 1 ? detail::diagonal_position(matrix, offset, point)
                              : detail::matrix_position(matrix, offset, point);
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
