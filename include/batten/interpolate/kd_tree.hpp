// Searches for neighbours, as in scipy.spatial.KDTree.
#pragma once

#include <limits>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/number_or_array.hpp>

namespace batten {

/// The options of a KDTree.
struct KDTreeOptions {
  /// The period along each axis, or 0 where there is none. One number serves every axis. Points
  /// must lie from 0 to below their period, and queries wrap round.
  PerAxis<double> box_size{};
};

/// The options of KDTree::query.
struct NeighborOptions {
  /// The Minkowski norm, from 1 to infinity.
  double p = 2;

  /// A neighbour must be strictly nearer than this.
  double distance_upper_bound = std::numeric_limits<double>::infinity();
};

/// The options of a KDTree's searches within a radius.
struct RadiusOptions {
  /// The Minkowski norm, from 1 to infinity.
  double p = 2;
};

/// Each query's neighbours along the last axis: the nearest first, and of equals the lowest index.
/// A missing one has an infinite distance, and the number of points as its index.
struct Neighbors {
  Array<double> distances;  ///< From the query to each neighbour.
  Array<Index> indices;     ///< Each neighbour's row among the points.
};

/// In row-major order, query i has indices[offsets[i]] up to indices[offsets[i + 1]], which ascend.
struct NeighborLists {
  Array<Index> offsets;  ///< Where each query's list starts, and where the last one ends.
  Array<Index> indices;  ///< The lists, one after another.
};

namespace detail::interpolate {

struct SearchTree;

[[nodiscard]] std::shared_ptr<const SearchTree> build_tree(const Executor& executor,
                                                           const AnyView& points,
                                                           const KDTreeOptions& options);

/// The shape of the queries without their coordinates, and then `k` if that is not 0.
[[nodiscard]] Shape neighbors_shape(const SearchTree& tree, const Shape& queries, Index k);

void query_nearest(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                   const AnyView& distances, const AnyView& indices,
                   const NeighborOptions& options);

void count_within(const Executor& executor, const SearchTree& tree, const AnyView& queries,
                  const NumberOrArray& radius, double p, const AnyView& output);

[[nodiscard]] NeighborLists list_within(const Executor& executor, const SearchTree& tree,
                                        const AnyView& queries, const NumberOrArray& radius,
                                        double p);

[[nodiscard]] Array<Index> list_pairs(const Executor& executor, const SearchTree& tree,
                                      double radius, double p);

/// Throws InvalidArgument unless k is at least 1.
Index checked_neighbor_count(Index k);

}  // namespace detail::interpolate

/// A tree for finding neighbours among points in 1-D to 8-D, of shape (n, dimensions), with any
/// repeats. Queries have the shape (..., dimensions), and must be finite. It owns what it keeps,
/// which its copies share, and its calls are thread-safe. On a GPU, each checks its queries and
/// waits.
class KDTree {
 public:
  /// Builds the tree, from a copy of the points.
  template <PointsLike Points = CoordinateArrays>
  KDTree(const Executor& executor, const Points& points, const KDTreeOptions& options = {})
      : executor_(executor),
        tree_(detail::interpolate::build_tree(
            executor, detail::as_input(detail::as_rows(executor, points)), options)) {}

  /// Finds each query's nearest points. The outputs are as in Neighbors, and their last axis says
  /// how many are wanted.
  template <PointsLike Queries = CoordinateArrays, ArrayLike Distances, ArrayLike Indices>
  void query(const Queries& queries, Distances&& distances, Indices&& indices,
             const NeighborOptions& options = {}) const {
    detail::interpolate::query_nearest(
        executor_, *tree_, detail::as_input(detail::as_rows(executor_, queries)),
        detail::as_output(distances), detail::as_output(indices), options);
  }

  /// Returns each query's `k` nearest points.
  template <PointsLike Queries = CoordinateArrays>
  [[nodiscard]] Neighbors query(const Queries& queries, Index k = 1,
                                const NeighborOptions& options = {}) const {
    const auto& places = detail::as_rows(executor_, queries);
    const Shape shape = detail::interpolate::neighbors_shape(
        *tree_, batten::view(places).shape(), detail::interpolate::checked_neighbor_count(k));
    Neighbors found{{executor_, shape}, {executor_, shape}};
    query(places, found.distances, found.indices, options);
    return found;
  }

  /// The points that are no farther from each query than its radius. There must be fewer than 2^31
  /// in all.
  template <PointsLike Queries = CoordinateArrays>
  [[nodiscard]] NeighborLists query_radius(const Queries& queries, const NumberOrArray& radius,
                                           const RadiusOptions& options = {}) const {
    return detail::interpolate::list_within(executor_, *tree_,
                                            detail::as_input(detail::as_rows(executor_, queries)),
                                            radius, options.p);
  }

  /// How many points query_radius would give for each query.
  template <PointsLike Queries = CoordinateArrays, ArrayLike Output>
  void count_within(const Queries& queries, const NumberOrArray& radius, Output&& output,
                    const RadiusOptions& options = {}) const {
    detail::interpolate::count_within(executor_, *tree_,
                                      detail::as_input(detail::as_rows(executor_, queries)), radius,
                                      options.p, detail::as_output(output));
  }

  template <PointsLike Queries = CoordinateArrays>
  [[nodiscard]] Array<Index> count_within(const Queries& queries, const NumberOrArray& radius,
                                          const RadiusOptions& options = {}) const {
    const auto& places = detail::as_rows(executor_, queries);
    Array<Index> counts(
        executor_, detail::interpolate::neighbors_shape(*tree_, batten::view(places).shape(), 0));
    count_within(places, radius, counts, options);
    return counts;
  }

  /// A row (i, j), with i < j, for each two points that are within the radius. The rows are sorted.
  [[nodiscard]] Array<Index> query_pairs(double radius, const RadiusOptions& options = {}) const {
    return detail::interpolate::list_pairs(executor_, *tree_, radius, options.p);
  }

 private:
  Executor executor_;
  std::shared_ptr<const detail::interpolate::SearchTree> tree_;
};

}  // namespace batten
