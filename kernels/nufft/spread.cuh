// Spreading without atomics. A warp owns a segment of the grid and moves through its planes, with
// the sums of one bin and its halo in registers. It writes each cell once.
//
// The warp works on 32 points at a time. First each lane evaluates the kernel for one point, into
// shared memory. Then all lanes take the points in turn, each for its own few columns.
// As many vectors of a batch as fit in the registers share that work, and get the bits that each
// would get alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <batten/core/detail/indexer.hpp>

#include "kernels/core/warp_stack.cuh"
#include "kernels/nufft/spread_shape.cuh"

namespace batten::detail::nufft::gpu {

template <class Real, int Rank, int Width, int Vectors>
class Spreader {
  using Shape = SpreadShape<Real, Rank, Width, Vectors>;
  using Columns = Packed<Complex<Real>, Shape::kOwnColumns>;
  using Plane = std::array<Columns, Vectors>;
  using PerVector = typename Shape::PerVector;
  using LineWeights = typename Shape::LineWeights;
  using BoxWeights = typename Shape::BoxWeights;
  using Sums = std::array<Plane, Shape::kPlanes>;

  static constexpr bool kSumsInRuns = sizeof(Real) == 4;

 public:
  struct Aside {
    Sums latest;
    Sums total;
  };

  BATTEN_DEVICE Spreader(const SpreadJob<Real>& job, const typename Shape::Shared& shared,
                         int first_vector, Aside& aside)
      : job_(job),
        shared_(shared),
        first_vector_(first_vector),
        waiting_(shared.waiting, shared.waiting.count),
        aside_(aside) {}

  /// The tasks are the extra parts, and then the first part of each segment.
  BATTEN_DEVICE void run(int task) {
    const SpreadTarget<Real>& target = job_.target;
    const Shares& extras = target.extra_parts;
    const bool is_extra = task < extras.count;
    const int segment = is_extra ? extras.owners[task] : target.order[task - extras.count];
    const int part = is_extra ? task - extras.first_of(segment) + 1 : 0;
    const int parts = extras.count_of(segment) + 1;

    const GridLayout& layout = target.segments.layout;
    const PerSlot<int> first = target.segments.first_bin(segment);
    Complex<Real>* output = target.partial_sums;
    Index plane_stride = Shape::kBinRows * Shape::kBinColumns;
    const Index vector_stride = is_extra ? target.partial_cells() : layout.cell_count();
    if (is_extra) {
      output += Index{task} * target.segments.cell_count() + lane_index() * Shape::kOwnColumns;
    } else {
      plane_stride = layout.offset(1, 0, 0);
      output = target.grids +
               layout.offset(first[0] * Shape::kBinPlanes, first[1] * Shape::kBinRows + own_row(),
                             first[2] * Shape::kBinColumns + own_place() * Shape::kOwnColumns);
    }
    output += first_vector_ * vector_stride;
    constexpr int kLayersBehind = ceil_div(Shape::kPlaneTaps - 1, Shape::kBinPlanes);
    BATTEN_NO_UNROLL
    for (int layer = first[0] - kLayersBehind; layer < target.segments.end_layer(first[0]);
         ++layer) {
      add_layer(list_sources({layer, first[1], first[2]}, part, parts),
                (first[0] - layer) * Shape::kBinPlanes);
      if (layer >= first[0]) store(output, plane_stride, vector_stride);
      advance();
    }
  }

 private:
  /// A point of a source bin, and its first tap's cell as the segment's current bin counts it.
  struct Candidate {
    Sample<Real> sample;
    PerSlot<int> cell;
  };

  BATTEN_DEVICE static int own_row() { return lane_index() / Shape::kLanesPerRow; }
  BATTEN_DEVICE static int own_place() { return lane_index() % Shape::kLanesPerRow; }

