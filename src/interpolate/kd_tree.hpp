#pragma once

#include <optional>

#include <batten/interpolate/detail/neighbor_steps.hpp>
#include <batten/interpolate/kd_tree.hpp>

#include "src/interpolate/point_set.hpp"
#include "src/interpolate/query_batches.hpp"

namespace batten::detail::interpolate {

struct SearchTree {
  Shape shape;                     ///< Of the caller's points.
  std::optional<PointSet> points;  ///< Unless there are none.
  std::array<double, kMaxDimensions> periods{};
  bool is_periodic = false;
};

/// Waits, and throws InvalidArgument unless the tree can measure from every query, and no radius is
/// negative.
void check_reach(const Executor& executor, const SearchTree& tree, const QueryBatches& batches,
                 const PerLine& radii = {});

/// For fewer than 2^31 finite queries, and a tree that has points. It does not wait.
void find_neighbors(const Executor& executor, const SearchTree& tree, const double* queries,
                    Index count, Index k, const NeighborOptions& options,
                    const NeighborRow& results);

}  // namespace batten::detail::interpolate
