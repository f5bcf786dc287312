// What batten keeps between calls, beside its memory pools.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include <batten/core/shape.hpp>

#include "src/core/per_process.hpp"

namespace batten::detail {

/// Frees what a cache holds for a CUDA device, or at -1 for the CPU. It may wait.
using Trimmer = void (*)(int device);

/// Makes Executor::trim call a function from now on.
void add_trimmer(Trimmer trimmer);

void run_trimmers(int device);

/// The process's one Cache, whose trim(device) is called by Executor::trim.
template <class Cache>
Cache& trimmed_cache() {
  [[maybe_unused]] static const bool is_added = [] {
    add_trimmer([](int device) { per_process<Cache>().trim(device); });
    return true;
  }();
  return per_process<Cache>();
}

/// A few plans that are costly to make, and that several users may share at once. It drops a plan
/// only in trim() or to make room, so that a user's destructor is not the one to destroy it.
template <class Key, class Plan, Index Capacity>
class PlanCache {
 public:
  /// The plan for a key, from make() if there is none. The plans that nobody is using cost at most
  /// Capacity together when one is added. One that costs more than that is not kept.
  template <class Make>
  [[nodiscard]] std::shared_ptr<Plan> get(int device, const Key& key, Index cost, Make make) {
    if (std::shared_ptr<Plan> found = find(device, key)) return found;
    std::shared_ptr<Plan> made = make();
    if (cost > Capacity) return made;
    Index room = Capacity - cost;
    drop_idle([&](const Entry& entry) { return (room -= entry.cost) < 0; });
    const std::scoped_lock lock(mutex_);
    entries_.push_front({device, key, cost, made});
    return made;
  }

  void trim(int device) {
    drop_idle([&](const Entry& entry) { return entry.device == device; });
  }

 private:
  struct Entry {
    int device;
    Key key;
    Index cost;
    std::shared_ptr<Plan> plan;
  };

  std::shared_ptr<Plan> find(int device, const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.device == device && entry.key == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->plan;
  }

  /// Asks goes(entry) of each plan that nobody is using, from the most recently used.
  template <class Goes>
  void drop_idle(Goes goes) {
    std::list<Entry> dropped;  // Destroying a plan may wait, so it comes after the lock's end.
    const std::scoped_lock lock(mutex_);
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->plan.use_count() == 1 && goes(*entry))
        dropped.splice(dropped.end(), entries_, entry);
    }
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // From the most recently used.
};

}  // namespace batten::detail