  /// Numbers this part's points in a bin's sources, and returns how many there are.
  [[nodiscard]] BATTEN_DEVICE int list_sources(const PerSlot<int>& bin, int part, int parts) const {
    const int source = lane_index();
    int begin = 0;
    int count = 0;
    if (source < Shape::kSources) {
      const int key = job_.target.segments.key(bin[0], bin[1] - source / Shape::kSourceColumns,
                                               bin[2] - source % Shape::kSourceColumns);
      const int low = job_.gridding.starts[key];
      const int high = job_.gridding.starts[key + 1];
      begin = cut(low, high, part, parts);
      count = cut(low, high, part + 1, parts) - begin;
    }
    int end = count;
    BATTEN_UNROLL
    for (int distance = 1; distance < Shape::kSources; distance *= 2) {
      const int before = shuffle(end, source + kWarpSize - distance);
      end += source >= distance ? before : 0;
    }
    sync_warp();
    if (source < Shape::kSources) {
      shared_.source_starts[source] = begin - (end - count);
      shared_.source_ends[source] = end;
    }
    sync_warp();
    return shared_.source_ends[Shape::kSources - 1];
  }

  [[nodiscard]] BATTEN_DEVICE Candidate candidate(int number) const {
    int source = 0;
    BATTEN_UNROLL
    for (int s = 0; s + 1 < Shape::kSources; ++s)
      source += number >= shared_.source_ends[s] ? 1 : 0;
    const Sample<Real> sample = job_.gridding.samples[shared_.source_starts[source] + number];
    PerSlot<int> cell = Shape::cell_in_bin(sample);
    cell[1] -= source / Shape::kSourceColumns * Shape::kBinRows;
    cell[2] -= source % Shape::kSourceColumns * Shape::kBinColumns;
    return {sample, cell};
  }

  /// `first_plane` is the segment's, as the current bin counts it.
  [[nodiscard]] BATTEN_DEVICE bool reaches(int number, int first_plane) const {
    const PerSlot<int> cell = candidate(number).cell;
    return cell[0] + Shape::kPlaneTaps > first_plane && cell[1] + Shape::kRowTaps > 0 &&
           cell[2] + Width > 0;
  }

  BATTEN_DEVICE void add_layer(int candidates, int first_plane) {
    int batches = 0;
    for (int scanned = 0; scanned < candidates || waiting_.size() > 0; ++batches) {
      for (; scanned < candidates && waiting_.size() < kWarpSize; scanned += kWarpSize) {
        const int number = scanned + lane_index();
        waiting_.push_if(number < candidates && reaches(number, first_plane), number);
      }
      if (kSumsInRuns && batches > 0 && batches % tuning::spread::kBatchesPerRun == 0)
        set_aside(batches > tuning::spread::kBatchesPerRun);
      add_batch(waiting_.pop());
    }
    if (kSumsInRuns && batches > tuning::spread::kBatchesPerRun) take_back();
  }

  /// The points are laid out by their first plane, so that each loop has fixed registers.
  BATTEN_DEVICE void add_batch(int number) {
    const bool has_point = number != WarpStack::kNothing;
    Candidate own{{}, {-1, 0, 0}};
    PerVector strengths{};
    const Real* const point_weights = job_.strengths.weights;
    if (has_point) {
      own = candidate(number);
      if (point_weights != nullptr)
        prefetch(reinterpret_cast<const std::byte*>(point_weights + own.sample.index));
      BATTEN_UNROLL
      for (int v = 0; v < Vectors; ++v)
        strengths.items[v] = job_.strengths.at(first_vector_ + v, own.sample.index);
    }
    int place = 0;
    int total = 0;
    BATTEN_UNROLL
    for (int plane = 0; plane < Shape::kBinPlanes; ++plane) {
      const unsigned lanes = ballot(own.cell[0] == plane);
      if (own.cell[0] == plane) place = total + bit_count(lanes & ((1U << lane_index()) - 1));
      total += bit_count(lanes);
    }
    if (has_point) write_weights(own, strengths, shared_.visits[place]);
    // A step of its own, since evaluating a wide kernel leaves no register to spare.
    if (has_point && point_weights != nullptr)
      scale(shared_.visits[place], point_weights[own.sample.index]);
    sync_warp();
    // A pointer saves the inner loop a multiplication.
    const typename Shape::Visit* next = &shared_.visits[0];
    BATTEN_UNROLL
    for (int plane = 0; plane < Shape::kBinPlanes; ++plane) {
      const auto* const end = next + bit_count(ballot(own.cell[0] == plane));
      BATTEN_UNROLL_BY(Rank == 1 ? 4 : Rank == 2 && Vectors == 1 ? 2 : 1)
      for (; next != end; ++next) add_point(*next, plane);
    }
  }

