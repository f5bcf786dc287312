// The mesh, proved by the reference's exact checker.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include <batten/reference/griddata.hpp>

#include "src/interpolate/growth.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

class DelaunayMesh : public ScatteredTest {
 protected:
  /// Also checks that one CPU thread gives the same arrays.
  void expect_proved(const Grid& points) const {
    const Delaunay mesh(executor(), points);
    EXPECT_EQ(reference::check_delaunay(points, reference_mesh(mesh)), "");
    const Delaunay serial(cpu(1), points);
    EXPECT_EQ(values_of(mesh.simplices()), values_of(serial.simplices()));
    EXPECT_EQ(values_of(mesh.neighbors()), values_of(serial.neighbors()));
    EXPECT_EQ(values_of(mesh.convex_hull()), values_of(serial.convex_hull()));
    EXPECT_EQ(values_of(mesh.duplicates()), values_of(serial.duplicates()));
  }
};

/// The rows of a table, each sorted, with index i renamed to names[i].
std::set<std::vector<int>> row_set(const std::vector<int>& table, int width,
                                   const std::vector<int>& names = {}) {
  std::set<std::vector<int>> rows;
  for (auto first = table.begin(); first != table.end(); first += width) {
    std::vector<int> row(first, first + width);
    for (int& index : row) index = names.empty() ? index : names[index];
    std::ranges::sort(row);
    rows.insert(row);
  }
  return rows;
}

TEST_P(DelaunayMesh, EveryLayout) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : kEveryLayout) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout);
      expect_proved(make_points(layout, dimensions, point_count(dimensions)));
    }
  }
}

/// The outlier makes a GPU give up on stars, and insert the points in rounds.
TEST_P(DelaunayMesh, EveryPlaneLayoutWithADistantOutlier) {
  for (const Layout layout : kEveryLayout) {
    SCOPED_TRACE(layout);
    std::vector<double> values = make_points(layout, 2, point_count(2)).values;
    values.insert(values.end(), {1e50, -1e49});
    expect_proved(rows_of(2, values));
  }
}

TEST_P(DelaunayMesh, EverySmallCount) {
  for (const int dimensions : {2, 3}) {
    for (int count = dimensions + 1; count <= 18; ++count) {
      const Grid points = make_points(Layout::uniform, dimensions, count, count);
      expect_proved(points);
      EXPECT_EQ(row_set(values_of(Delaunay(executor(), points).simplices()), dimensions + 1),
                row_set(reference::delaunay(points).simplices, dimensions + 1));
    }
  }
}

TEST_P(DelaunayMesh, AnyScale) {
  for (const int dimensions : {2, 3}) {
    for (const double scale : {1e-310, 1e-100, 1e100, 1.2e308}) {
      for (const Layout layout : {Layout::uniform, Layout::lattice}) {
        SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout << " x " << scale);
        expect_proved(
            scaled(make_points(layout, dimensions, point_count(dimensions) / 8 + 20), scale));
      }
    }
  }
}

TEST_P(DelaunayMesh, MagnitudesFarApart) {
  for (const int dimensions : {2, 3}) {
    Random random(dimensions);
    Grid points = random_grid({14, dimensions}, 1, -1, 1);
    for (double& x : points.values) x *= random.pick({1e-320, 1e-150, 0.0, 1.0, 1e150, 1.7e308});
    expect_proved(points);
  }
}

TEST_P(DelaunayMesh, SmallIntegersFullOfTiesAndRepeats) {
  for (int seed = 0; seed < sweep_length(12); ++seed) {
    Grid points = random_grid({30, 2 + seed % 2}, seed, -2, 2);
    for (double& x : points.values) x = std::trunc(x);
    expect_proved(points);
  }
}

/// Points on an exact circle or sphere. Its centre then has every cell in its cavity.
TEST_P(DelaunayMesh, ExactSphereWithAndWithoutItsCentre) {
  for (const auto& [dimensions, square] : {std::array{2, 5525}, std::array{3, 41}}) {
    std::vector<double> points;
    const int reach = static_cast<int>(std::sqrt(square));
    for (int x = -reach; x <= reach; ++x) {
      for (int y = -reach; y <= reach; ++y) {
        for (int z = dimensions == 3 ? -reach : 0; z <= (dimensions == 3 ? reach : 0); ++z) {
          const std::array point{1.0 * x, 1.0 * y, 1.0 * z};
          if (x * x + y * y + z * z == square)
            points.insert(points.end(), point.begin(), point.begin() + dimensions);
        }
      }
    }
    expect_proved(rows_of(dimensions, points));
    points.resize(points.size() + dimensions);
    expect_proved(rows_of(dimensions, points));
  }
}

TEST_P(DelaunayMesh, AllButOnePointInLineOrInPlane) {
  for (const int dimensions : {2, 3}) {
    Grid points = random_grid({50, dimensions}, 3);
    for (Index i = 0; i < 50; ++i) points.values[i * dimensions] = i == 31 ? 1 : 0;
    expect_proved(points);
  }
}

