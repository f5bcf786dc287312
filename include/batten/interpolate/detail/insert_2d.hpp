// Inserting a point in 2-D. A cavity's triangles form a tree, so one thread can go round a cavity
// of any size with no stack and no scratch.
#pragma once

#include <cstdint>

#include <batten/interpolate/detail/growing_mesh.hpp>
#include <batten/interpolate/detail/round.hpp>

namespace batten::detail::interpolate {

/// Replaces the cavity that holds the cell `start` with a fan of triangles round `point`.
/// in_cavity(cell) is asked only of cells that are still whole.
///
/// The fan grows counter-clockwise. A triangle whose outer edge has more of the cavity beyond it is
/// split at the vertex there, and its second half waits in the cell that this frees.
template <class InCavity>
BATTEN_INLINE void fill_cavity(const GrowingMesh<2>& mesh, int point, int start,
                               InCavity in_cavity) {
  Cell<2>* const cells = mesh.cells;
  // A fan's triangle is (point, a, b). Its links lead out, to the next, and to the previous.
  const auto write = [&](int place, int a, int b, int outer, int next, int previous) {
    cells[place] = {{point, a, b}, 0, {outer, link_to(next, 2), link_to(previous, 1)}};
  };
  const Cell<2> old = cells[start];
  const int last = 2 * point + 1;
  write(start, old.vertices[1], old.vertices[2], old.links[0], last - 1, last);
  write(last - 1, old.vertices[2], old.vertices[0], old.links[1], last, start);
  write(last, old.vertices[0], old.vertices[1], old.links[2], start, last - 1);

  int cell = start;
  int previous = last;
  Cell<2> own = cells[start];
  while (true) {
    const int outer = own.links[0];
    if (const int beyond = cell_of(outer); in_cavity(beyond)) {
      const int slot = slot_of(outer);
      const int apex = cells[beyond].vertices[slot];
      own.links[0] = cells[beyond].links[next_slot(slot)];
      write(beyond, apex, own.vertices[2], cells[beyond].links[previous_slot(slot)],
            cell_of(own.links[1]), cell);
      own.vertices[2] = apex;
      own.links[1] = link_to(beyond, 2);
      continue;
    }
    const int next = cell_of(own.links[1]);
    write(cell, own.vertices[1], own.vertices[2], outer, next, previous);
    mesh.link_back(outer, link_to(cell, 0));
    mesh.set_home(own.vertices[1], cell);
    if (next == start) break;
    previous = cell;
    cell = next;
    own = cells[cell];
  }
  cells[start].links[2] = link_to(cell, 1);
  mesh.set_home(point, start);
}

enum class Side : std::uint8_t { inside, outside, taken };

/// Goes round a cavity, and calls side(cell) beyond each edge of each of its triangles. Returns
/// false as soon as a cell is taken.
template <class SideOf>
BATTEN_INLINE bool tour_cavity(const Cell<2>* cells, int start, SideOf side) {
  int edge = link_to(start, 0);
  do {
    const int beyond = cells[cell_of(edge)].links[slot_of(edge)];
    const Side found = side(cell_of(beyond));
    if (found == Side::taken) return false;
    if (found == Side::inside) edge = beyond;
    edge = link_to(cell_of(edge), next_slot(slot_of(edge)));
  } while (edge != link_to(start, 0));
  return true;
}

struct ClearTickets {
  Cell<2>* cells;

  BATTEN_INLINE void operator()(Index i) const { cells[i].ticket = 0; }
};

// The three steps of a round, each with a call for each candidate.

struct ClaimTriangles {
  GrowingMesh<2> mesh;
  Round round;

  BATTEN_INLINE void operator()(Index i) const {
    const int point = round.queue[i];
    const int start = mesh.find_cavity(point);
    if (start == kNone) atomic_add(&round.tally->strays, 1);
    const bool alive = start != kNone && claim(start, point, round.ticket(static_cast<int>(i)));
    round.attempts[i] = {point, alive ? start : kNone};
  }

 private:
  [[nodiscard]] BATTEN_INLINE bool claim(int start, int point, std::uint32_t ticket) const {
    if (atomic_max(&mesh.cells[start].ticket, ticket) > ticket) return false;
    const Point<2> q = mesh.points[point];
    return tour_cavity(mesh.cells, start, [&](int cell) {
      const std::uint32_t found = atomic_load(&mesh.cells[cell].ticket);
      if (found >= ticket) return found == ticket ? Side::inside : Side::taken;
      if (!mesh.conflicts(cell, q)) return Side::outside;
      atomic_max(&mesh.cells[cell].ticket, ticket);
      return Side::inside;
    });
  }
};

struct CheckClaims {
  GrowingMesh<2> mesh;
  Round round;

  BATTEN_INLINE void operator()(Index i) const {
    const Attempt attempt = round.attempts[i];
    const std::uint32_t ticket = round.ticket(static_cast<int>(i));
    const auto side = [&](int cell) {
      const std::uint32_t found = mesh.cells[cell].ticket;
      if (found == ticket) return Side::inside;
      return found > ticket ? Side::taken : Side::outside;
    };
    if (attempt.cell != kNone && side(attempt.cell) == Side::inside &&
        tour_cavity(mesh.cells, attempt.cell, side)) {
      return;
    }
    round.attempts[i].cell = kNone;
    round.retry(attempt.point);
  }
};

struct FillTriangles {
  GrowingMesh<2> mesh;
  Round round;

  BATTEN_INLINE void operator()(Index i) const {
    const Attempt attempt = round.attempts[i];
    if (attempt.cell == kNone) return;
    const std::uint32_t ticket = round.ticket(static_cast<int>(i));
    fill_cavity(mesh, attempt.point, attempt.cell,
                [&](int cell) { return mesh.cells[cell].ticket == ticket; });
  }
};

}  // namespace batten::detail::interpolate
