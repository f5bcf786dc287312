#include <algorithm>
#include <cmath>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/message.hpp>
#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/detail/api.hpp>

#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/operation.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten {

AffineMap::Matrix::Matrix(std::initializer_list<double> diagonal)
    : shape_{std::ssize(diagonal)}, values_(diagonal) {}

AffineMap::Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : shape_{std::ssize(rows), std::empty(rows) ? 0 : std::ssize(*rows.begin())} {
  for (const auto& row : rows) {
    detail::require(std::ssize(row) == shape_[1], "matrix has rows of ", shape_[1], " and of ",
                    row.size(), " numbers");
    values_.insert(values_.end(), row);
  }
}

AffineMap::Matrix::Matrix(const detail::AnyView& array) : shape_(array.shape) {
  constexpr Index kLargest = Index{kMaxRank + 1} * (kMaxRank + 1);
  detail::require((array.rank() == 1 || array.rank() == 2) && array.size() <= kLargest,
                  "matrix has shape ", array.shape, ", which fits no input");
  detail::require(array.space == MemorySpace::host, "matrix is in device memory, not host memory");
  detail::require(!is_complex(array.type), "matrix is ", name_of(array.type), ", but must be real");
  detail::check_input(cpu(1), "matrix", array);
  values_.resize(static_cast<std::size_t>(array.size()));
  const Index columns = shape_[array.rank() - 1];
  for (Index first = 0; first < array.size(); first += columns) {
    detail::read_row({array.data, array.type}, first / columns * array.strides[0],
                     array.strides[array.rank() - 1], columns, values_.data() + first);
  }
}

namespace detail::ndimage {
namespace {

PerAxis<AxisMap> diagonal_maps(const std::vector<double>& diagonal, const PerAxis<double>& offset) {
  PerAxis<AxisMap> maps;
  for (int r = 0; r < offset.size(); ++r) {
    // SciPy divides the offset by the diagonal, and that rounding decides ties.
    const double scale = diagonal[r];
    const double before = offset[r] / scale;
    maps.push_back(std::isfinite(before) ? AxisMap{.before = before, .scale = scale}
                                         : AxisMap{.scale = scale, .after = offset[r]});
  }
  return maps;
}

void check_bottom_row(const AffineMap::Matrix& matrix, int rank) {
  for (int c = 0; c <= rank; ++c) {
    const double value = matrix.values()[rank * (rank + 1) + c];
    require(value == (c == rank ? 1 : 0), "matrix has ", value, " in column ", c,
            " of its bottom row, but a homogeneous matrix ends with (0, ..., 0, 1)");
  }
}

Positions matrix_positions(const AffineMap& map, int rank, int point_rank) {
  const Shape& shape = map.matrix.shape();
  const bool homogeneous = shape[1] == rank + 1 && (shape[0] == rank || shape[0] == rank + 1);
  require(homogeneous ? point_rank == rank : shape == Shape{rank, point_rank}, "matrix has shape ",
          shape, ", which does not map ", point_rank, " output axes to ", rank, " input axes");
  if (shape[0] > rank) check_bottom_row(map.matrix, rank);

  Positions positions{};
  positions.kind = Positions::Kind::matrix;
  if (!homogeneous)
    std::ranges::copy(finite_per_axis("offset", map.offset, rank), positions.offset.begin());
  for (int r = 0; r < rank; ++r) {
    const double* const row = &map.matrix.values()[r * shape[1]];
    std::copy_backward(row, row + point_rank, positions.matrix.at(r).end());
    if (homogeneous) positions.offset.at(r) = row[rank];
  }
  return positions;
}

Operation transform_to(const Shape& input, const AffineMap& map, const Shape& output,
                       const SampleOptions& options) {
  Operation operation{Operation::Kind::maps, input, {}, settings_for(input.size(), options)};
  const Axes& axes = operation.settings.axes;
  const int rank = axes.size();
  const int point_rank = layout_of(input.size(), axes, output.size()).point_axes.size();
  operation.output = map.output_shape.empty() ? shape_for_points_of(output, input, axes)
                                              : sampled_shape(input, axes, map.output_shape);
  for (const double value : map.matrix.values()) {
    require(std::isfinite(value), "matrix holds ", value, ", which is not finite");
  }
  if (map.matrix.shape().size() == 2) {
    operation.kind = Operation::Kind::matrix;
    operation.matrix = std::make_shared<Positions>(matrix_positions(map, rank, point_rank));
    return operation;
  }
  require(map.matrix.shape()[0] == rank && point_rank == rank, "matrix is a diagonal of ",
          map.matrix.shape()[0], " numbers, which does not map ", point_rank, " output axes to ",
          rank, " input axes");
  operation.maps = diagonal_maps(map.matrix.values(), finite_per_axis("offset", map.offset, rank));
  return operation;
}

}  // namespace

Shape transformed_shape(const Shape& input, const Axes& axes, const AffineMap& map) {
  return map.output_shape.empty() ? input : sampled_shape(input, axes, map.output_shape);
}

void affine_transform(const Executor& executor, const AnyView& input, const AffineMap& map,
                      const AnyView& output, const SampleOptions& options) {
  const DefaultFloatMode mode;
  apply(executor, transform_to(input.shape, map, output.shape, options), input, output);
}

SharedOperation plan_affine(const Shape& input, const AffineMap& map, const Shape& output,
                            const SampleOptions& options) {
  const DefaultFloatMode mode;
  return keep(transform_to(input, map, output, options));
}

}  // namespace detail::ndimage
}  // namespace batten
