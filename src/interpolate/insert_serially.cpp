// The CPU inserts one point after another.
#include <cstdint>

#include <batten/interpolate/detail/insert_2d.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>

#include "src/interpolate/growth.hpp"

namespace batten::detail::interpolate {
namespace {

template <int D>
int find_cavity(const GrowingMesh<D>& mesh, int point) {
  const int start = mesh.find_cavity(point);
  if (start == kNone) report_stray_walk();
  return start;
}

/// Lists a point's cavity, and gives its cells the ticket. Returns false if it does not fit.
///
/// The cavity grows a layer at a time, and the lists without a branch: a CPU cannot predict the
/// tests, but can overlap them if nothing waits for their results.
bool list_cavity(const GrowingMesh<3>& mesh, std::uint32_t* tickets, int point,
                 std::uint32_t ticket, Cavity& cavity) {
  const Point<3> q = mesh.points[point];
  cavity.cells[0] = find_cavity(mesh, point);
  tickets[cavity.cells[0]] = ticket;
  int cells = 1;
  int faces = 0;
  for (int done = 0; done < cells;) {
    // Each of a layer's faces may add a cell.
    if (cells + 4 * (cells - done) > cavity.capacity) return false;
    int untested = faces;
    for (; done < cells; ++done) {
      for (int slot = 0; slot < 4; ++slot) {
        const int outer = mesh.cells[cavity.cells[done]].links[slot];
        cavity.faces[untested] = {link_to(cavity.cells[done], slot), outer};
        untested += static_cast<int>(tickets[cell_of(outer)] != ticket);
      }
    }
    for (int i = faces; i < untested; ++i) {
      const CavityFace face = cavity.faces[i];
      const int cell = cell_of(face.outer);
      const int inside = static_cast<int>(mesh.conflicts(cell, q));
      cavity.cells[cells] = cell;
      cells += inside & static_cast<int>(tickets[cell] != ticket);
      tickets[cell] = inside * ticket;
      cavity.faces[faces] = face;
      faces += 1 - inside;
    }
  }
  cavity.cell_count = cells;
  cavity.face_count = faces;
  return true;
}

}  // namespace

int insert_serially(const Executor& /*executor*/, Growth<2>& growth) {
  const GrowingMesh<2> mesh = growth.mesh();
  for (int i = Growth<2>::kInsertedAtFirst; i < growth.point_count(); ++i) {
    const int point = growth.order()[i];
    const Point<2> q = mesh.points[point];
    fill_cavity(mesh, point, find_cavity(mesh, point),
                [&](int cell) { return mesh.conflicts(cell, q); });
  }
  return mesh.capacity;
}

int insert_serially(const Executor& executor, Growth<3>& growth) {
  int capacity = CavityStorage::kLeastCapacity;
  CavityStorage scratch(executor, 1, capacity);
  int used = Growth<3>::kCellsAtFirst;
  std::uint32_t ticket = 0;
  for (int i = Growth<3>::kInsertedAtFirst; i < growth.point_count();) {
    const int point = growth.order()[i];
    Cavity cavity = scratch.cut(capacity)[0];
    if (!list_cavity(growth.mesh(), growth.tickets(), point, ++ticket, cavity)) {
      capacity *= 2;
      scratch = {executor, 1, capacity};
      continue;
    }
    const int spare = used;
    used += cavity.growth();
    growth.reserve(executor, used);
    TetrahedronInserter<Solo>(growth.mesh(), growth.tickets(), point, ticket).fill(cavity, spare);
    ++i;
  }
  return used;
}

}  // namespace batten::detail::interpolate