  BATTEN_DEVICE void write_weights(const Candidate& point, const PerVector& strengths,
                                   LineWeights& visit) const {
    constexpr int kOwn = Shape::kOwnColumns;
    const int skipped = point.cell[2] & (kOwn - 1);
    visit = {strengths, (point.cell[2] - skipped) / kOwn, {}};
    const auto columns = Shape::template weights<2>(job_.gridding.kernel, point.sample);
    BATTEN_UNROLL
    for (int k = 0; k < Width; ++k)
      visit.columns.items[(skipped + k) / kOwn].items[(skipped + k) % kOwn] = columns[k];
  }

  BATTEN_DEVICE static void scale(LineWeights& visit, Real factor) {
    BATTEN_UNROLL
    for (Complex<Real>& strength : visit.strengths.items) strength = factor * strength;
  }

  BATTEN_DEVICE void add_point(const LineWeights& visit, int /*first_plane*/) {
    const auto place = static_cast<unsigned>(lane_index() - visit.first_lane);
    const auto columns = visit.columns.items[std::min(place, unsigned{LineWeights::kLanes})];
    for_each_sum([&](int v, int c) {
      sums_[0][v].items[c].add(columns.items[c], visit.strengths.items[v]);
    });
  }

  BATTEN_DEVICE void write_weights(const Candidate& point, const PerVector& strengths,
                                   BoxWeights& visit) const {
    const KernelTable<Real>& kernel = job_.gridding.kernel;
    visit.planes = {Shape::template weights<0>(kernel, point.sample)};
    visit.columns = {};
    const auto columns = Shape::template weights<2>(kernel, point.sample);
    BATTEN_UNROLL
    for (int k = 0; k < Width; ++k) {
      const auto column = static_cast<unsigned>(point.cell[2] + k);
      if (column < Shape::kBinColumns)
        visit.columns.items[column / Shape::kOwnColumns].items[column % Shape::kOwnColumns] =
            columns[k];
    }
    if constexpr (Rank == 3) visit.rows = {};
    const auto rows = Shape::template weights<1>(kernel, point.sample);
    BATTEN_UNROLL
    for (int k = 0; k < Shape::kRowTaps; ++k) {
      const auto row = static_cast<unsigned>(point.cell[1] + k);
      if (row >= Shape::kBinRows) continue;
      BATTEN_UNROLL
      for (int v = 0; v < Vectors; ++v)
        visit.rows.items[row].items[v] = rows[k] * strengths.items[v];
    }
  }

  BATTEN_DEVICE static void scale(BoxWeights& visit, Real factor) {
    BATTEN_UNROLL
    for (Real& weight : visit.planes.items) weight *= factor;
  }

  BATTEN_DEVICE void add_point(const BoxWeights& visit, int first_plane) {
    const PerVector row = visit.rows.items[own_row()];
    const auto columns = visit.columns.items[own_place()];
    const auto planes = visit.planes;
    for_each_sum([&](int v, int c) {
      const Complex<Real> value = columns.items[c] * row.items[v];
      BATTEN_UNROLL
      for (int k = 0; k < Shape::kPlaneTaps; ++k)
        sums_[first_plane + k][v].items[c].add(planes.items[k], value);
    });
  }

  /// Calls f(vector, column) for each of a lane's sums in a plane.
  template <class F>
  BATTEN_DEVICE static void for_each_sum(F f) {
    BATTEN_UNROLL
    for (int i = 0; i < Vectors * Shape::kOwnColumns; ++i)
      f(i / Shape::kOwnColumns, i % Shape::kOwnColumns);
  }

