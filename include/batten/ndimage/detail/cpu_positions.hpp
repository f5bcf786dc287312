// The positions of a run of points on the CPU, with a point in each lane of a vector.
#pragma once

#include <array>
#include <type_traits>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/gather.hpp>

namespace batten::detail::ndimage::host {

/// A run is up to this many neighbouring points along one axis. What is kept for a run stays in the
/// first-level cache.
inline constexpr int kRunPoints = 256;

/// An item for each point of a run.
template <class T>
struct alignas(64) RunOf : std::array<T, kRunPoints> {};

template <int Axes>
using RunPositions = std::array<RunOf<double>, Axes>;

template <int Axes>
struct RunPoints {
  GatherPoint<Axes> first;
  int axis;  ///< Among a Gather's kMaxRank axes of points.
  int count;
};

/// Calls f(i, position) for each point of a run, where Kind is not a table.
template <PositionKind Kind, int Axes, class F>
void map_run(const Gather& job, const PointMap& map, const RunPoints<Axes>& run, F f) {
  using Point = GatherPoint<Axes>;
  // Along the last axis, the compiler takes the other axes' terms out of the loop.
  const auto loop = [&]<bool IsAlongLast>(std::bool_constant<IsAlongLast>) {
    const int rank = Axes == kMaxRank ? job.space.rank : Axes;
    const PointMap own = map;  // No store can change a local.
    const SmallArray<double, Point::kAxes> start = run.first.indices;
    const int count = run.count;
    const int moving = (IsAlongLast ? kMaxRank - 1 : run.axis) - Point::kFirstAxis;
    BATTEN_VECTOR_LOOP
    for (int i = 0; i < count; ++i) {
      SmallArray<double, Point::kAxes> indices = start;
      for (int a = 0; a < Point::kAxes; ++a) {
        if (!IsAlongLast || a == moving) indices[a] += i * (a == moving ? 1.0 : 0.0);
      }
      f(i, own.at<Axes>(Kind, rank, kMaxRank, indices));
    }
  };
  if constexpr (Axes == kMaxRank) {
    loop(std::false_type{});
  } else if (run.axis == kMaxRank - 1) {
    vectorized_widely([&] { loop(std::true_type{}); });
  } else {
    vectorized([&] { loop(std::false_type{}); });
  }
}

/// `map` and `run` are those of one item.
template <int Axes>
void find_positions(const Gather& job, const PointMap& map, const RunPoints<Axes>& run,
                    RunPositions<Axes>& x) {
  using enum PositionKind;
  const Positions& positions = job.positions;
  for (int r = 0; r < job.space.rank && reads_table(positions.kind); ++r) {
    read_row(positions.table, run.first.table_offset + r * positions.coordinate_stride,
             positions.table_strides[run.axis], run.count, x[r].data());
  }
  const auto keep = [&x](int i, const SmallArray<double, Axes>& position) {
    for (int r = 0; r < Axes; ++r) x[r][i] = position[r];
  };
  const auto displace = [&](int i, const SmallArray<double, Axes>& position) {
    const int rank = Axes == kMaxRank ? job.space.rank : Axes;
    SmallArray<double, Axes> by{};
    for (int r = 0; r < rank; ++r) by[r] = x[r][i];
    keep(i, positions.displaced(position, rank, by));
  };
  switch (positions.kind) {
    case table: return;
    case displacement: return map_run<displacement>(job, map, run, displace);
    case matrix: return map_run<matrix>(job, map, run, keep);
    case projective: return map_run<projective>(job, map, run, keep);
    case axis_maps: return map_run<axis_maps>(job, map, run, keep);
  }
}

}  // namespace batten::detail::ndimage::host