Grid skew_lines(int each) {
  std::vector<double> points;
  for (int i = 0; i < each; ++i) points.insert(points.end(), {1.0 * i, 0, 0, 0.5, 1.0 * i, 1});
  return rows_of(3, points);
}

/// The cells outgrow their array, and the cavities their scratch.
TEST_P(DelaunayMesh, QuadraticMesh) {
  const int each = is_emulated() ? 70 : 150;
  expect_proved(skew_lines(each));
  EXPECT_EQ(Delaunay(executor(), skew_lines(each)).simplex_count(), (each - 1) * (each - 1));
}

/// After one huge cavity, its scratch serves many small ones, which have more faces in all.
TEST(CavityScratch, HoldsAsManySmallCavitiesAsItClaims) {
  const detail::interpolate::CavityStorage scratch(cpu(1), 1, 1 << 14);
  const detail::interpolate::Cavities cavities = scratch.cut(64);
  const detail::interpolate::Cavity end = cavities[scratch.room_for(64)];
  std::fill(cavities.faces, end.faces,
            detail::interpolate::CavityFace{1, 2});  // AddressSanitizer checks these.
  std::fill(cavities.replacements, end.replacements, detail::interpolate::Cell<3>{});
  EXPECT_EQ(end.faces - cavities.faces, 256 * 130);
}

TEST_P(DelaunayMesh, TiesDoNotDependOnTheOrderOfThePoints) {
  for (const int dimensions : {2, 3}) {
    const Grid points = make_points(Layout::lattice, dimensions, 64);
    std::vector<int> from(points.shape[0]);
    Grid shuffled{points.shape, {}};
    for (int i = 0; i < points.shape[0]; ++i) {
      from[i] = (37 * i + 5) % 64;
      for (int axis = 0; axis < dimensions; ++axis)
        shuffled.values.push_back(points.view()(from[i], axis));
    }
    const Delaunay mesh(executor(), points);
    EXPECT_EQ(mesh.simplex_count(), dimensions == 2 ? 2 * 7 * 7 : 6 * 3 * 3 * 3);
    EXPECT_EQ(row_set(values_of(Delaunay(executor(), shuffled).simplices()), dimensions + 1, from),
              row_set(values_of(mesh.simplices()), dimensions + 1));
  }
}

TEST_P(DelaunayMesh, HullIsTheFacesWithNoNeighbour) {
  for (const int dimensions : {2, 3}) {
    const Delaunay mesh(executor(), make_points(Layout::uniform, dimensions, 40));
    const reference::Mesh tables = reference_mesh(mesh);
    std::vector<int> faces;
    for (int i = 0; i < std::ssize(tables.neighbors); ++i) {
      for (int k = 0; k <= dimensions && tables.neighbors[i] < 0; ++k) {
        const int slot = i % (dimensions + 1);
        if (k != slot) faces.push_back(tables.simplices[i - slot + k]);
      }
    }
    EXPECT_EQ(mesh.convex_hull().size(), std::ssize(faces));
    EXPECT_EQ(row_set(values_of(mesh.convex_hull()), dimensions), row_set(faces, dimensions));
  }
}

TEST_P(DelaunayMesh, ReportsRepeatedPointsAndKeepsNearOnes) {
  const double near = std::nextafter(2.0, 3.0);
  const Delaunay mesh(executor(), rows_of(2, {2, 0, 0, 0, 0, 2, -0.0, 0, 2, 0, near, 0, 0, 0}));
  const std::vector<int> simplices = values_of(mesh.simplices());
  EXPECT_EQ(std::set(simplices.begin(), simplices.end()), (std::set{0, 1, 2, 5}));
  const std::vector<int> rows = values_of(mesh.duplicates());
  ASSERT_EQ(rows.size(), 9);
  EXPECT_EQ((std::array{rows[0], rows[2], rows[3], rows[5], rows[6], rows[8]}),
            (std::array{3, 1, 4, 0, 6, 1}));
  for (int row = 0; row < 9; row += 3) {
    const auto cell = simplices.begin() + Index{3} * rows[row + 1];
    EXPECT_EQ(std::count(cell, cell + 3, rows[row + 2]), 1);
  }
}

/// A layout's points, and then the first two again.
Grid with_repeats(Layout layout, int dimensions, Index count) {
  std::vector<double> all = make_points(layout, dimensions, count).values;
  const std::vector<double> repeats(all.begin(), all.begin() + Index{2} * dimensions);
  all.insert(all.end(), repeats.begin(), repeats.end());
  return rows_of(dimensions, std::move(all));
}

TEST_P(DelaunayMesh, VertexNeighborsAreTheEdgesOfTheSimplices) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : kEveryLayout) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout);
      const Delaunay mesh(executor(),
                          with_repeats(layout, dimensions, point_count(dimensions) / 3));
      std::vector<std::set<int>> around(mesh.point_count());
      for (const std::vector<int>& row : row_set(values_of(mesh.simplices()), dimensions + 1)) {
        for (const int vertex : row) around[vertex].insert(row.begin(), row.end());
      }
      std::vector<int> starts{0};
      std::vector<int> indices;
      for (int vertex = 0; vertex < mesh.point_count(); ++vertex) {
        around[vertex].erase(vertex);
        indices.insert(indices.end(), around[vertex].begin(), around[vertex].end());
        starts.push_back(static_cast<int>(indices.size()));
      }
      const VertexNeighbors got = mesh.vertex_neighbor_vertices();
      EXPECT_EQ(values_of(got.starts), starts);
      EXPECT_EQ(values_of(got.indices), indices);
    }
  }
}

