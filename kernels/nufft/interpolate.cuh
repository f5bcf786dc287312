// Interpolation. A block copies a tile and its halo into shared memory, and each thread takes
// points of the tile. A tile with few points, or too large a halo, is read where it lies, to the
// same bits. A 1-D point has too few taps to repay a tile, and is always read so.
//
// A block holds the tiles of as many vectors as fit, and they share each point's weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/nufft/jobs.hpp"

namespace batten::detail::nufft::gpu {

template <class Real>
struct InterpolationShared {
  /// Shared memory serves this many neighbouring lanes at once, if their cells differ modulo this.
  static constexpr int kBanks = 128 / sizeof(Complex<Real>);

  SharedArray<int> bank_counts;
  SharedArray<std::uint16_t> order;
  SharedArray<Complex<Real>> tiles;  ///< Empty if one does not fit.
  int tile_cells;
  int vectors;  ///< That a block takes.
};

template <class Real, int Rank, int Width>
class ChunkInterpolator {
  using Shape = Footprint<Real, Rank, Width>;
  static constexpr int kThreads = tuning::interpolation::kThreads;
  static constexpr int kBanks = InterpolationShared<Real>::kBanks;
  static constexpr int kTaps = Shape::kPlaneTaps * Shape::kRowTaps * Width;
  static constexpr bool kOrdersPoints = kTaps >= tuning::interpolation::kLeastTapsToOrder;

 public:
  BATTEN_DEVICE ChunkInterpolator(const InterpolationJob<Real>& job,
                                  const InterpolationShared<Real>& shared, int vector, int chunk)
      : job_(job),
        shared_(shared),
        layout_(job.gridding.layout),
        grid_(job.grids + vector * layout_.cell_count()),
        values_(job.values + Index{vector} * job.points),
        vectors_(Rank == 3 ? 1 : std::min(shared.vectors, job.vectors - vector)) {
    const int tile = job.chunks.owners[chunk];
    const int key = tile * layout_.bins_per_tile();
    const int low = job.gridding.starts[key];
    const int high = job.gridding.starts[key + layout_.bins_per_tile()];
    const int part = chunk - job.chunks.first_of(tile);
    const int begin = cut(low, high, part, job.chunks.count_of(tile));
    samples_ = job.gridding.samples + begin;
    count_ = cut(low, high, part + 1, job.chunks.count_of(tile)) - begin;
    origin_ = layout_.origin(key);
    row_pitch_ = layout_.tile_reach(2);
    plane_pitch_ = layout_.tile_reach(1) * row_pitch_;
  }

  BATTEN_DEVICE void run() const {
    if (shared_.tiles.count == 0 ||
        count_ * kTaps * tuning::interpolation::kCellsPerGlobalTap < shared_.tile_cells) {
      for (int i = thread_index(); i < count_; i += kThreads) from_grids(samples_[i]);
      return;
    }
    if constexpr (kOrdersPoints) order_by_bank();
    BATTEN_NO_UNROLL
    for (int v = 0; v < vectors_; ++v) load_tile(v);
    sync_block();
    for (int i = thread_index(); i < count_; i += kThreads)
      from_tiles(samples_[kOrdersPoints ? shared_.order[i] : i]);
  }

 private:
  /// Writes a point's value in each vector. row_at(vector, plane, row) gives a function from a
  /// column's tap to its cell.
  template <int RowsAtOnce, class RowAt>
  BATTEN_DEVICE void write_sums(const Sample<Real>& sample, RowAt row_at) const {
    // A rolled loop would read its plane's weight from local memory. Where there are registers to
    // spare, the weights take turns at the front instead.
    constexpr bool kRotates = Rank == 3 && RowsAtOnce > 1 &&
                              tuning::interpolation::least_blocks(Rank, sizeof(Real) * Width) == 1;
    auto planes = Shape::template weights<0>(job_.gridding.kernel, sample);
    const auto rows = Shape::template weights<1>(job_.gridding.kernel, sample);
    const auto columns = Shape::template weights<2>(job_.gridding.kernel, sample);
    BATTEN_NO_UNROLL
    for (int v = 0; v < vectors_; ++v) {
      Complex<Real> sum{};
      BATTEN_UNROLL_BY(kTaps <= 64 && RowsAtOnce > 1 ? Width : 1)
      for (int p = 0; p < Shape::kPlaneTaps; ++p) {
        Complex<Real> plane{};
        BATTEN_UNROLL_BY(RowsAtOnce)
        for (int r = 0; r < Shape::kRowTaps; ++r) {
          const auto cell_at = row_at(v, p, r);
          Complex<Real> row{};
          BATTEN_UNROLL
          for (int c = 0; c < Width; ++c) row.add(columns[c], cell_at(c));
          plane.add(rows[r], row);
        }
        sum.add(planes[kRotates ? 0 : p], plane);
        if constexpr (kRotates) planes = rotated(planes);
      }
      values_[Index{v} * job_.points + sample.index] = sum;
    }
  }

  BATTEN_DEVICE static std::array<Real, Width> rotated(const std::array<Real, Width>& weights) {
    std::array<Real, Width> result;
    BATTEN_UNROLL
    for (int k = 0; k < Width; ++k) result[k] = weights[(k + 1) % Width];
    return result;
  }

  [[nodiscard]] BATTEN_DEVICE int first_tap(const Sample<Real>& sample) const {
    return sample.cell(0) * plane_pitch_ + sample.cell(1) * row_pitch_ + sample.cell(2);
  }

  BATTEN_DEVICE void from_tiles(const Sample<Real> sample) const {
    const int first = first_tap(sample);
    write_sums<Width>(sample, [&](int v, int p, int r) {
      return [&, row = v * shared_.tile_cells + first + p * plane_pitch_ + r * row_pitch_](int c) {
        return shared_.tiles[row + c];
      };
    });
  }

