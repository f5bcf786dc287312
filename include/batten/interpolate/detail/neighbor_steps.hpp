// The searches of a KDTree: for the k nearest points, and for all those within a radius.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include <batten/interpolate/detail/first_fault.hpp>
#include <batten/interpolate/detail/lines.hpp>
#include <batten/interpolate/detail/ruler.hpp>

namespace batten::detail::interpolate {

struct Candidate {
  double cost;
  int index;  ///< The caller's, or negative in an empty place.

  BATTEN_INLINE bool operator<(const Candidate& other) const {
    return cost < other.cost || (cost == other.cost && index < other.index);
  }
};

/// Offers a collector each point that is less than its limit().
template <int D, class Collector>
struct CollectingSearcher {
  const PointTree& tree;
  const Ruler<D>& ruler;
  Collector& collector;

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    const double cost = ruler.cost_of_box(node);
    const Candidate limit = collector.limit();
    return cost < limit.cost || (cost == limit.cost && tree.least_index[node] < limit.index);
  }

  [[nodiscard]] BATTEN_INLINE int first_child(int node) const {
    return tree.child_towards(node, ruler.query());
  }

  BATTEN_INLINE void visit(int leaf) const {
    const int begin = leaf * PointTree::kLeafSize;
    const int end = std::min(begin + PointTree::kLeafSize, tree.count);
    BATTEN_NO_UNROLL
    for (int place = begin; place < end; ++place) {
      const Candidate candidate{ruler.cost_of_point(place), tree.indices[place]};
      if (candidate < collector.limit()) collector.take(candidate);
    }
  }
};

template <int D, class Collector>
BATTEN_INLINE void collect(const PointTree& tree, const Ruler<D>& ruler, Collector& collector) {
  CollectingSearcher<D, Collector> searcher{tree, ruler, collector};
  search(tree.boxes, searcher);
}

/// The results of one query.
struct NeighborRow {
  double* distances;
  Index* indices;

  [[nodiscard]] BATTEN_INLINE Candidate at(int i) const {
    return {distances[i], static_cast<int>(indices[i])};
  }

  BATTEN_INLINE void put(int i, Candidate candidate) const {
    distances[i] = candidate.cost;
    indices[i] = candidate.index;
  }
};

/// A row in a thread's own memory, which a GPU caches and interleaves with its neighbours'.
class LocalRow {
 public:
  static constexpr int kLength = 64;

  BATTEN_INLINE explicit LocalRow(const NeighborRow& /*results*/) {}

  [[nodiscard]] BATTEN_INLINE Candidate at(int i) const { return {costs_[i], indices_[i]}; }

  BATTEN_INLINE void put(int i, Candidate candidate) {
    costs_[i] = candidate.cost;
    indices_[i] = candidate.index;
  }

 private:
  std::array<double, kLength> costs_;
  std::array<int, kLength> indices_;
};

// Each of the next three keeps the least `count` candidates that are below a cost. drain(f) calls
// f(rank, candidate) for every rank.

/// Keeps them sorted, in registers.
class ShortList {
 public:
  static constexpr int kLength = 8;

  /// The spare places come first, and hold what nothing can displace.
  BATTEN_INLINE ShortList(const NeighborRow& /*row*/, int count, double cost) : count_(count) {
    BATTEN_UNROLL
    for (int i = 0; i < kLength; ++i) list_[i] = {i < kLength - count ? -1 : cost, -1};
  }

  [[nodiscard]] BATTEN_INLINE Candidate limit() const { return list_[kLength - 1]; }

  BATTEN_INLINE void take(Candidate candidate) {
    list_[kLength - 1] = candidate;
    BATTEN_UNROLL
    for (int i = kLength - 1; i > 0; --i) {
      if (!(candidate < list_[i - 1])) break;
      list_[i] = list_[i - 1];
      list_[i - 1] = candidate;
    }
  }

