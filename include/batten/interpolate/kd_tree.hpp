// Searches for neighbours, as in scipy.spatial.KDTree.
#pragma once

#include <limits>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/interpolate/number_or_array.hpp>

namespace batten {

struct KDTreeOptions {
  /// The period along each axis, or 0 where there is none. One number serves every axis. Points
  /// must lie from 0 to below their period, and queries wrap round.
  PerAxis<double> box_size{};
};

struct NeighborOptions {
  /// The Minkowski norm, from 1 to infinity.
  double p = 2;

  /// A neighbour must be strictly nearer than this.
  double distance_upper_bound = std::numeric_limits<double>::infinity();
};

/// Each query's neighbours along the last axis: the nearest first, and of equals the lowest index.
/// A missing one has an infinite distance, and the number of points as its index.
struct Neighbors {
  Array<double> distances;
  Array<Index> indices;
};

/// In row-major order, query i has indices[offsets[i]] up to indices[offsets[i + 1]], which ascend.
struct NeighborLists {
  Array<Index> offsets;
  Array<Index> indices;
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

/// Points in 1-D to 8-D, of shape (n, dimensions), with any repeats. Queries have the shape (...,
/// dimensions), and must be finite. It owns what it keeps, which its copies share, and its calls
/// are thread-safe. On a GPU, each waits for the check of its queries.
class KDTree {
 public:
  template <ArrayLike Points>
  KDTree(const Executor& executor, const Points& points, const KDTreeOptions& options = {})
      : executor_(executor),
        tree_(detail::interpolate::build_tree(executor, detail::as_input(points), options)) {}

  /// Writes the arrays of a Neighbors, whose last axis says how many are wanted.
  template <ArrayLike Queries, ArrayLike Distances, ArrayLike Indices>
  void query(const Queries& queries, Distances&& distances, Indices&& indices,
             const NeighborOptions& options = {}) const {
    detail::interpolate::query_nearest(executor_, *tree_, detail::as_input(queries),
                                       detail::as_output(distances), detail::as_output(indices),
                                       options);
  }

  template <ArrayLike Queries>
  [[nodiscard]] Neighbors query(const Queries& queries, Index k = 1,
                                const NeighborOptions& options = {}) const {
    const Shape shape = detail::interpolate::neighbors_shape(
        *tree_, batten::view(queries).shape(), detail::interpolate::checked_neighbor_count(k));
    Neighbors found{{executor_, shape}, {executor_, shape}};
    query(queries, found.distances, found.indices, options);
    return found;
  }

  /// The points that are no farther from each query than its radius, in the norm `p`. There must be
  /// fewer than 2^31 in all.
  template <ArrayLike Queries>
  [[nodiscard]] NeighborLists query_radius(const Queries& queries, const NumberOrArray& radius,
                                           double p = 2) const {
    return detail::interpolate::list_within(executor_, *tree_, detail::as_input(queries), radius,
                                            p);
  }

  /// How many such points each query has.
  template <ArrayLike Queries>
  [[nodiscard]] Array<Index> count_within(const Queries& queries, const NumberOrArray& radius,
                                          double p = 2) const {
    Array<Index> counts(
        executor_, detail::interpolate::neighbors_shape(*tree_, batten::view(queries).shape(), 0));
    detail::interpolate::count_within(executor_, *tree_, detail::as_input(queries), radius, p,
                                      detail::as_output(counts));
    return counts;
  }

  /// A row (i, j), with i < j, for each two points that are within the radius. The rows are sorted.
  [[nodiscard]] Array<Index> query_pairs(double radius, double p = 2) const {
    return detail::interpolate::list_pairs(executor_, *tree_, radius, p);
  }

 private:
  Executor executor_;
  std::shared_ptr<const detail::interpolate::SearchTree> tree_;
};

}  // namespace batten
