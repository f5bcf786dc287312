// A GPU inserts many points at a time, in rounds.
//
// Each candidate has a ticket, and raises the tickets of its cavity's cells to its own. It wins if
// no cell in its cavity or beside it then has a greater one. Winners' cavities neither meet nor
// share a face, so they are refilled independently. The greatest ticket always wins, so nothing
// waits and every round makes progress. The mesh is unique, and so does not depend on who wins.
#pragma once

#include <cstdint>

#include <batten/core/detail/atomic.hpp>

namespace batten::detail::interpolate {

/// What the rounds have counted so far.
struct Tally {
  std::uint32_t losses;
  std::uint32_t overflows;  ///< Cavities that outgrew their scratch.
  int cells;                ///< Places that were asked for in 3-D, even beyond the capacity.
  int strays;               ///< Walks that went astray.
};

/// A candidate, between the kernels of a round.
struct Attempt {
  int point;
  int cell;  ///< One of its cavity, or kNone once it has lost.
};

struct Round {
  int* queue;  ///< The candidates. Losers are written back at its end, to head the next round's.
  int count;
  Attempt* attempts;
  Tally* tally;
  std::uint32_t earlier_losses;

  /// Greater than all earlier tickets, which therefore need no clearing.
  std::uint32_t first_ticket;
  int ticket_bits;

  /// Neighbours in the queue get scrambled tickets, or only the last of each run would win.
  [[nodiscard]] BATTEN_INLINE std::uint32_t ticket(int candidate) const {
    const std::uint32_t golden = (0x9e3779b9U >> (32 - ticket_bits)) | 1U;
    return first_ticket + ((candidate * golden) & ((1U << ticket_bits) - 1));
  }

  /// For a later kernel than the one that reads the queue.
  BATTEN_INLINE void retry(int point) const {
    queue[count - 1 - static_cast<int>(atomic_add(&tally->losses, 1U) - earlier_losses)] = point;
  }
};

}  // namespace batten::detail::interpolate
