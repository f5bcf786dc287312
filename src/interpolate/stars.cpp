#include "src/interpolate/stars.hpp"

#include <utility>

#include <batten/interpolate/detail/stars.hpp>

#include "kernels/interpolate/launchers.hpp"
#include "src/core/algorithms.hpp"

namespace batten::detail::interpolate {

std::optional<UnsortedCells<2>> join_stars(const Executor& executor, const PointTree& tree) {
  if (tree.count < 3) return std::nullopt;
  Buffer<Cell<2>> cells(executor, Index{2} * tree.count);
  const Buffer<int> firsts = filled(executor, tree.count, kNone);
  const Buffer<int> nexts(executor, 4 * cells.size());
  const Buffer<int> postponed(executor, tree.count);
  const auto tally = Buffer<StarTally>::holding(executor, {});
  const Stars stars{cells.data(), {firsts.data(), nexts.data()}, postponed.data(), tally.data()};
  gpu::add_near_stars(executor, tree, stars);
  if (!gpu::search_stars(executor, tree, stars, fetch(executor, tally.data()))) return std::nullopt;
  const StarTally found = fetch(executor, tally.data());
  if (found.has_failed != 0 || found.cells == 0) return std::nullopt;
  for_each(executor, found.cells + 1, LinkStars{cells.data(), found.cells, stars.edges});
  return UnsortedCells<2>{std::move(cells), found.cells + 1};
}

}  // namespace batten::detail::interpolate
