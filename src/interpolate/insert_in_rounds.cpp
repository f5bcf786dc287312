// A GPU inserts points in rounds. The host sizes each round from the last one's tally.
#include <algorithm>
#include <cstdint>
#include <limits>

#include <batten/interpolate/detail/insert_2d.hpp>

#include "kernels/interpolate/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/interpolate/growth.hpp"

namespace batten::detail::interpolate {
namespace {

/// Hands out the queue of points and the tickets.
template <int D>
class Schedule {
 public:
  Schedule(const Executor& executor, const Growth<D>& growth)
      : executor_(executor),
        growth_(growth),
        attempts_(executor, most_candidates()),
        shared_tally_(Buffer<Tally>::holding(executor, tally_)) {}

  [[nodiscard]] bool done() const { return inserted_ == growth_.point_count(); }
  [[nodiscard]] int most_candidates() const {
    return gpu::round_candidates(executor_, D, growth_.point_count());
  }
  [[nodiscard]] const Tally& tally() const { return tally_; }

  /// The next round, with at most `room` candidates.
  Round start_round(Index room = kMaxPoints) {
    const Index left = growth_.point_count() - inserted_;
    const auto count = static_cast<int>(
        std::min({room, left, Index{gpu::round_candidates(executor_, D, inserted_)}}));
    const int bits = bits_below(count);
    if (next_ticket_ > std::numeric_limits<std::uint32_t>::max() - (1U << bits)) clear_tickets();
    const Round round{growth_.order() + inserted_,
                      count,
                      attempts_.data(),
                      shared_tally_.data(),
                      tally_.losses,
                      next_ticket_,
                      bits};
    next_ticket_ += 1U << bits;
    return round;
  }

  /// Waits.
  void end_round(const Round& round) {
    tally_ = fetch(executor_, round.tally);
    if (tally_.strays > 0) report_stray_walk();
    inserted_ += round.count - static_cast<int>(tally_.losses - round.earlier_losses);
  }

 private:
  void clear_tickets() {
    const GrowingMesh<D> mesh = growth_.mesh();
    if constexpr (D == 2) {
      for_each(executor_, mesh.capacity, ClearTickets{mesh.cells});
    } else {
      for_each(executor_, mesh.capacity, Fill<std::uint32_t>{growth_.tickets(), 0});
    }
    next_ticket_ = 1;
  }

  const Executor& executor_;
  const Growth<D>& growth_;
  int inserted_ = Growth<D>::kInsertedAtFirst;
  // The tickets soon run out once, so that clearing them is no rare path.
  std::uint32_t next_ticket_ = std::numeric_limits<std::uint32_t>::max() - 256;
  Tally tally_{.losses = 0, .overflows = 0, .cells = Growth<D>::kCellsAtFirst, .strays = 0};
  Buffer<Attempt> attempts_;
  Buffer<Tally> shared_tally_;
};

}  // namespace

int insert_in_rounds(const Executor& executor, Growth<2>& growth) {
  const GrowingMesh<2> mesh = growth.mesh();
  for (Schedule schedule(executor, growth); !schedule.done();) {
    const Round round = schedule.start_round();
    for_each(executor, round.count, ClaimTriangles{mesh, round});
    for_each(executor, round.count, CheckClaims{mesh, round});
    for_each(executor, round.count, FillTriangles{mesh, round});
    schedule.end_round(round);
  }
  return mesh.capacity;
}

/// After a round in which a cavity overflowed, the scratch is cut into fewer and larger pieces.
/// After any other round, whose best candidate has won, it goes back one level.
int insert_in_rounds(const Executor& executor, Growth<3>& growth) {
  constexpr int kLeast = CavityStorage::kLeastCapacity;
  constexpr int kPointsPerCavity = 8;  // It keeps the scratch under 700 bytes a point.
  Schedule schedule(executor, growth);
  CavityStorage scratch(executor, ceil_div(growth.point_count(), kPointsPerCavity), kLeast);
  const Buffer<TetrahedronRound::Size> sizes(executor, schedule.most_candidates());
  int capacity = kLeast;
  while (!schedule.done()) {
    if (scratch.room_for(capacity) == 0) scratch = {executor, 1, capacity};
    const Round round = schedule.start_round(scratch.room_for(capacity));
    const auto roomiest =
        static_cast<int>(std::min<Index>(scratch.room_for(round.count), kMaxCells));
    const std::uint32_t overflows = schedule.tally().overflows;
    gpu::run(executor,
             {growth.mesh(), growth.tickets(), round, scratch.cut(roomiest), sizes.data()});
    schedule.end_round(round);
    growth.reserve(executor, schedule.tally().cells);
    capacity =
        schedule.tally().overflows != overflows ? 2 * roomiest : std::max(kLeast, capacity / 2);
  }
  return schedule.tally().cells;
}

}  // namespace batten::detail::interpolate