  /// A long sum in float would lose digits, so each run's sums move aside. The loop is rolled,
  /// which keeps the second set in memory and out of the registers.
  BATTEN_DEVICE void set_aside(bool has_earlier) {
    aside_.latest = sums_;
    sums_ = {};
    BATTEN_NO_UNROLL
    for (int plane = 0; plane < Shape::kPlanes; ++plane) {
      if (has_earlier) add(aside_.latest[plane], aside_.total[plane]);
      aside_.total[plane] = aside_.latest[plane];
    }
  }

  BATTEN_DEVICE void take_back() {
    BATTEN_UNROLL
    for (int plane = 0; plane < Shape::kPlanes; ++plane) add(sums_[plane], aside_.total[plane]);
  }

  BATTEN_DEVICE static void add(Plane& sum, const Plane& more) {
    for_each_sum([&](int v, int c) { sum[v].items[c].add(1, more[v].items[c]); });
  }

  BATTEN_DEVICE void store(Complex<Real>*& output, Index plane_stride, Index vector_stride) const {
    BATTEN_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      BATTEN_UNROLL
      for (int plane = 0; plane < Shape::kBinPlanes; ++plane)
        *reinterpret_cast<Columns*>(output + v * vector_stride + plane * plane_stride) =
            sums_[plane][v];
    }
    output += Shape::kBinPlanes * plane_stride;
  }

  BATTEN_DEVICE void advance() {
    BATTEN_UNROLL
    for (int plane = 0; plane < Shape::kPlanes; ++plane) {
      const int from = plane + Shape::kBinPlanes;
      sums_[plane] = from < Shape::kPlanes ? sums_[from] : Plane{};
    }
  }

  const SpreadJob<Real>& job_;
  const typename Shape::Shared& shared_;
  int first_vector_;
  WarpStack waiting_;
  Sums sums_{};
  Aside& aside_;
};

/// A block is one warp, so that none waits for a neighbour with more points. Consecutive
/// blocks do one task for `groups` groups of vectors, from `first_vector` on.
template <class Real, int Rank, int Width, int Vectors>
BATTEN_KERNEL(kWarpSize, (SpreadShape<Real, Rank, Width, Vectors>::kWarpsPerMultiprocessor))
spread_kernel(const SpreadJob<Real> job, const int first_vector, const Divisor groups) {
  using Warp = Spreader<Real, Rank, Width, Vectors>;
  constexpr auto kShared = SpreadShape<Real, Rank, Width, Vectors>::shared();
  std::uint32_t task = block_index();
  const auto group = static_cast<int>(groups.divide(task));
  typename Warp::Aside aside;
  Warp(job, kShared, first_vector + group * Vectors, aside).run(static_cast<int>(task));
}

/// Adds a segment's extra parts to the grid, in order and in double. A call takes a cell of an
/// extra part of a vector, and those of each segment's first do the work.
template <class Real>
struct AddParts {
  SpreadTarget<Real> target;
  Divisor cells;
  Divisor parts;

  BATTEN_INLINE void operator()(Index vector) const {
    const auto cell = static_cast<int>(cells.divide(vector));
    Index part = parts.divide(vector);
    const int segment = target.extra_parts.owners[part];
    if (part != target.extra_parts.first_of(segment)) return;
    const GridLayout& layout = target.segments.layout;
    const PerSlot<int> bin = target.segments.first_bin(segment);
    const PerSlot<int>& bits = layout.bin_bits;
    const int plane = (bin[0] << bits[0]) + (cell >> (bits[1] + bits[2]));
    if (plane >= layout.cells[0]) return;
    Complex<Real>& total =
        target.grids[vector * layout.cell_count() +
                     layout.offset(plane, (bin[1] << bits[1]) + (cell >> bits[2]) % (1 << bits[1]),
                                   (bin[2] << bits[2]) + cell % (1 << bits[2]))];
    Complex<double> sum = total.template as<double>();
    const Index end = part + target.extra_parts.count_of(segment);
    const Complex<Real>* const own = target.partial_sums + vector * target.partial_cells() + cell;
    BATTEN_UNROLL_BY(16)
    for (; part < end; ++part) sum.add(1, own[part * cells.value()].template as<double>());
    total = sum.as<Real>();
  }
};

}  // namespace batten::detail::nufft::gpu
