// The locks that let several CPU threads insert points into one mesh.
//
// A thread may read a cell's vertices if it holds one of them, and a link if it holds a vertex of
// the link's face. It may write a link if it holds the whole face, and replace a cell if it holds
// the whole cell. It may use a point's home only if it holds that point, which goes for the point
// being inserted too. The vertex at infinity has no lock. No thread ever waits for a lock, so there
// is no deadlock: a thread that is refused one leaves its point for later.
#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include <batten/core/shape.hpp>
#include <batten/interpolate/detail/cell.hpp>

namespace batten::detail::interpolate {

/// The locks that one thread holds, in a table that all the threads share.
class VertexLocks {
 public:
  /// The entries of a table for that many points. Each must start as 0.
  [[nodiscard]] static Index table_size(int points) { return (points >> kGroupBits) + 1; }

  /// `owner` is above 0, and differs between threads. `level` must be the same for all threads: a
  /// run of 2^(kGroupBits + level) consecutive points shares a lock.
  VertexLocks(int* table, int owner, int level)
      : table_(table), owner_(owner), mask_(-1 << level) {}

  /// Returns false if another thread holds the vertex.
  [[nodiscard]] bool take(int vertex) {
    if (vertex == kAtInfinity) return true;
    int* const entry = &table_[(vertex >> kGroupBits) & mask_];
    int found = std::atomic_ref(*entry).load(std::memory_order_relaxed);
    if (found == owner_) [[likely]] {
      return true;
    }
    if (found != 0 ||
        !std::atomic_ref(*entry).compare_exchange_strong(found, owner_, std::memory_order_acquire))
      return false;
    held_.push_back(entry);
    return true;
  }

  template <int D>
  [[nodiscard]] bool take(const Cell<D>& cell) {
    return std::ranges::all_of(cell.vertices, [this](int vertex) { return take(vertex); });
  }

  void release_all() {
    for (int* const entry : held_) std::atomic_ref(*entry).store(0, std::memory_order_release);
    held_.clear();
  }

 private:
  /// While a level is inserted, one point in 2^level is a vertex, so 2^kGroupBits neighbouring
  /// vertices share a lock. An insertion then needs few atomic exchanges.
  static constexpr int kGroupBits = 3;

  int* table_;
  int owner_;
  int mask_;  // Picks every 2^level-th entry, so that an early level's few locks share no cache
              // line.
  std::vector<int*> held_;
};

}  // namespace batten::detail::interpolate
