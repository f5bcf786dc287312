#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/physical.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/task.hpp"

namespace batten {
namespace detail::ndimage {
namespace {

SquareMatrix identity() {
  SquareMatrix matrix{};
  for (int i = 0; i < kMaxRank; ++i) matrix.at(i).at(i) = 1;
  return matrix;
}

/// A checked Placement. Past its rank, the direction is the identity.
struct CheckedPlacement {
  PerAxis<double> spacing;
  PerAxis<double> origin;
  SquareMatrix direction = identity();

  CheckedPlacement(const Placement& placement, int rank)
      : spacing(finite_per_axis("spacing", placement.spacing, rank)),
        origin(finite_per_axis("origin", placement.origin, rank)) {
    require(std::ranges::min(spacing) > 0, "spacing is ", spacing, ", but must be positive");
    const AffineMap::Matrix& given = placement.direction;
    if (given.empty()) return;
    require(given.space() == MemorySpace::host, "direction is in device memory, not host memory");
    require(given.shape() == Shape{rank, rank}, "direction has shape ", given.shape(),
            ", but must have shape ", Shape{rank, rank});
    for (int i = 0; i < rank * rank; ++i) {
      const double value = direction.at(i / rank).at(i % rank) = given.values()[i];
      require(std::isfinite(value), "direction holds ", value, ", which is not finite");
    }
  }
};

/// Gauss-Jordan elimination, with pivots. Eigen is no dependency of this part of the library.
SquareMatrix inverse_of(std::string_view name, SquareMatrix matrix, int rank) {
  SquareMatrix inverse = identity();
  double largest = 0;
  for (int i = 0; i < rank * rank; ++i)
    largest = std::max(largest, std::fabs(matrix[i / rank][i % rank]));
  for (int column = 0; column < rank; ++column) {
    const auto size = [&](const auto& row) { return std::fabs(row[column]); };
    const auto pivot =
        std::ranges::max_element(matrix.begin() + column, matrix.begin() + rank, {}, size) -
        matrix.begin();
    require(size(matrix[pivot]) > 1e-14 * largest, name, " is singular");
    std::swap(matrix[column], matrix[pivot]);
    std::swap(inverse[column], inverse[pivot]);
    for (int row = 0; row < rank; ++row) {
      const double factor = row == column ? 0 : matrix[row][column] / matrix[column][column];
      for (int c = 0; c < rank; ++c) {
        matrix[row][c] -= factor * matrix[column][c];
        inverse[row][c] -= factor * inverse[column][c];
      }
    }
  }
  for (int i = 0; i < rank * rank; ++i) inverse[i / rank][i % rank] /= matrix[i / rank][i / rank];
  return inverse;
}

/// Where the points of one grid lie in another, apart from the table of their displacements.
Positions relate(const Placement& from, const Placement& to, int rank) {
  const CheckedPlacement source(from, rank);
  const CheckedPlacement target(to, rank);
  const SquareMatrix inverse = inverse_of("direction", source.direction, rank);
  // Rounding would else leave grids with one direction slightly oblique.
  const bool is_parallel = source.direction == target.direction;
  Positions positions{};
  positions.kind = PositionKind::displacement;
  for (int r = 0; r < rank; ++r) {
    double offset = 0;
    for (int c = 0; c < rank; ++c) {
      double turn = is_parallel && r == c ? 1 : 0;
      for (int k = 0; k < rank && !is_parallel; ++k) turn += inverse[r][k] * target.direction[k][c];
      positions.map.rows[r].factors[kMaxRank - rank + c] =
          turn * target.spacing[c] / source.spacing[r];
      positions.to_indices[r][c] = inverse[r][c] / source.spacing[r];
      offset += inverse[r][c] * (target.origin[c] - source.origin[c]);
    }
    positions.map.rows[r].offset = offset / source.spacing[r];
  }
  return positions;
}

/// positions_along(axes) gives the positions, without their table of displacements.
template <class PositionsAlong>
void run_displaced(const Executor& executor, const Operands& operands, const AnyView& displacement,
                   const SampleOptions& options, PositionsAlong positions_along) {
  const EntryScope scope(operands.task.follows_torch ? "grid_sample" : "warp",
                         suffix_of(operands.task));
  const Shape& input = operands.input.shape;
  const Settings settings = operands.fitted(executor, settings_for(input, options));
  const Shape shape = warped_shape(input, options, displacement.shape);
  const OutputLayout layout = check_table(executor, "displacement", displacement, input, settings);
  operands.check(executor, shape);
  run_task(executor, operands, positions_along(settings.axes), displacement, layout, settings);
}

}  // namespace

void resample(const Executor& executor, const AnyView& input, const Placement& from,
              const Placement& to, const AnyView& output, const SampleOptions& options,
              const Task& task) {
  const EntryScope scope("resample", suffix_of(task));
  refuse_batched(options, "resample");
  require(output.rank() == input.rank(), task.kind == Task::Kind::adjoint ? "values" : "output",
          " has shape ", output.shape, ", but must have the input's rank ", input.rank());
  Shape extents;
  for (const int axis : interpolated_axes(options.axes, input.rank()))
    extents.push_back(output.shape[axis]);
  affine_transform(executor, input, index_map(from, to, extents), output, options, task);
}

Shape warped_shape(const Shape& input, const SampleOptions& options, const Shape& displacement) {
  const Axes axes = interpolated_axes(options, input.size());
  const int rank = axes.size();
  const int first = options.batched ? 2 : 1;
  require(displacement.size() == first + rank && displacement[first - 1] == rank,
          "displacement has shape ", displacement, ", but must have ",
          options.batched ? "an axis of items, " : "", rank, " components, and then ", rank,
          " axes");
  return sampled_shape(input, axes,
                       points_of_table("displacement", displacement, input, rank, options.batched));
}

void warp(const Executor& executor, const AnyView& input, const AnyView& displacement,
          const Placement& from, const Placement& to, const AnyView& output,
          const SampleOptions& options, const Task& task) {
  run_displaced(executor, {input, output, task}, displacement, options,
                [&](const Axes& axes) { return relate(from, to, axes.size()); });
}

void grid_sample(const Executor& executor, const AnyView& input, const AnyView& grid,
                 bool align_corners, const AnyView& output, const SampleOptions& options,
                 Task task) {
  task.follows_torch = true;
  run_displaced(executor, {input, output, task}, grid, options, [&](const Axes& axes) {
    Positions positions{};
    positions.kind = PositionKind::displacement;
    for (int r = 0; r < axes.size(); ++r) {
      const auto length = static_cast<double>(input.shape[axes[r]]);
      positions.map.rows.at(r).offset = (length - 1) / 2;
      positions.to_indices.at(r).at(axes.size() - 1 - r) =
          (align_corners ? length - 1 : length) / 2;
    }
    return positions;
  });
}

}  // namespace detail::ndimage

AffineMap index_map(const Placement& from, const Placement& to, const Shape& shape) {
  const int rank = shape.size();
  detail::require(rank > 0, "shape is (), but must have rank 1 or more");
  const auto rows = detail::ndimage::relate(from, to, rank).map.rows;
  std::vector<double> entries;
  PerAxis<double> offset;
  bool is_diagonal = true;
  for (int r = 0; r < rank; ++r) {
    offset.push_back(rows.at(r).offset);
    for (int c = 0; c < rank; ++c) {
      entries.push_back(rows.at(r).factors.at(kMaxRank - rank + c));
      is_diagonal = is_diagonal && (r == c || entries.back() == 0);
    }
  }
  const View matrix =
      is_diagonal ? View(entries.data(), {rank}, {rank + 1}) : View(entries.data(), {rank, rank});
  return {matrix, offset, shape};
}

Placement Placement::from_affine(const AffineMap::Matrix& affine) {
  using detail::require;
  const detail::DefaultFloatMode mode;
  const Shape& shape = affine.shape();
  require(shape.size() == 2 && shape[1] >= 2 && shape[1] <= kMaxRank + 1 &&
              (shape[0] == shape[1] || shape[0] + 1 == shape[1]),
          "affine has shape ", shape,
          ", but must have shape (rank + 1, rank + 1) or (rank, rank + 1)");
  const auto rank = static_cast<int>(shape[1] - 1);
  const auto entry = [&](int r, int c) { return affine.values()[r * (rank + 1) + c]; };
  for (const double value : affine.values())
    require(std::isfinite(value), "affine holds ", value, ", which is not finite");
  for (int c = 0; c <= rank && shape[0] > rank; ++c)
    require(entry(rank, c) == (c == rank ? 1 : 0), "affine's last row holds ", entry(rank, c),
            ", but must be zeros and then 1");
  Placement placement{PerAxis<double>(), PerAxis<double>()};
  std::vector<double> direction(static_cast<std::size_t>(rank) * rank);
  for (int c = 0; c < rank; ++c) {
    double length = 0;
    for (int r = 0; r < rank; ++r) length = std::hypot(length, entry(r, c));
    require(length > 0, "affine is singular: its column ", c, " is zero");
    for (int r = 0; r < rank; ++r) direction[r * rank + c] = entry(r, c) / length;
    placement.spacing.push_back(length);
    placement.origin.push_back(entry(c, rank));
  }
  placement.direction = View(direction.data(), {rank, rank});
  static_cast<void>(detail::ndimage::inverse_of(
      "affine", detail::ndimage::CheckedPlacement(placement, rank).direction, rank));
  return placement;
}

PlacedShape upright_grid(const Placement& scan, const Shape& shape,
                         const PerAxis<double>& spacing) {
  // Directions that were stored in float32 would else add a cell to a grid that just fits.
  constexpr double kSlack = 1e-6;
  const detail::DefaultFloatMode mode;
  const int rank = shape.size();
  detail::require(rank > 0 && element_count(shape) > 0, "shape is ", shape,
                  ", but the scan must have samples");
  const detail::ndimage::CheckedPlacement from(scan, rank);
  PlacedShape grid{{detail::ndimage::CheckedPlacement({spacing}, rank).spacing, PerAxis<double>()},
                   {}};
  for (int r = 0; r < rank; ++r) {
    double centre = from.origin[r];
    double width = 0;
    for (int c = 0; c < rank; ++c) {
      const double step = from.direction[r][c] * from.spacing[c];
      centre += step * static_cast<double>(shape[c] - 1) / 2;
      width += std::fabs(step) * static_cast<double>(shape[c]);
    }
    const double cells = std::max(1.0, std::ceil(width / grid.placement.spacing[r] * (1 - kSlack)));
    detail::require(cells < 0x1p62, "spacing is ", spacing,
                    ", which makes the grid's size overflow");
    grid.shape.push_back(static_cast<Index>(cells));
    grid.placement.origin.push_back(centre - grid.placement.spacing[r] * (cells - 1) / 2);
  }
  return grid;
}

}  // namespace batten
