// The CPU inserts one point after another.
#include <cstdint>

#include <batten/interpolate/detail/insert_2d.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>

#include "src/interpolate/growth.hpp"

namespace batten::detail {
namespace {

template <int D>
int find_cavity(const GrowingMesh<D>& mesh, int point) {
  const int start = mesh.find_cavity(point);
  if (start == kNone) report_stray_walk();
  return start;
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
    const auto inserter = [&] {
      return TetrahedronInserter<Solo>(growth.mesh(), growth.tickets(), point, ticket);
    };
    ++ticket;
    Cavity cavity = scratch.cut(capacity)[0];
    if (inserter().claim(find_cavity(growth.mesh(), point), cavity) == Outcome::overflowed) {
      capacity *= 2;
      scratch = {executor, 1, capacity};
      continue;
    }
    const int spare = used;
    used += cavity.growth();
    growth.reserve(executor, used);
    inserter().fill(cavity, spare);
    ++i;
  }
  return used;
}

}  // namespace batten::detail