  template <class F>
  BATTEN_INLINE void drain(F f) const {
    BATTEN_UNROLL
    for (int i = 0; i < kLength; ++i) {
      if (i >= kLength - count_) f(i - (kLength - count_), list_[i]);
    }
  }

 private:
  std::array<Candidate, kLength> list_;
  int count_;
};

/// Keeps them as a heap, with the greatest on top. Its Row is the query's own, or a LocalRow.
template <class Row>
class Heap {
 public:
  BATTEN_INLINE Heap(const NeighborRow& row, int count, double cost)
      : row_(row), count_(count), top_{cost, -1} {
    for (int i = 0; i < count; ++i) row_.put(i, top_);
  }

  [[nodiscard]] BATTEN_INLINE Candidate limit() const { return top_; }

  BATTEN_INLINE void take(Candidate candidate) {
    int hole = 0;
    for (int child = 1; child < count_; child = 2 * hole + 1) {
      child += row_.at(child) < row_.at(std::min(child + 1, count_ - 1)) ? 1 : 0;
      const Candidate greater = row_.at(child);
      if (!(candidate < greater)) break;
      row_.put(hole, greater);
      hole = child;
    }
    row_.put(hole, candidate);
    top_ = row_.at(0);
  }

  template <class F>
  BATTEN_INLINE void drain(F f) {
    while (count_ > 0) {
      const Candidate greatest = top_;
      take(row_.at(--count_));
      f(count_, greatest);
    }
  }

 private:
  Row row_;
  int count_;
  Candidate top_;
};

/// Keeps them sorted in the query's row. On a CPU, a few dozen moves cost less than a heap's
/// branches.
class RowList {
 public:
  static constexpr int kLongest = 128;

  RowList(const NeighborRow& row, int count, double cost)
      : row_(row), count_(count), last_{cost, -1} {}

  [[nodiscard]] Candidate limit() const { return last_; }

  void take(Candidate candidate) {
    size_ = std::min(size_ + 1, count_);
    int hole = size_ - 1;
    for (; hole > 0 && candidate < row_.at(hole - 1); --hole) row_.put(hole, row_.at(hole - 1));
    row_.put(hole, candidate);
    if (size_ == count_) last_ = row_.at(count_ - 1);
  }

  template <class F>
  void drain(F f) const {
    for (int i = 0; i < count_; ++i) f(i, i < size_ ? row_.at(i) : last_);
  }

 private:
  NeighborRow row_;
  int count_;
  int size_ = 0;
  Candidate last_;
};

/// Finite queries, and the order in which calls take them.
struct OrderedQueries {
  PointTree tree;
  Norm norm;
  const double* rows;  ///< If null, the queries are the tree's own points, in its order.
  const int* order;    ///< May be null.

  [[nodiscard]] BATTEN_INLINE Index query_of(Index call) const {
    if (rows == nullptr) return tree.indices[call];
    return order == nullptr ? call : order[call];
  }

  template <int D>
  [[nodiscard]] BATTEN_INLINE Ruler<D> ruler_of(Index call) const {
    const int dimensions = D > 0 ? D : tree.frame.dimensions;
    typename Ruler<D>::Query q{};
    if (rows != nullptr) {
      tree.frame.read(rows + query_of(call) * dimensions, dimensions, q);
    } else {
      BATTEN_UNROLL
      for (int axis = 0; axis < dimensions; ++axis) q[axis] = tree.points[call * dimensions + axis];
    }
    return {tree, norm, q};
  }
};

// In the steps below, a call takes a query.

struct QueryFaults {
  FirstFault not_finite;
  FirstFault too_far;  ///< So the frame cannot hold it.
  FirstFault bad_radius;
};

struct CheckQueries {
  const double* rows;
  int dimensions;
  double scale;  ///< The frame's.
  PerLine radii;
  Index first;  ///< The number of the first query.
  QueryFaults* faults;

