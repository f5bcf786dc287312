// The CPU's way to split a tree's nodes. It gives the same tree as a GPU's, which splits each level
// with marks and a sum. But threads that marked points would keep writing to each other's cache
// lines, so here a point is compared with the median, and small subtrees are finished in cache.
#pragma once

#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

/// Writes the splits of a tree with that many leaves, and leaves the lists in the leaves' order.
/// `spare` is as long as all the lists together.
void split_on_threads(int threads, const AxisLists& lists, int* spare, Split* splits, int leaves);

}  // namespace batten::detail::interpolate
