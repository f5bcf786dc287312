// Where the points of a gather lie in its input.
//
// Arrays over the points' axes have kMaxRank items and end with the last axis. The axes in front
// have an extent of 1.
#pragma once

#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/small_array.hpp>
#include <batten/ndimage/detail/job.hpp>

namespace batten::detail::ndimage {

enum class PositionKind : std::uint8_t {
  table,         ///< The table holds them.
  displacement,  ///< As for `matrix`, plus to_indices times the table's vector.
  matrix,
  projective,  ///< As for `matrix`, divided by the row that follows the coordinates' rows.
  axis_maps,
};

BATTEN_INLINE constexpr bool reads_table(PositionKind kind) {
  return kind == PositionKind::table || kind == PositionKind::displacement;
}

using SquareMatrix = std::array<std::array<double, kMaxRank>, kMaxRank>;

/// A position as a function of a point's indices in the whole output.
struct PointMap {
  struct Row {
    std::array<double, kMaxRank> factors;  ///< One a point axis.
    double offset;

    /// The offset comes first and the terms follow in order, as in SciPy. Only the last `used`
    /// factors need be read.
    template <int PointAxes>
    [[nodiscard]] BATTEN_INLINE double at(const SmallArray<double, PointAxes>& indices,
                                          int used) const {
      double x = offset;
      BATTEN_UNROLL
      for (int a = 0; a < PointAxes; ++a) {
        if (a >= PointAxes - used)
          x += unfused_product(indices[a], factors[kMaxRank - PointAxes + a]);
      }
      return x;
    }
  };

  std::array<Row, kMaxRank + 1> rows;       ///< One an axis of the input, and then a divisor.
  std::array<AxisMap, kMaxRank> axis_maps;  ///< One a point axis.

  /// The first `rank` coordinates, for any kind but a table. It leaves out a displacement.
  template <int Coordinates, int PointAxes>
  [[nodiscard]] BATTEN_INLINE SmallArray<double, Coordinates> at(
      PositionKind kind, int rank, int point_rank,
      const SmallArray<double, PointAxes>& indices) const {
    const int used = point_rank > rank ? PointAxes : rank;
    SmallArray<double, Coordinates> x{};
    if (kind == PositionKind::axis_maps) {
      BATTEN_UNROLL
      for (int r = 0; r < rank; ++r)
        x[r] = axis_maps[kMaxRank - rank + r].at(indices[PointAxes - rank + r]);
      return x;
    }
    BATTEN_UNROLL
    for (int r = 0; r < Coordinates; ++r) {
      if (r < rank) x[r] = rows[r].at(indices, used);
    }
    if (kind == PositionKind::projective) {
      const double divisor = rows[rank].at(indices, used);
      BATTEN_UNROLL
      for (int r = 0; r < Coordinates; ++r) x[r] /= divisor;
    }
    return x;
  }

  /// Makes every position NaN, and so every value cval.
  BATTEN_INLINE void spoil() { rows[0].offset = axis_maps.back().after = kNan; }
};

/// SciPy divides the offset by the diagonal, and that rounding decides ties.
BATTEN_INLINE AxisMap diagonal_map(double scale, double offset) {
  const double before = offset / scale;
  return std::fabs(before) <= DBL_MAX ? AxisMap{.before = before, .scale = scale}
                                      : AxisMap{.scale = scale, .after = offset};
}

/// A PointMap for each item, in a caller's arrays. Strides count bytes.
struct StoredMaps {
  /// A map is read as rows of this many entries: a PointMap's factors, and then its offset.
  static constexpr int kRowEntries = kMaxRank + 1;

  Source matrix;  ///< A diagonal has a column stride of 0. With no data, it is all ones.
  Index item_stride;
  Index row_stride;
  Index column_stride;
  int rows;             ///< 0 if no map is stored.
  bool is_homogeneous;  ///< Whether the last column holds the offsets.

  Source offsets;  ///< With no data, the offsets are those of the job's own map.
  Index offset_item_stride;
  Index offset_row_stride;
  bool negates_offsets;  ///< As for a shift.
};

struct Positions {
  PositionKind kind;
  int point_rank;

  Source table;
  Index coordinate_stride;  ///< From a point's coordinate along one input axis to the next.
  std::array<Index, kMaxRank> table_strides;
  Index table_item_stride;
  SquareMatrix to_indices;  ///< [input axis][component of a displacement]

  PointMap map;
  StoredMaps stored;

  /// x, moved by a displacement of `rank` components. It rounds alike on a CPU and a GPU, so both
  /// agree on ties and on what is outside.
  template <int N, class Displacement>
  [[nodiscard]] BATTEN_INLINE SmallArray<double, N> displaced(SmallArray<double, N> x, int rank,
                                                              const Displacement& by) const {
    BATTEN_UNROLL
    for (int r = 0; r < N; ++r) {
      BATTEN_UNROLL
      for (int c = 0; c < N; ++c) {
        if (r < rank && c < rank) x[r] += unfused_product(to_indices[r][c], by[c]);
      }
    }
    return x;
  }

  [[nodiscard]] BATTEN_INLINE int stored_entries() const {
    return stored.rows * StoredMaps::kRowEntries;
  }

  /// Copies one entry of an item's stored map, so that threads can share the work. Returns false
  /// if the entry is not finite, or is wrong for the bottom row of an affine matrix.
  BATTEN_INLINE bool read_entry(int rank, Index item, int entry, PointMap& into) const {
    const int row = entry / StoredMaps::kRowEntries;
    const int slot = entry % StoredMaps::kRowEntries;
    const int column = slot - (kMaxRank - point_rank);
    const bool is_offset = column == point_rank;
    const bool is_in_matrix = column >= 0 && (!is_offset || stored.is_homogeneous);
    const double factor = column >= 0 ? read_factor(item, row, is_in_matrix ? column : 0) : 0;
    const double value = is_offset && !is_in_matrix ? read_offset(item, row) : factor;
    (is_offset ? into.rows[row].offset : into.rows[row].factors[slot]) = value;
    if (is_offset && kind == PositionKind::axis_maps)
      into.axis_maps[kMaxRank - rank + row] = diagonal_map(factor, value);
    if (row == rank && kind == PositionKind::matrix) return value == (is_offset ? 1 : 0);
    return std::fabs(value) <= DBL_MAX;
  }

  /// The whole of an item's map, stored or not.
  [[nodiscard]] PointMap map_of(int rank, Index item) const {
    PointMap own = map;
    bool is_valid = true;
    for (int entry = 0; entry < stored_entries(); ++entry)
      is_valid = read_entry(rank, item, entry, own) && is_valid;
    if (!is_valid) own.spoil();
    return own;
  }

 private:
  [[nodiscard]] BATTEN_INLINE double read_factor(Index item, int row, int column) const {
    if (stored.matrix.data == nullptr) return 1;
    return stored.matrix.read(item * stored.item_stride + row * stored.row_stride +
                              column * stored.column_stride);
  }

  [[nodiscard]] BATTEN_INLINE double read_offset(Index item, int row) const {
    if (stored.offsets.data == nullptr) return map.rows[row].offset;
    const double value =
        stored.offsets.read(item * stored.offset_item_stride + row * stored.offset_row_stride);
    return stored.negates_offsets ? -value : value;
  }
};

}  // namespace batten::detail::ndimage