  BATTEN_INLINE void operator()(Index i) const {
    for (int axis = 0; axis < dimensions; ++axis) {
      const double x = rows[i * dimensions + axis];
      if (!std::isfinite(x)) faults->not_finite.report(first + i);
      if (std::isinf(x * scale)) faults->too_far.report(first + i);
    }
    if (!(radii[first + i] >= 0)) faults->bad_radius.report(first + i);
  }
};

/// Keys each query by its leaf. In that order, neighbouring calls take much the same path.
struct KeyByLeaf {
  PointTree tree;
  const double* rows;
  std::uint64_t* keys;
  int* order;

  BATTEN_INLINE void operator()(Index i) const {
    const double* const row = rows + i * tree.frame.dimensions;
    int node = 1;
    while (node < tree.boxes.first_leaf) {
      const Split split = tree.splits[node];
      node = 2 * node + (tree.frame.map(row[split.axis], split.axis) >= split.value ? 1 : 0);
    }
    keys[i] = node - tree.boxes.first_leaf;
    order[i] = static_cast<int>(i);
  }
};

template <int D, class List>
struct FindNeighbors {
  OrderedQueries queries;
  Index k;
  double upper_bound;
  NeighborRow results;  ///< Those of the first query.

  BATTEN_INLINE void operator()(Index call) const {
    const PointTree& tree = queries.tree;
    const Index first = queries.query_of(call) * k;
    const NeighborRow row{results.distances + first, results.indices + first};
    const Ruler<D> ruler = queries.ruler_of<D>(call);
    const auto write = [&](Index rank, Candidate found) {
      row.distances[rank] = found.index < 0 ? kInfinity : ruler.distance_at(found.cost);
      row.indices[rank] = found.index < 0 ? tree.count : found.index;
    };
    const auto count = static_cast<int>(std::min<Index>(k, tree.count));
    List list(row, count, ruler.cost_at(upper_bound));
    collect(tree, ruler, list);
    list.drain(write);
    for (Index rank = count; rank < k; ++rank) write(rank, {0, -1});
  }
};

/// Counts the points within each query's radius, or lists them as keys that sort by the query and
/// then by the point. Where the queries are the points, each lists only those after itself.
template <int D>
struct SearchBalls {
  OrderedQueries queries;
  PerLine radii;
  int index_bits;
  std::uint32_t* counts;  ///< When listing, the sums of those before.
  std::uint64_t* keys;    ///< Null when counting.
  Atomic64* total;

  BATTEN_INLINE void operator()(Index call) const {
    const Index query = queries.query_of(call);
    const Ruler<D> ruler = queries.ruler_of<D>(call);
    Ball ball{ruler.cost_at(radii[query]), queries.rows == nullptr ? query + 1 : 0,
              static_cast<std::uint64_t>(query) << index_bits,
              keys == nullptr ? nullptr : keys + counts[query]};
    collect(queries.tree, ruler, ball);
    if (keys != nullptr) return;
    counts[query] = ball.count;
    if (ball.count > 0) atomic_add(total, ball.count);
  }

 private:
  struct Ball {
    double cost;
    Index least_index;
    std::uint64_t prefix;
    std::uint64_t* keys;
    std::uint32_t count = 0;

    [[nodiscard]] BATTEN_INLINE Candidate limit() const {
      return {cost, std::numeric_limits<int>::max()};
    }

    BATTEN_INLINE void take(Candidate found) {
      if (found.index < least_index) return;
      if (keys != nullptr) keys[count] = prefix + found.index;
      ++count;
    }
  };
};

/// Writes each key's point, or with `as_pairs` its query and its point. A call takes a key.
struct UnpackKeys {
  const std::uint64_t* keys;
  int index_bits;
  bool as_pairs;
  Index* indices;

  BATTEN_INLINE void operator()(Index i) const {
    const auto query = static_cast<Index>(keys[i] >> index_bits);
    if (as_pairs) indices[2 * i] = query;
    indices[as_pairs ? 2 * i + 1 : i] = static_cast<Index>(keys[i]) - (query << index_bits);
  }
};

}  // namespace batten::detail::interpolate
