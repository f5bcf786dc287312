// The CPU's tree and mesh, which several threads build at once.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "src/interpolate/cpu_inserters.hpp"
#include "src/interpolate/point_set.hpp"
#include "src/interpolate/vertex_locks.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

using namespace detail::interpolate;

void expect_same_on_any_threads(const Grid& points) {
  const Delaunay serial(cpu(1), points);
  for (const int threads : {2, 13}) {
    const Delaunay mesh(cpu(threads), points);
    EXPECT_TRUE(values_of(mesh.simplices()) == values_of(serial.simplices())) << threads;
    EXPECT_TRUE(values_of(mesh.neighbors()) == values_of(serial.neighbors())) << threads;
  }
}

TEST(MeshThreads, EveryLayout) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : kEveryLayout) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout);
      expect_same_on_any_threads(make_points(layout, dimensions, dimensions == 2 ? 15'000 : 3500));
    }
  }
}

/// The centre's cavity is too large for a thread's share of the scratch, and every later cavity has
/// the centre as a vertex.
TEST(MeshThreads, SphereAndItsCentre) {
  for (const int dimensions : {2, 3}) {
    Grid points = random_grid({dimensions == 2 ? 5000 : 2500, dimensions}, 5, -1, 1);
    for (auto point = points.values.begin(); point != points.values.end(); point += dimensions) {
      const double length = std::hypot(point[0], point[1], dimensions == 3 ? point[2] : 0);
      for (int axis = 0; axis < dimensions; ++axis) point[axis] /= length;
    }
    std::fill_n(points.values.begin(), dimensions, 0);
    expect_same_on_any_threads(points);
  }
}

TEST(MeshThreads, CellsOutgrowTheirArray) {
  std::vector<double> points;
  for (int i = 0; i < 1100; ++i) points.insert(points.end(), {1.0 * i, 0, 0});
  for (int i = 0; i < 40; ++i) points.insert(points.end(), {0.5, 1.0 * i, 1});
  expect_same_on_any_threads(rows_of(3, points));
  EXPECT_EQ(Delaunay(cpu(4), rows_of(3, points)).simplex_count(), 1099 * 39);
}

struct RefusingLocks {
  Random random{1};
  double chance;

  template <class VertexOrCell>
  bool take(const VertexOrCell& /*wanted*/) {
    return !random.chance(chance);
  }
};

/// The sorted cells of a mesh whose locks are refused with that chance, and how many attempts
/// failed.
template <int D>
std::pair<std::vector<std::array<int, D + 1>>, int> grow_with_refusals(double chance) {
  const Executor executor = cpu(1);
  const Grid points = make_points(Layout::uniform, D, 300);
  const PointSet set(executor, detail::as_input(points.view()), false);
  Growth<D> growth(executor, set.tree(), 0);
  CpuInserter<D> inserter(executor, growth, 1);
  RefusingLocks locks{.chance = chance};
  int failures = 0;
  for (int i = Growth<D>::kInsertedAtFirst; i < growth.point_count(); ++i) {
    for (; !inserter.try_insert(0, growth.order()[i], locks); ++failures) inserter.make_room();
  }
  std::vector<std::array<int, D + 1>> cells;
  for (const Cell<D>& cell : std::span(growth.mesh().cells, inserter.used())) {
    if (cell.vertices[0] != kNone) std::ranges::sort(cells.emplace_back(cell.vertices));
  }
  std::ranges::sort(cells);
  return {cells, failures};
}

template <int D>
void expect_refusals_leave_no_trace() {
  const auto [cells, failures] = grow_with_refusals<D>(D == 2 ? 0.1 : 0.03);
  EXPECT_GT(failures, 200);
  EXPECT_EQ(cells, grow_with_refusals<D>(0).first);
}

TEST(MeshThreads, ARefusedLockLeavesNoTrace) {
  expect_refusals_leave_no_trace<2>();
  expect_refusals_leave_no_trace<3>();
}

struct OneLockRefused {
  int refused;

  [[nodiscard]] bool take(int vertex) const { return vertex != refused; }
  template <int D>
  [[nodiscard]] static bool take(const Cell<D>& /*cell*/) {
    return true;
  }
};

/// A point that gave its turn to one of the first simplex comes late, when other threads are
/// looking for its home to start their walks from.
TEST(MeshThreads, AnInsertionLocksItsOwnPoint) {
  const Executor executor = cpu(1);
  const Grid points = make_points(Layout::uniform, 3, 10);
  const PointSet set(executor, detail::as_input(points.view()), false);
  Growth<3> growth(executor, set.tree(), 0);
  CpuInserter<3> inserter(executor, growth, 1);
  const int point = growth.order()[Growth<3>::kInsertedAtFirst];
  OneLockRefused locks{point};
  EXPECT_FALSE(inserter.try_insert(0, point, locks));
  EXPECT_EQ(growth.mesh().homes[point], kNone);
  locks.refused = kNone;
  EXPECT_TRUE(inserter.try_insert(0, point, locks));
}

TEST(MeshThreads, ALockHasOneOwnerAtATime) {
  std::vector<int> table(VertexLocks::table_size(1000));
  VertexLocks first(table.data(), 1, 2);
  VertexLocks second(table.data(), 2, 2);
  EXPECT_TRUE(first.take(999) && first.take(999) && first.take(kAtInfinity));
  EXPECT_TRUE(second.take(kAtInfinity) && second.take(0));
  EXPECT_FALSE(second.take(Cell<2>{{0, 999, kAtInfinity}, 0, {}}));
  first.release_all();
  EXPECT_TRUE(second.take(999));
  EXPECT_FALSE(first.take(0));
}

class PointTrees : public ScatteredTest {
 protected:
  /// The caller's indices, in the order of the leaves.
  static std::vector<int> leaf_order(const Executor& executor, const Grid& points) {
    const PointSet set(executor, detail::as_input(points.view()), false);
    std::vector<int> order(set.tree().count);
    detail::copy_bytes(executor, set.tree().indices, order.data(), order.size() * sizeof(int));
    executor.synchronize();
    return order;
  }
};

/// The two back ends partition in different ways. Whole numbers put many points level with a
/// median.
TEST_P(PointTrees, AreTheSameOnEveryBackend) {
  for (const auto& [dimensions, count] : {std::array{1, 9000}, {2, 8193}, {3, 21'000}, {8, 5000}}) {
    for (const bool ties : {false, true}) {
      Grid points = random_grid({count, dimensions}, count, -1, 1);
      const double side = std::pow(count, 1.0 / dimensions);
      for (double& x : points.values) x = ties ? std::trunc(side * x) : x;
      EXPECT_TRUE(leaf_order(executor(), points) == leaf_order(cpu(1), points)) << dimensions;
    }
  }
}

BATTEN_ON_EVERY_BACKEND(PointTrees);

}  // namespace
}  // namespace batten::testing
