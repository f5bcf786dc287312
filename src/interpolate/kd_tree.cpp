#include "src/interpolate/kd_tree.hpp"

#include <cmath>
#include <limits>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/staged_numbers.hpp"

namespace batten::detail::interpolate {
namespace {

constexpr Index kSearchGrain = 256;

void set_periods(const Executor& executor, const PerAxis<double>& box, SearchTree& tree) {
  const int dimensions = dimensions_of(tree.shape);
  require(box.size() <= 1 || box.size() == dimensions, "the box has ", box.size(),
          " sides, but the points have ", dimensions, " dimensions");
  tree.periods.fill(kInfinity);
  for (int axis = 0; axis < dimensions && !box.empty(); ++axis) {
    const double side = box[box.size() == 1 ? 0 : axis];
    require(side >= 0, "the box has a side of ", side, ", but each must be 0 or more");
    if (side == 0 || !tree.points) continue;
    const PointTree& view = tree.points->tree();
    const double low = fetch(executor, view.boxes.low(1) + axis) / view.frame.scale;
    const double high = fetch(executor, view.boxes.high(1) + axis) / view.frame.scale;
    require(low >= 0 && high < side, "a point is outside the periodic box: along axis ", axis,
            " the points run from ", low, " to ", high, ", but must be from 0 to below ", side);
    tree.periods.at(axis) = side * view.frame.scale;
    tree.is_periodic = true;
  }
}

/// Queries for one step, in an order that keeps neighbouring calls close in space.
class SortedQueries {
 public:
  /// `rows` is as in OrderedQueries.
  SortedQueries(const Executor& executor, const SearchTree& tree, const double* rows, Index count,
                double p)
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): callers leave out an empty tree.
      : queries_{tree.points->tree(), {p, tree.periods}, rows, nullptr},
        is_plain_(p == 2 && !tree.is_periodic) {
    constexpr Index kWorthSorting = 4096;
    if (rows == nullptr || count < kWorthSorting) return;
    Buffer<std::uint64_t> keys(executor, count);
    order_ = {executor, count};
    for_each(executor, count, KeyByLeaf{queries_.tree, rows, keys.data(), order_.data()});
    sort_by_key(executor, keys, order_, bits_below(queries_.tree.boxes.first_leaf));
    queries_.order = order_.data();
  }

  /// Calls f<D>(queries), with the D of their Ruler.
  template <class F>
  void visit(F f) const {
    if (is_plain_ && queries_.tree.frame.dimensions == 2) return f.template operator()<2>(queries_);
    if (is_plain_ && queries_.tree.frame.dimensions == 3) return f.template operator()<3>(queries_);
    f.template operator()<0>(queries_);
  }

 private:
  OrderedQueries queries_;
  bool is_plain_;
  Buffer<int> order_;
};

/// A radius search, whose points have been counted.
class BallSearch {
 public:
  /// `rows` is as in OrderedQueries.
  BallSearch(const Executor& executor, const SearchTree& tree, const double* rows, Index count,
             const PerLine& radii, double p)
      : executor_(executor),
        count_(count),
        radii_(radii),
        index_bits_(bits_below(tree.shape[0])),
        counts_(executor, count + 1),
        total_(Buffer<Atomic64>::holding(executor, 0)) {
    zero_bytes(executor, counts_.data(), counts_.size() * sizeof(std::uint32_t));
    if (tree.points && count > 0) queries_.emplace(executor, tree, rows, count, p);
    run(nullptr);
  }

  /// After list(), they are the offsets, of which there is one more.
  [[nodiscard]] AnyView counts(const Shape& shape) const {
    return as_input(View<const std::uint32_t>(counts_.data(), shape, executor_.space()));
  }

