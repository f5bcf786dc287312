#include "src/ndimage/map_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/core/detail/uploads.hpp>

#include "src/core/copy.hpp"
#include "src/core/views.hpp"

namespace batten::detail::ndimage {
namespace {

/// Null unless there is an array, and the host can read it.
const AnyView* host_array(const std::optional<AnyView>& array) {
  return array && array->space == MemorySpace::host ? &*array : nullptr;
}

/// The first item's part of an array, and the stride to the next.
std::pair<AnyView, Index> split_items(std::string_view name, const AnyView& array,
                                      const Shape& input, bool batched) {
  if (!batched) return {array, 0};
  check_items(name, array.shape, input);
  return {without_first_axis(array), array.strides[0]};
}

/// The likely cause of a matrix that does not fit, as the end of a message.
std::string_view hint_for(const AnyView& matrix, const Settings& settings, int point_rank) {
  if (matrix.rank() == 3 && !settings.batched) return "; set batched for a matrix an item";
  const bool lacks_items = settings.batched && point_rank + 1 == settings.axes.size();
  return lacks_items ? "; axis 0 of the output holds the items" : "";
}

/// Sets the kind of the positions, and where their matrix's entries lie.
void describe_matrix(const MapArrays& arrays, const AnyView& whole, const Shape& input,
                     const Settings& settings, Positions& positions) {
  const auto [matrix, item_stride] = split_items("matrix", whole, input, settings.batched);
  const int rank = settings.axes.size();
  const int point_rank = positions.point_rank;
  const bool is_square = matrix.shape == Shape{rank + 1, rank + 1};
  const bool is_homogeneous = is_square || matrix.shape == Shape{rank, rank + 1};
  const std::string_view each = settings.batched ? "each item's " : "";
  const std::string_view hint = hint_for(matrix, settings, point_rank);
  require(is_square || !arrays.is_projective, each, "matrix has shape ", matrix.shape,
          ", but a projective map of ", rank, " axes needs shape ", Shape{rank + 1, rank + 1},
          hint);
  if (matrix.rank() == 1) {
    require(matrix.shape[0] == rank && point_rank == rank, each, "matrix is a diagonal of ",
            matrix.shape[0], " numbers, which does not map ", point_rank, " output axes to ", rank,
            " input axes", hint);
  } else {
    require(is_homogeneous ? point_rank == rank : matrix.shape == Shape{rank, point_rank}, each,
            "matrix has shape ", matrix.shape, ", which does not map ", point_rank,
            " output axes to ", rank, " input axes", hint);
    positions.kind = arrays.is_projective ? PositionKind::projective : PositionKind::matrix;
  }
  StoredMaps& stored = positions.stored;
  stored.matrix = source_of(matrix);
  stored.item_stride = item_stride;
  stored.row_stride = matrix.strides[0];
  stored.column_stride = matrix.rank() == 1 ? 0 : matrix.strides[1];
  stored.rows = static_cast<int>(matrix.shape[0]);
  stored.is_homogeneous = is_homogeneous;
}

void describe_offsets(const MapArrays& arrays, const Shape& input, const Settings& settings,
                      Positions& positions) {
  const int rank = settings.axes.size();
  const std::string_view name = arrays.offsets_name();
  if (!arrays.offsets) {
    const PerAxis<double> offset = finite_per_axis(name, arrays.offset, rank);
    for (int r = 0; r < rank; ++r) positions.map.rows.at(r).offset = offset[r];
    return;
  }
  const auto [offsets, item_stride] =
      split_items(name, *arrays.offsets, input, settings.batched && arrays.offsets->rank() > 0);
  require(offsets.shape == Shape{rank} || (offsets.rank() <= 1 && offsets.size() == 1), name,
          " has shape ", arrays.offsets->shape, ", but must have one value, or one for each of ",
          rank, " axes", settings.batched ? ", for each item" : "");
  StoredMaps& stored = positions.stored;
  stored.offsets = source_of(offsets);
  stored.offset_item_stride = item_stride;
  stored.offset_row_stride = offsets.size() > 1 ? offsets.strides[0] : 0;
  stored.negates_offsets = !arrays.matrix;
}

/// The array is dense float64, as a Matrix keeps it on the host.
std::span<const double> values_of(const AnyView& array) {
  return {reinterpret_cast<const double*>(array.data), static_cast<std::size_t>(array.size())};
}

void check_finite(std::string_view name, const AnyView& array) {
  for (const double value : values_of(array))
    require(std::isfinite(value), name, " holds ", value, ", which is not finite");
}

/// `matrices` are homogeneous and square.
void check_bottom_rows(const AnyView& matrices, int rank) {
  const std::span<const double> values = values_of(matrices);
  const int side = rank + 1;
  for (Index first = Index{rank} * side; first < std::ssize(values); first += Index{side} * side) {
    for (int c = 0; c <= rank; ++c) {
      require(values[first + c] == (c == rank ? 1 : 0), "matrix has ", values[first + c],
              " in column ", c,
              " of its bottom row, but a homogeneous matrix ends with (0, ..., 0, 1)");
    }
  }
}

}  // namespace

bool MapArrays::is_on_host() const {
  return (!matrix || matrix->space == MemorySpace::host) &&
         (!offsets || offsets->space == MemorySpace::host);
}

template <class Copy>
MapCopies::MapCopies(const MapArrays& arrays, Copy copy) : arrays_(arrays) {
  for (std::optional<AnyView>* const array : {&arrays_.matrix, &arrays_.offsets}) {
    if (!*array) continue;
    if (std::optional<Storage> made = copy(**array))
      *array = copies_.emplace_back(*std::move(made)).view();
  }
}

MapCopies MapCopies::on_host(const Executor& executor, const MapArrays& arrays) {
  return {arrays, [&](const AnyView& array) -> std::optional<Storage> {
            if (array.space == MemorySpace::host) return std::nullopt;
            Storage fetched(cpu(1), array.shape, ElementType::float64);
            copy(executor, array, fetched.view());
            return fetched;
          }};
}

MapCopies MapCopies::for_kernels(const Executor& executor, const MapArrays& arrays,
                                 const AnyView& output) {
  return {arrays, [&](const AnyView& array) -> std::optional<Storage> {
            if (may_overlap(array, output)) return dense_copy(executor, array, array.type);
            if (array.space == executor.space()) return std::nullopt;
            Storage uploaded(executor, array.shape, array.type);
            upload_bytes(executor, array.data, uploaded.data(), byte_count(array));
            return uploaded;
          }};
}

bool MapCopies::is_finite() const {
  const auto holds = [](const std::optional<AnyView>& array) {
    return !array ||
           std::ranges::all_of(values_of(*array), [](double x) { return std::isfinite(x); });
  };
  return holds(arrays_.matrix) && holds(arrays_.offsets);
}

Positions stored_positions(const MapArrays& arrays, const Shape& input, const Settings& settings,
                           int point_rank) {
  const int rank = settings.axes.size();
  Positions positions{};
  positions.kind = PositionKind::axis_maps;
  positions.point_rank = point_rank;
  positions.stored.rows = rank;
  if (arrays.matrix) describe_matrix(arrays, *arrays.matrix, input, settings, positions);
  if (const AnyView* const matrix = host_array(arrays.matrix)) {
    check_finite("matrix", *matrix);
    if (positions.kind == PositionKind::matrix && positions.stored.rows > rank)
      check_bottom_rows(*matrix, rank);
  }
  if (positions.stored.is_homogeneous) return positions;
  describe_offsets(arrays, input, settings, positions);
  if (const AnyView* const offsets = host_array(arrays.offsets))
    check_finite(arrays.offsets_name(), *offsets);
  return positions;
}

}  // namespace batten::detail::ndimage