TEST_P(DelaunayMesh, VertexToSimplexIsTheFirstThatHasThePoint) {
  for (const int dimensions : {2, 3}) {
    const Delaunay mesh(executor(), with_repeats(Layout::uniform, dimensions, 40));
    const std::vector<int> simplices = values_of(mesh.simplices());
    std::vector<int> want(42);
    for (int point = 0; point < 42; ++point) {
      const Index entry = std::ranges::find(simplices, point % 40) - simplices.begin();
      want[point] = static_cast<int>(entry / (dimensions + 1));
    }
    EXPECT_EQ(values_of(mesh.vertex_to_simplex()), want);
  }
}

TEST_P(DelaunayMesh, TransformGivesEachVertexItsOwnWeight) {
  for (const int dimensions : {2, 3}) {
    for (const double scale : {1e-200, 1.0, 1e200}) {
      const Grid points = scaled(make_points(Layout::map_offset, dimensions, 40), scale);
      const Delaunay mesh(executor(), points);
      const std::vector<int> simplices = values_of(mesh.simplices());
      const Grid maps{mesh.transform().shape(), values_of(mesh.transform())};
      ASSERT_EQ(maps.shape, (Shape{mesh.simplex_count(), dimensions + 1, dimensions}));
      EXPECT_EQ(maps.values, values_of(Delaunay(cpu(1), points).transform()));
      for (Index entry = 0; entry < std::ssize(simplices); ++entry) {
        const Index cell = entry / (dimensions + 1);
        for (int row = 0; row < dimensions; ++row) {
          double weight = 0;
          for (int axis = 0; axis < dimensions; ++axis) {
            weight += maps.view()(cell, row, axis) *
                      (points.view()(simplices[entry], axis) - maps.view()(cell, dimensions, axis));
          }
          ASSERT_NEAR(weight, row == entry % (dimensions + 1) ? 1 : 0, 1e-11);
        }
      }
    }
  }
}

TEST_P(DelaunayMesh, TransformOfANearlyFlatSimplexIsNan) {
  const auto nans = [&](double height) {
    const Delaunay mesh(executor(), rows_of(2, {0, 0, 1, 0, 0.5, height}));
    return std::ranges::count_if(values_of(mesh.transform()),
                                 [](double x) { return std::isnan(x); });
  };
  EXPECT_EQ(nans(1e-11), 0);
  EXPECT_EQ(nans(1e-14), 6);
}

TEST_P(DelaunayMesh, BoundsAreThePointsOwnCoordinates) {
  const Delaunay flat(executor(), rows_of(2, {3e9, -0.1, 7e9, 0.3, 5e9, 1e-7}));
  EXPECT_EQ(values_of(flat.min_bound()), (std::vector{3e9, -0.1}));
  EXPECT_EQ(values_of(flat.max_bound()), (std::vector{7e9, 0.3}));
  const Delaunay solid(executor(), rows_of(3, {0, 0, 0, -1, 0, 0, 0, 2, 0, 0, 0, 1e-310}));
  EXPECT_EQ(values_of(solid.min_bound()), (std::vector<double>{-1, 0, 0}));
  EXPECT_EQ(values_of(solid.max_bound()), (std::vector<double>{0, 2, 1e-310}));
}

TEST_P(DelaunayMesh, EveryFailedAllocationIsACleanError) {
  const Grid points = skew_lines(12);
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const Executor counted = executor().with_memory(memory);
  EXPECT_EQ(Delaunay(counted, points).simplex_count(), 121);
  for (int request = memory->requests - 1; request >= 0; request -= 3) {
    memory->requests = 0;
    memory->failing_request = request;
    try {
      // A GPU's rounds differ from run to run, and so may ask for less.
      EXPECT_EQ(Delaunay(counted, points).simplex_count(), 121);
      EXPECT_LE(memory->requests, request);
    } catch (const OutOfMemory&) {
      EXPECT_EQ(memory->held, 0);
    }
  }
}

TEST_P(DelaunayMesh, LargeMeshesMatchTheCpuWithinTheirMemory) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : {Layout::uniform, Layout::lattice, Layout::clustered}) {
      const Grid points = make_points(layout, dimensions, dimensions == 2 ? 140'000 : 20'000);
      const auto memory = std::make_shared<CountingMemory>(executor().memory());
      const Delaunay mesh(executor().with_memory(memory), points);
      EXPECT_TRUE(values_of(mesh.simplices()) == values_of(Delaunay(cpu(1), points).simplices()));
      EXPECT_LE(memory->peak, points.shape[0] * (dimensions == 2 ? 400 : 1200)) << layout;
    }
  }
}

BATTEN_ON_EVERY_BACKEND(DelaunayMesh);

}  // namespace
}  // namespace batten::testing