  /// Waits.
  [[nodiscard]] Array<Index> list(bool as_pairs) {
    const auto total = static_cast<Index>(fetch(executor_, total_.data()));
    if (total > std::numeric_limits<int>::max()) {
      throw OutOfMemory(message("the radius takes in ", total,
                                " points in all, but one call lists ",
                                "fewer than 2^31; take a smaller radius, or fewer queries"));
    }
    exclusive_sum(executor_, counts_.data(), counts_.size());
    Array<Index> indices(executor_, as_pairs ? Shape{total, 2} : Shape{total});
    if (total == 0) return indices;
    Buffer<std::uint64_t> keys(executor_, total);
    Buffer<int> unused(executor_, total);
    zero_bytes(executor_, unused.data(), total * sizeof(int));
    run(keys.data());
    sort_by_key(executor_, keys, unused, index_bits_ + bits_below(count_));
    for_each(executor_, total, UnpackKeys{keys.data(), index_bits_, as_pairs, indices.data()});
    return indices;
  }

 private:
  // NOLINTNEXTLINE(readability-non-const-parameter): the step writes through it.
  void run(std::uint64_t* keys) const {
    if (!queries_) return;
    queries_->visit([&]<int D>(const OrderedQueries& queries) {
      for_each(executor_, count_,
               SearchBalls<D>{queries, radii_, index_bits_, counts_.data(), keys, total_.data()},
               kSearchGrain);
    });
  }

  const Executor& executor_;
  Index count_;
  PerLine radii_;
  int index_bits_;
  Buffer<std::uint32_t> counts_;
  Buffer<Atomic64> total_;
  std::optional<SortedQueries> queries_;
};

/// Checks the arguments of a radius search, and returns use(search, shape of the queries).
template <class Use>
auto search_balls(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                  const NumberOrArray& radius, double p, Use use) {
  const EntryScope scope("KDTree::query_radius");
  refuse_scattered_capture(executor);
  check_norm(p);
  const Shape shape = check_queries(executor, tree.shape, {queries});
  const Index count = element_count(shape);
  require(count < std::numeric_limits<int>::max(), "there are ", count,
          " queries, but a radius search takes fewer than 2^31");
  const StagedNumbers radii(executor, "the radius", radius, "query", shape, false);
  const DenseInput dense(executor, queries, ElementType::float64);
  check_reach(executor, tree, QueryBatches(executor, tree.shape, {dense.view()}), radii.per_line());
  BallSearch search(executor, tree, dense.data<double>(), count, radii.per_line(), p);
  return use(search, shape);
}

}  // namespace

std::shared_ptr<const SearchTree> build_tree(const Executor& executor, const AnyView& points,
                                             const KDTreeOptions& options) {
  const EntryScope scope("KDTree");
  refuse_scattered_capture(executor);
  check_real(executor, "points", points);
  dimensions_of(points.shape, kMaxDimensions);
  auto tree = std::make_shared<SearchTree>();
  tree->shape = points.shape;
  if (points.size() > 0) {
    check_points(executor, points);
    tree->points.emplace(executor, points, false, PointSet::Repeats::kept);
  }
  set_periods(executor, options.box_size, *tree);
  executor.synchronize();
  return tree;
}

Index checked_neighbor_count(Index k) {
  require(k >= 1, "k is ", k, ", but the number of neighbours must be at least 1");
  return k;
}

Shape neighbors_shape(const SearchTree& tree, const Shape& queries, Index k) {
  Shape shape = query_shape(tree.shape, queries);
  if (k != 0) shape.push_back(k);
  return shape;
}

void check_reach(const Executor& executor, const SearchTree& tree, const QueryBatches& batches,
                 const PerLine& radii) {
  const double scale = tree.points ? tree.points->tree().frame.scale : 1;
  const auto shared = Buffer<QueryFaults>::holding(executor, {});
  batches.for_each_batch([&](const double* rows, Index first, Index count) {
    for_each(executor, count,
             CheckQueries{rows, batches.dimensions(), scale, radii, first, shared.data()});
  });
  const QueryFaults faults = fetch(executor, shared.data());
  require(!faults.not_finite.exists(), "the queries must be finite, but query ",
          faults.not_finite.number(), " is not");
  require(!faults.too_far.exists(), "query ", faults.too_far.number(),
          " is over 1e300 times as large as the points' coordinates");
  require(!faults.bad_radius.exists(), "the radius must be 0 or more, but that of query ",
          faults.bad_radius.number(), " is not");
}

