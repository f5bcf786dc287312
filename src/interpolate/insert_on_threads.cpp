// The CPU inserts the order's levels one after another. Its threads take runs of a level, which lie
// far apart in space, so they seldom want the same cells. The mesh is unique, so it does not matter
// which thread inserts a point, or when.
#include <algorithm>
#include <span>

#include "src/core/algorithms.hpp"
#include "src/interpolate/cpu_inserters.hpp"
#include "src/interpolate/growth.hpp"
#include "src/interpolate/vertex_locks.hpp"

namespace batten::detail::interpolate {
namespace {

template <int D>
class LevelInserter {
 public:
  LevelInserter(const Executor& executor, Growth<D>& growth)
      : executor_(executor),
        inserter_(executor, growth, workers_for(growth.point_count())),
        lock_table_(filled(executor, VertexLocks::table_size(growth.point_count()), 0)) {}

  /// `points` are odd multiples of 2^level, but for any that changed places with a point of the
  /// first simplex. They are overwritten.
  void insert(std::span<int> points, int level) {
    while (workers_for(std::ssize(points)) > 1) {
      const std::span<int> left = insert_in_parallel(points, level);
      // Where most cavities share a vertex, as round a circle's centre, threads only hinder.
      const bool contended = !inserter_.make_room() && 2 * left.size() > points.size();
      points = left;
      if (contended) break;
    }
    insert_serially(points);
  }

  [[nodiscard]] int used() const { return inserter_.used(); }

 private:
  [[nodiscard]] int workers_for(Index points) const {
    return static_cast<int>(
        std::clamp<Index>(points / CpuInserter<D>::kGrain, 1, executor_.threads()));
  }

  template <class Locks>
  bool try_insert(int worker, int point, Locks& locks) {
    bool inserted = false;
    vectorized([&] { inserted = inserter_.try_insert(worker, point, locks); });
    return inserted;
  }

  void insert_serially(std::span<const int> points) {
    NoLocks none;
    for (const int point : points) {
      while (!try_insert(0, point, none)) {
        if (!inserter_.make_room()) report_stray_walk();
      }
    }
  }

  /// Tries each point once, and returns those that are left, at the front of `points`.
  std::span<int> insert_in_parallel(std::span<int> points, int level) {
    const Index count = std::ssize(points);
    parallel_for_workers(workers_for(count), count, CpuInserter<D>::kGrain,
                         [&](int worker, Index begin, Index end) {
                           VertexLocks locks(lock_table_.data(), worker + 1, level);
                           for (int& point : points.subspan(begin, end - begin)) {
                             if (try_insert(worker, point, locks)) point = kNone;
                             locks.release_all();
                           }
                         });
    // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot compile the subrange that it returns.
    return points.first(std::remove(points.begin(), points.end(), kNone) - points.begin());
  }

  const Executor& executor_;
  CpuInserter<D> inserter_;
  Buffer<int> lock_table_;
};

}  // namespace

template <int D>
int insert_on_threads(const Executor& executor, Growth<D>& growth) {
  LevelInserter<D> inserter(executor, growth);
  int begin = Growth<D>::kInsertedAtFirst;
  for (int level = bits_below(growth.point_count()); level >= 0; --level) {
    const int end = std::max(begin, ceil_div(growth.point_count(), 1 << level));
    inserter.insert({growth.order() + begin, growth.order() + end}, level);
    begin = end;
  }
  return inserter.used();
}

template int insert_on_threads(const Executor&, Growth<2>&);
template int insert_on_threads(const Executor&, Growth<3>&);

}  // namespace batten::detail::interpolate
