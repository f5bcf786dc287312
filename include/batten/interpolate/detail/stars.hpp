// A 2-D Delaunay mesh with no insertion. Each point finds its star, the triangles round it, from
// the tree alone. The tests are exact and the mesh is unique, so the stars agree with each other.
#pragma once

#include <batten/interpolate/detail/star_search.hpp>

namespace batten::detail::interpolate {

/// For each point, a linked list of the edges that leave it counter-clockwise round a triangle. An
/// edge is named by its link.
struct EdgeLists {
  int* firsts;  ///< One for each point, and kNone at first.
  int* nexts;   ///< One for each link.
};

/// The triangles that have been found so far, without their links.
struct Stars {
  Cell<2>* cells;
  EdgeLists edges;
  int* postponed;  ///< The points whose stars need a search of the tree.
  StarTally* tally;

  /// A triangle is in three stars, and is added by that of its least vertex. The hub comes first.
  BATTEN_INLINE void add_if_owned(const std::array<int, 3>& vertices) const {
    if (vertices[0] > vertices[1] || vertices[0] > vertices[2]) return;
    const int cell = atomic_add(&tally->cells, 1);
    cells[cell] = {vertices, 0, {}};
    BATTEN_UNROLL
    for (int slot = 0; slot < 3; ++slot) {
      const int link = link_to(cell, slot);
      edges.nexts[link] = atomic_exchange(&edges.firsts[vertices[next_slot(slot)]], link);
    }
  }

  BATTEN_INLINE void postpone(int hub) const { postponed[atomic_add(&tally->postponed, 1)] = hub; }
};

/// Finds the star of each postponed point. Of every `spacing` calls, the first takes one: a warp's
/// threads wait for each other at every turn of a search, so few should share it.
struct SearchStars {
  PointTree tree;
  Budget::Limits limits;
  Stars stars;
  int spacing;

  /// Turns left from the nearest neighbour, and then right if that has met the hull.
  BATTEN_INLINE void operator()(Index i) const {
    if (i % spacing != 0) return;
    const HubView view(tree, stars.postponed[i / spacing]);
    Budget budget(limits, stars.tally);
    const int first = nearest_neighbor(view, budget);
    bool turns_left = true;
    for (int end = first; !budget.is_spent();) {
      ApexSearcher searcher(view, budget, end, turns_left);
      view.search_outwards(searcher);
      const int apex = searcher.result();
      if (budget.is_spent() || (apex == kNone && !turns_left)) return;
      if (apex != kNone)
        stars.add_if_owned({view.hub(), turns_left ? end : apex, turns_left ? apex : end});
      if (apex == first) return;
      turns_left = turns_left && apex != kNone;
      end = apex == kNone ? first : apex;
    }
  }

 private:
  /// Gives up where a Disc could overflow or underflow.
  BATTEN_INLINE static int nearest_neighbor(const HubView& view, Budget& budget) {
    NeighborSearcher searcher(view, budget);
    view.search_outwards(searcher);
    const auto [low, high] = view.box(1);
    if (!Disc::are_in_range(searcher.squared_reach(), dot(high - low, high - low)))
      budget.give_up();
    return searcher.result();
  }
};

/// Links each edge with the one that runs the other way, or else with the place after the last
/// triangle. A call takes a place, and the last call clears that one.
struct LinkStars {
  Cell<2>* cells;
  int cell_count;
  EdgeLists edges;

  BATTEN_INLINE void operator()(Index i) const {
    if (i == cell_count) {
      cells[i] = no_cell<2>();
      return;
    }
    const std::array<int, 3> vertices = cells[i].vertices;
    BATTEN_UNROLL
    for (int slot = 0; slot < 3; ++slot)
      cells[i].links[slot] = edge_between(vertices[previous_slot(slot)], vertices[next_slot(slot)]);
  }

 private:
  [[nodiscard]] BATTEN_INLINE int edge_between(int from, int to) const {
    for (int link = edges.firsts[from]; link != kNone; link = edges.nexts[link]) {
      if (cells[cell_of(link)].vertices[previous_slot(slot_of(link))] == to) return link;
    }
    return link_to(cell_count, 0);
  }
};

}  // namespace batten::detail::interpolate
