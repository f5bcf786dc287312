#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/steps.hpp>
#include <batten/ndimage/physical.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/arguments.hpp"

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
    if (given.shape().empty()) return;
    require(given.shape() == Shape{rank, rank}, "direction has shape ", given.shape(),
            ", but must have shape ", Shape{rank, rank});
    for (int i = 0; i < rank * rank; ++i) {
      const double value = direction.at(i / rank).at(i % rank) = given.values()[i];
      require(std::isfinite(value), "direction holds ", value, ", which is not finite");
    }
  }
};

/// Gauss-Jordan elimination, with pivots. Eigen is no dependency of this part of the library.
SquareMatrix inverse_of(SquareMatrix matrix, int rank) {
  SquareMatrix inverse = identity();
  double largest = 0;
  for (int i = 0; i < rank * rank; ++i)
    largest = std::max(largest, std::fabs(matrix[i / rank][i % rank]));
  for (int column = 0; column < rank; ++column) {
    const auto size = [&](const auto& row) { return std::fabs(row[column]); };
    const auto pivot =
        std::ranges::max_element(matrix.begin() + column, matrix.begin() + rank, {}, size) -
        matrix.begin();
    require(size(matrix[pivot]) > 1e-14 * largest, "direction is singular");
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

/// Sets the members that say where a point of one grid lies in another.
DisplacePoints relate(const Placement& from, const Placement& to, int rank) {
  const CheckedPlacement source(from, rank);
  const CheckedPlacement target(to, rank);
  const SquareMatrix inverse = inverse_of(source.direction, rank);
  // Rounding would else leave grids with one direction slightly oblique.
  const bool is_parallel = source.direction == target.direction;
  DisplacePoints step{};
  step.rank = rank;
  for (int r = 0; r < rank; ++r) {
    double offset = 0;
    for (int c = 0; c < rank; ++c) {
      double turn = is_parallel && r == c ? 1 : 0;
      for (int k = 0; k < rank && !is_parallel; ++k) turn += inverse[r][k] * target.direction[k][c];
      step.matrix[r][c] = turn * target.spacing[c] / source.spacing[r];
      step.to_indices[r][c] = inverse[r][c] / source.spacing[r];
      offset += inverse[r][c] * (target.origin[c] - source.origin[c]);
    }
    step.offset[r] = offset / source.spacing[r];
  }
  return step;
}

}  // namespace

void resample(const Executor& executor, const AnyView& input, const Placement& from,
              const Placement& to, const AnyView& output, const SampleOptions& options) {
  const DefaultFloatMode mode;
  require(output.rank() == input.rank(), "output has shape ", output.shape,
          ", but must have the input's rank ", input.rank());
  Shape extents;
  for (const int axis : interpolated_axes(options.axes, input.rank()))
    extents.push_back(output.shape[axis]);
  affine_transform(executor, input, index_map(from, to, extents), output, options);
}

Shape warped_shape(const Shape& input, const Axes& axes, const Shape& displacement) {
  const int rank = interpolated_axes(axes, input.size()).size();
  require(displacement.size() == rank + 1 && displacement[0] == rank, "displacement has shape ",
          displacement, ", but must have ", rank, " components, and then ", rank, " axes");
  return mapped_shape(input, axes, displacement);
}

void warp(const Executor& executor, const AnyView& input, const AnyView& displacement,
          const Placement& from, const Placement& to, const AnyView& output,
          const SampleOptions& options) {
  const DefaultFloatMode mode;
  const int rank = check_call(executor, input, options).axes.size();
  check_input(executor, "displacement", displacement);
  require(!is_complex(displacement.type), "displacement is ", name_of(displacement.type),
          ", but must be real");
  check_output(executor, output, warped_shape(input.shape, options.axes, displacement.shape),
               input.type);
  DisplacePoints step = relate(from, to, rank);

  StagedInput field(executor, displacement);
  field.separate_from(executor, output);
  step.displacement = source_of(field.view());
  step.component_stride = field.view().strides[0];
  const auto fill = [&](const CoordinateBlock& block) {
    for (int a = 0; a < rank; ++a) {
      step.strides.at(a) = field.view().strides[a + 1];
      step.origin.at(a) = block.origin[a];
      step.extents.at(a) = Divisor(block.shape[a]);
    }
    step.count = element_count(block.shape);
    step.coordinates = block.coordinates;
    for_each(executor, step.count, step);
  };
  geometric_transform(executor, input, {executor.space(), fill}, output, options);
}

}  // namespace detail::ndimage

AffineMap index_map(const Placement& from, const Placement& to, const Shape& shape) {
  const int rank = shape.size();
  detail::require(rank > 0, "shape is (), but must have rank 1 or more");
  const detail::ndimage::DisplacePoints related = detail::ndimage::relate(from, to, rank);
  bool is_diagonal = true;
  for (int i = 0; i < rank * rank; ++i)
    is_diagonal = is_diagonal && (i / rank == i % rank || related.matrix[i / rank][i % rank] == 0);
  const double* const first = related.matrix.front().data();
  const View matrix =
      is_diagonal ? View(first, {rank}, {kMaxRank + 1}) : View(first, {rank, rank}, {kMaxRank, 1});
  return {matrix, std::span(related.offset).first(rank), shape};
}

}  // namespace batten
