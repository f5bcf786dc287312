// A round in 3-D, with a warp for each candidate. One thread would take a cavity's 80 faces in
// turn, and wait for memory at each.
#include <cstdint>

#include "kernels/core/primitives.cuh"
#include "kernels/interpolate/launchers.hpp"
#include "kernels/interpolate/tuning.hpp"

namespace batten::detail::interpolate::gpu {
namespace {

constexpr int kThreads = tuning::kInserterWarps * kWarpSize;

/// A team, as Solo is, that also has what claiming needs.
struct Warp {
  static constexpr int kSize = kWarpSize;

  BATTEN_DEVICE static int lane() { return lane_index(); }
  BATTEN_DEVICE static void sync() { sync_warp(); }
  BATTEN_DEVICE static bool any(bool flag) { return ballot(flag) != 0; }

  /// Grows a list of `size` by an item for each member that wants one. Returns this member's place.
  BATTEN_DEVICE static int append(bool wanted, int& size) {
    const unsigned lanes = ballot(wanted);
    const int place = size + bit_count(lanes & ((1U << lane()) - 1));
    size += bit_count(lanes);
    return place;
  }

  /// Raises a cell's ticket, and returns the one that it had.
  BATTEN_DEVICE static std::uint32_t claim(std::uint32_t& held, std::uint32_t ticket) {
    return atomic_max(&held, ticket);
  }
};

BATTEN_DEVICE int own_candidate() {
  return static_cast<int>(block_index()) * tuning::kInserterWarps + thread_index() / kWarpSize;
}

BATTEN_KERNEL(kThreads, tuning::kInserterBlocks) claim_kernel(const TetrahedronRound job) {
  const int i = own_candidate();
  if (i >= job.round.count) return;
  const int point = job.round.queue[i];
  const int start = job.mesh.find_cavity(point);
  const TetrahedronInserter<Warp> inserter(job.mesh, job.tickets, point, job.round.ticket(i));
  Cavity cavity = job.cavities[i];
  const Outcome outcome = start == kNone ? Outcome::lost : inserter.claim(start, cavity);
  if (Warp::lane() != 0) return;
  if (start == kNone) atomic_add(&job.round.tally->strays, 1);
  if (outcome == Outcome::overflowed) atomic_add(&job.round.tally->overflows, 1U);
  job.round.attempts[i] = {point, outcome == Outcome::claimed ? start : kNone};
  job.sizes[i] = {cavity.cell_count, cavity.face_count};
}

/// The first of `count` new places in the array of cells, or kNone if it is full.
BATTEN_DEVICE int take_places(const TetrahedronRound& job, int count) {
  const int first = shuffle(Warp::lane() == 0 ? atomic_add(&job.round.tally->cells, count) : 0, 0);
  return first + count <= job.mesh.capacity ? first : kNone;
}

/// Winners change no ticket, so they can fill while others still check.
BATTEN_KERNEL(kThreads, 2 * tuning::kInserterBlocks) fill_kernel(const TetrahedronRound job) {
  const int i = own_candidate();
  if (i >= job.round.count) return;
  const Attempt attempt = job.round.attempts[i];
  const TetrahedronInserter<Warp> inserter(job.mesh, job.tickets, attempt.point,
                                           job.round.ticket(i));
  Cavity cavity = job.cavities[i];
  cavity.cell_count = job.sizes[i].cells;
  cavity.face_count = job.sizes[i].faces;
  const bool wins = attempt.cell != kNone && inserter.holds(cavity);
  const int spare = wins ? take_places(job, cavity.growth()) : kNone;
  if (spare != kNone) return inserter.fill(cavity, spare);
  if (Warp::lane() == 0) job.round.retry(attempt.point);
}

}  // namespace

void run(const Executor& executor, const TetrahedronRound& job) {
  const Launch shape{ceil_div(job.round.count, tuning::kInserterWarps), kThreads};
  launch(executor, claim_kernel, shape, job);
  launch(executor, fill_kernel, shape, job);
}

}  // namespace batten::detail::interpolate::gpu