void find_neighbors(const Executor& executor, const SearchTree& tree, const double* queries,
                    Index count, Index k, const NeighborOptions& options,
                    const NeighborRow& results) {
  const double bound = options.distance_upper_bound;
  const Index grain = ceil_div(4 * kSearchGrain, k + 3);
  SortedQueries(executor, tree, queries, count, options.p)
      .visit([&]<int D>(const OrderedQueries& sorted) {
        if (!executor.is_cuda() && k <= RowList::kLongest) {
          const FindNeighbors<D, RowList> step{sorted, k, bound, results};
          parallel_for(executor.threads(), count, grain, [step](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) step(i);
          });
        } else if (k <= ShortList::kLength) {
          for_each(executor, count, FindNeighbors<D, ShortList>{sorted, k, bound, results}, grain);
        } else if (k <= LocalRow::kLength) {
          for_each(executor, count, FindNeighbors<D, Heap<LocalRow>>{sorted, k, bound, results});
        } else {
          for_each(executor, count, FindNeighbors<D, Heap<NeighborRow>>{sorted, k, bound, results},
                   grain);
        }
      });
}

void query_nearest(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                   const AnyView& distances, const AnyView& indices,
                   const NeighborOptions& options) {
  const EntryScope scope("KDTree::query");
  refuse_scattered_capture(executor);
  check_norm(options.p);
  require(options.distance_upper_bound >= 0, "distance_upper_bound is ",
          options.distance_upper_bound, ", but must be 0 or more");
  check_real(executor, "queries", queries);
  const Index k =
      checked_neighbor_count(distances.rank() == 0 ? 1 : distances.shape[distances.rank() - 1]);
  for (const AnyView& output : {distances, indices})
    check_output(executor, output, neighbors_shape(tree, queries.shape, k), ElementType::float64);
  require(indices.type == ElementType::int64 || indices.type == ElementType::int32,
          "the output for the indices is ", name_of(indices.type), ", but must be int32 or int64");
  if (distances.size() == 0) return;
  require(!may_overlap(distances, indices),
          "the outputs for the distances and the indices overlap");

  const QueryBatches batches(executor, tree.shape, {queries});
  check_reach(executor, tree, batches);
  const DenseOutput near(executor, distances, ElementType::float64, {batches.view()});
  const DenseOutput which(executor, indices, ElementType::int64, {batches.view()});
  if (tree.points) {
    batches.for_each_batch([&](const double* rows, Index first, Index count) {
      find_neighbors(executor, tree, rows, count, k, options,
                     {near.data<double>() + first * k, which.data<Index>() + first * k});
    });
  } else {
    fill_elements(executor, kInfinity, near.view());
    fill_elements(executor, 0, which.view());
  }
  near.finish(executor);
  which.finish(executor);
}

void count_within(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                  const NumberOrArray& radius, double p, const AnyView& output) {
  check_output(executor, output, query_shape(tree.shape, queries.shape), ElementType::float64);
  search_balls(executor, tree, queries, radius, p, [&](BallSearch& search, const Shape& shape) {
    copy(executor, search.counts(shape), output);
  });
}

NeighborLists list_within(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                          const NumberOrArray& radius, double p) {
  return search_balls(
      executor, tree, queries, radius, p, [&](BallSearch& search, const Shape& shape) {
        NeighborLists lists{{executor, {element_count(shape) + 1}}, search.list(false)};
        copy(executor, search.counts(lists.offsets.shape()), as_output(lists.offsets));
        return lists;
      });
}

Array<Index> list_pairs(const Executor& executor, const SearchTree& tree, double radius, double p) {
  const EntryScope scope("KDTree::query_pairs");
  refuse_scattered_capture(executor);
  check_norm(p);
  require(radius >= 0, "the radius is ", radius, ", but must be 0 or more");
  return BallSearch(executor, tree, nullptr, tree.shape[0], {nullptr, {radius, radius}}, p)
      .list(true);
}

}  // namespace batten::detail::interpolate