  [[nodiscard]] BATTEN_DEVICE int cell_along(int slot, int within) const {
    return wrapped(origin_[slot] + within, layout_.cells[slot]);
  }

  BATTEN_DEVICE void from_grids(const Sample<Real> sample) const {
    std::array<int, Width> columns;
    columns[0] = origin_[2] + sample.cell(2);
    BATTEN_UNROLL
    for (int c = 1; c < Width; ++c)
      columns[c] = columns[c - 1] + 1 < layout_.cells[2] ? columns[c - 1] + 1 : 0;
    write_sums<1>(sample, [&](int v, int p, int r) {
      const Index row =
          v * layout_.cell_count() +
          layout_.offset(cell_along(0, sample.cell(0) + p), cell_along(1, sample.cell(1) + r), 0);
      return [&, row](int c) { return grid_[row + columns[c]]; };
    });
  }

  /// A thread takes one cell of every plane, with several loads in flight.
  BATTEN_DEVICE void load_tile(int vector) const {
    constexpr int kAtOnce = 8;
    const int planes = layout_.tile_reach(0);
    const int sharers = std::max(1, kThreads / plane_pitch_);
    for (int i = thread_index(); i < plane_pitch_ * sharers; i += kThreads) {
      const int within = i % plane_pitch_;
      const int start = vector * shared_.tile_cells + within;
      const Complex<Real>* const line =
          grid_ + vector * layout_.cell_count() +
          layout_.offset(0, cell_along(1, within / row_pitch_), cell_along(2, within % row_pitch_));
      for (int first = i / plane_pitch_ * kAtOnce; first < planes; first += sharers * kAtOnce) {
        std::array<Complex<Real>, kAtOnce> cells;
        int plane = cell_along(0, first);
        BATTEN_UNROLL
        for (int k = 0; k < kAtOnce; ++k) {
          if (first + k < planes) cells[k] = line[layout_.offset(plane, 0, 0)];
          plane = plane + 1 < layout_.cells[0] ? plane + 1 : 0;
        }
        BATTEN_UNROLL
        for (int k = 0; k < kAtOnce; ++k) {
          if (first + k < planes) shared_.tiles[start + (first + k) * plane_pitch_] = cells[k];
        }
      }
    }
  }

  /// Lists one point of each bank, then another of each, and so on. Every tap of a point is the
  /// same offset from its first, so neighbouring lanes then seldom meet in a bank.
  BATTEN_DEVICE void order_by_bank() const {
    constexpr int kEach = tuning::interpolation::kChunk / kThreads;
    if (thread_index() < kBanks) shared_.bank_counts[thread_index()] = 0;
    sync_block();
    std::array<int, kEach> turns{};  // rank * kBanks + bank.
    BATTEN_UNROLL
    for (int k = 0; k < kEach; ++k) {
      const int i = k * kThreads + thread_index();
      if (i >= count_) break;
      const int bank = first_tap(samples_[i]) % kBanks;
      turns[k] = atomic_add(&shared_.bank_counts[bank], 1) * kBanks + bank;
    }
    sync_block();
    BATTEN_UNROLL
    for (int k = 0; k < kEach; ++k) {
      const int i = k * kThreads + thread_index();
      if (i >= count_) break;
      int place = 0;
      BATTEN_UNROLL
      for (int bank = 0; bank < kBanks; ++bank) {
        const int earlier_turns =
            static_cast<int>(static_cast<unsigned>(turns[k] + kBanks - 1 - bank) / kBanks);
        place += std::min(shared_.bank_counts[bank], earlier_turns);
      }
      shared_.order[place] = static_cast<std::uint16_t>(i);
    }
  }

  const InterpolationJob<Real>& job_;
  const InterpolationShared<Real>& shared_;
  const GridLayout& layout_;
  const Complex<Real>* grid_;
  Complex<Real>* values_;
  int vectors_;
  const Sample<Real>* samples_;
  int count_;
  PerSlot<int> origin_;
  int row_pitch_;
  int plane_pitch_;
};

template <class Real, int Rank, int Width>
BATTEN_KERNEL(tuning::interpolation::kThreads,
              tuning::interpolation::least_blocks(Rank, sizeof(Real) * Width))
interpolation_kernel(const InterpolationJob<Real> job, const InterpolationShared<Real> shared) {
  const auto block = static_cast<int>(block_index());
  const int group = block / job.chunks.count;
  ChunkInterpolator<Real, Rank, Width>(job, shared, group * shared.vectors,
                                       block - group * job.chunks.count)
      .run();
}

/// For a 1-D grid. A call takes a point of every vector.
template <class Real, int Width>
struct InterpolateOnLine {
  InterpolationJob<Real> job;

  BATTEN_INLINE void operator()(Index i) const {
    const Sample<Real> sample = job.gridding.samples[i];
    const auto weights =
        Footprint<Real, 1, Width>::template weights<2>(job.gridding.kernel, sample);
    const int cells = job.gridding.layout.cells[2];
    const int first = sample.cell_on_line();
    BATTEN_NO_UNROLL
    for (Index vector = 0; vector < job.vectors; ++vector) {
      const Complex<Real>* const grid = job.grids + vector * cells;
      Complex<Real> sum{};
      BATTEN_UNROLL
      for (int k = 0; k < Width; ++k)
        sum.add(weights[k], grid[first + k < cells ? first + k : first + k - cells]);
      job.values[vector * job.points + sample.index] = sum;
    }
  }
};

}  // namespace batten::detail::nufft::gpu
