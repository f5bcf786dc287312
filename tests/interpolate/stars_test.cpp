// The stars from which a GPU makes a 2-D mesh, and the bounds that the exact tests rest on.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <batten/interpolate/detail/finish_mesh.hpp>
#include <batten/interpolate/detail/stars.hpp>

#include "src/interpolate/growth.hpp"
#include "src/interpolate/point_set.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

using namespace detail::interpolate;
using Triangles = std::set<std::array<int, 3>>;

constexpr Budget::Limits kUnlimited{1 << 30, 1 << 30};

PointSet point_set(const Executor& executor, const Grid& points) {
  return {executor, detail::as_input(view(points.values, points.shape)), false};
}

/// The finite cells, each from its least vertex.
Triangles triangles_of(const Cell<2>* cells, int count) {
  Triangles triangles;
  for (const Cell<2>& cell : std::span(cells, count)) {
    std::array<int, 3> vertices = cell.vertices;
    std::ranges::rotate(vertices, std::ranges::min_element(vertices));
    if (is_finite(cell)) triangles.insert(vertices);
  }
  return triangles;
}

Triangles by_insertion(const Grid& points) {
  const PointSet set = point_set(cpu(1), points);
  Growth<2> growth(cpu(1), set.tree(), 0);
  const int used = insert_on_threads(cpu(1), growth);
  return triangles_of(growth.mesh().cells, used);
}

/// Runs the GPU's step on this thread.
std::optional<Triangles> by_stars(const Grid& points, const Budget::Limits& limits) {
  const PointSet set = point_set(cpu(1), points);
  const int count = set.tree().count;
  std::vector<Cell<2>> cells(2 * static_cast<std::size_t>(count));
  std::vector<int> firsts(count, kNone);
  std::vector<int> nexts(4 * cells.size());
  StarTally tally{};
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  const SearchStars step{
      set.tree(), limits, {cells.data(), {firsts.data(), nexts.data()}, all.data(), &tally}, 1};
  for (int i = 0; i < count; ++i) step(i);
  if (tally.has_failed != 0) return std::nullopt;
  return triangles_of(cells.data(), tally.cells);
}

TEST(Stars, GiveTheMeshOfEveryLayout) {
  for (const Layout layout : kEveryLayout) {
    const Grid points = make_points(layout, 2, layout == Layout::sphere ? 100 : 1500);
    EXPECT_EQ(by_stars(points, kUnlimited), by_insertion(points)) << layout;
  }
}

/// Rounded distances cannot tell which of such twins is nearer to a third point.
TEST(Stars, StartFromTheExactlyNearestOfPointsAnUlpApart) {
  Grid points = random_grid({200, 2}, 1, -1, 1);
  Random random(2);
  for (int twin = 0; twin < 600; ++twin) {
    for (int axis = 0; axis < 2; ++axis) {
      const double x = points.values[2 * (twin % 100) + axis];
      points.values.push_back(x + std::round(random.real(-2, 2)) * std::ldexp(x, -52));
    }
  }
  for (std::size_t hub = 100; hub < 200; ++hub) {
    points.values[2 * hub] *= 1e3;
    points.values[2 * hub + 1] *= 1e3;
  }
  points = rows_of(2, points.values);
  EXPECT_EQ(by_stars(points, kUnlimited), by_insertion(points));
}

TEST(Stars, CostLittleUnlessEverySearchMeetsEveryPoint) {
  constexpr int kCount = 2000;
  constexpr Budget::Limits kModest{24, kCount};
  for (const Layout layout : kEveryLayout) {
    EXPECT_EQ(by_stars(make_points(layout, 2, kCount), kModest).has_value(),
              layout != Layout::sphere)
        << layout;
  }
}

TEST(Stars, GiveUpWhereProductsCouldLeaveTheRangeOfDoubles) {
  for (const double extreme : {1e-60, 1e60}) {
    Grid points = random_grid({50, 2}, 3);
    points.values.insert(points.values.end(), {0, 0, extreme, -extreme});
    EXPECT_FALSE(by_stars(rows_of(2, points.values), kUnlimited).has_value()) << extreme;
  }
}

TEST(Disc, MayHoldWhatTheExactTestHoldsHoweverThinItsTriangle) {
  Random random(4);
  int held = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    // Four points of one arc, whose radius is up to 1e17 times its length.
    const double bend = std::pow(10, random.real(-17, 0));
    const double angle = random.real(0, 2 * std::numbers::pi);
    std::array<Point<2>, 4> arc;
    for (Point<2>& point : arc) {
      const double x = random.real(-1, 1);
      const double y = bend * x * x / (1 + std::sqrt(1 - bend * bend * x * x));
      point = {x * std::cos(angle) - y * std::sin(angle),
               x * std::sin(angle) + y * std::cos(angle)};
    }
    auto [hub, a, b, q] = arc;
    const int side = orientation(Face<2>{a, b}, hub);
    if (side < 0) std::swap(a, b);
    if (side == 0 || !in_sphere(Corners<2>{hub, a, b}, q)) continue;
    ++held;
    const Disc disc = Disc::through(a - hub, b - hub);
    ASSERT_TRUE(disc.may_hold(q - hub));
    ASSERT_TRUE(disc.may_meet(q - hub, q - hub));
    ASSERT_TRUE(disc.may_meet(q - hub, moved(q, 1e-3, {{1, 1}}) - hub));
    ASSERT_LE(dot(q - hub, q - hub), disc.squared_reach());
  }
  EXPECT_GT(held, 5000);
}

TEST(DoubleDouble, SettlesARoundedSphereAsTheLongSumDoes) {
  const Grid points = make_points(Layout::sphere, 3, 1500);
  const auto at = [&](Index i) {
    return Point<3>{{points.values[3 * i], points.values[3 * i + 1], points.values[3 * i + 2]}};
  };
  for (Index i = 0; i + 5 <= points.shape[0]; i += 5) {
    const Corners<3> corners{at(i), at(i + 1), at(i + 2), at(i + 3)};
    EXPECT_EQ(sign_of(refined_lifted_determinant(corners, at(i + 4))),
              sign_of(expanded_determinant(corners, at(i + 4)).significand));
  }
}

TEST(DoubleDouble, LeavesAnExactTieUndecided) {
  const auto corner = [](int bits) {
    return Point<3>{{(bits & 1) != 0 ? 0.1 : 1e-9, (bits & 2) != 0 ? 0.7 : -1e-11,
                     (bits & 4) != 0 ? 0.3 : 1e-13}};
  };
  for (const int other : {3, 5, 6, 7}) {
    const Corners<3> box{corner(0), corner(1), corner(2), corner(4)};
    EXPECT_EQ(refined_lifted_determinant(box, corner(other)), 0);
  }
}

}  // namespace
}  // namespace batten::testing
