#include <algorithm>
#include <complex>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include <batten/reference/regular_grid.hpp>

#include "tests/support/counting_memory.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

using Doubles = std::vector<double>;
using enum RegularGridMethod;

class RegularGrid : public BackendTest {
 protected:
  [[nodiscard]] Doubles at(const std::vector<Doubles>& x, const Grid& values, const Grid& queries,
                           const RegularGridOptions& options) const {
    const auto run = [&](const CoordinateArrays& axes) {
      return values_of(interpn(executor(), axes, values, queries, options));
    };
    if (x.size() == 1) return run({x[0]});
    if (x.size() == 2) return run({x[0], x[1]});
    return x.size() == 3 ? run({x[0], x[1], x[2]}) : run({x[0], x[1], x[2], x[3]});
  }
};

Doubles random_axis(Random& random, Index count) {
  const bool is_even = random.chance(0.3);
  Doubles axis{random.real(-5, 5)};
  while (std::ssize(axis) < count)
    axis.push_back(axis.back() + (is_even ? 0.5 : random.real(0.3, 2)));
  if (random.chance(0.3)) std::ranges::reverse(axis);
  return axis;
}

/// Nodes, midpoints, and points in the grid and a little beyond it.
Grid queries_for(Random& random, const std::vector<Doubles>& axes, Index count) {
  Doubles coordinates;
  for (Index i = 0; i < count; ++i) {
    for (const Doubles& axis : axes) {
      const auto k = random.integer<std::size_t>(0, axis.size() - 1);
      const double next = axis[std::min(k + 1, axis.size() - 1)];
      coordinates.push_back(
          random.pick({axis[k], (axis[k] + next) / 2, axis[k] + random.real(-0.3, 0.3)}));
    }
  }
  return rows_of(static_cast<int>(axes.size()), coordinates);
}

TEST_P(RegularGrid, TheResultTakesTheTypeThatIsAskedFor) {
  const Doubles x{0, 1, 3};
  const Doubles y{0, 10, 20};
  EXPECT_EQ(values_of(interpn<float>(executor(), {x}, y, rows_of(1, {0.25, 2}))),
            (std::vector<float>{2.5, 15}));
}

TEST_P(RegularGrid, RandomGridsMatchTheReference) {
  for (int seed = 0; seed < sweep_length(100) && !HasFailure(); ++seed) {
    Random random(seed);
    RegularGridOptions options{random.pick({nearest, linear, cubic, quintic, pchip}), false};
    const int rank = random.integer(1, options.method == quintic ? 3 : 4);
    const Index fewest = options.method == quintic ? 6 : 1 + 3 * Index{options.method > linear};
    if (random.chance(0.5))
      options.fill_value = random.chance(0.5) ? std::nullopt : std::optional(-3.0);
    const bool differentiates =
        options.method != nearest && options.method != pchip && random.chance(0.3);
    Shape shape;
    std::vector<Doubles> axes;
    for (int r = 0; r < rank; ++r) {
      shape.push_back(fewest + random.integer(0, rank == 1 ? 20 : 5 - rank));
      axes.push_back(random_axis(random, shape[r]));
      if (differentiates) options.derivatives.push_back(random.integer(0, 2));
    }
    const Grid values = random_grid(shape, seed);
    const Grid queries = queries_for(random, axes, rank > 2 ? 5 : 30);
    const Grid want = reference::interpn(axes, values, queries, options);
    EXPECT_TRUE(near(at(axes, values, queries, options), want.values,
                     1e-10 * std::max(1.0, largest_magnitude(want))))
        << "seed " << seed;
  }
}

TEST_P(RegularGrid, FieldsAndComplexValuesAreSeparate) {
  const Doubles x{0, 1, 3, 4, 9};
  const Grid parts = random_grid({5, 3, 2}, 1);
  const View values(reinterpret_cast<const std::complex<double>*>(parts.values.data()), {5, 3});
  const Grid queries = rows_of(1, {2.5, 11});
  const RegularGridOptions options{cubic, false, std::complex(1.0, 2.0)};
  const auto got = values_of(RegularGridInterpolator(executor(), {x}, values, options)(queries));
  for (Index field = 0; field < 3; ++field) {
    const auto part = [&](Index i) {
      return reference::interpn({x},
                                reference::real_part(parts.view().select(1, field).select(1, i)),
                                queries, options)
          .values[0];
    };
    EXPECT_LT(std::abs(got[field] - std::complex(part(0), part(1))), 1e-13);
    EXPECT_EQ(got[3 + field], std::complex(1.0, 2.0));
  }
}

TEST_P(RegularGrid, NansStayWhereTheyAre) {
  const Grid values{{3, 2}, {1, 2, 3, 4, kNan, kNan}};
  const Grid queries = rows_of(2, {1, 0, 1, 0.5, 1.5, 0, kNan, 7, kInf, 0});
  EXPECT_TRUE(near(at({{0, 1, 2}, {0, 1}}, values, queries, {linear, false, -1.0}),
                   {3, 3.5, kNan, kNan, -1}));
}

TEST_P(RegularGrid, SplinesHitTheirDataAtAnyScale) {
  const Doubles x{0, 1, 2, 3, 4, 5};
  for (const double scale : {1e-9, 1e9}) {
    const Grid values = scaled(random_grid({6, 6}, 2), scale);
    for (const RegularGridMethod method : {cubic, quintic})
      EXPECT_TRUE(near(at({x, x}, values, rows_of(2, {2, 3}), {method}), {values.values[15]},
                       1e-13 * scale));
  }
}

TEST_P(RegularGrid, RefusesBadInput) {
  const Grid four = list_of({1, 2, 3, 4});
  const Grid query = rows_of(1, {1});
  const Doubles x{0, 1, 2, 3};
  BATTEN_EXPECT_REFUSED(at({{0, 1, 1, 2}}, four, query, {}),
                        "dimension 0 must be strictly ascending or descending");
  BATTEN_EXPECT_REFUSED(at({{0, 1, 2, kInf}}, four, query, {}), "must be finite");
  BATTEN_EXPECT_REFUSED(at({{0, 1, 2}}, four, query, {}), "3 points and 4 values");
  BATTEN_EXPECT_REFUSED(at({x, x}, four, query, {}), "2 point arrays");
  BATTEN_EXPECT_REFUSED(at({x}, four, query, {quintic}), "at least 6");
  BATTEN_EXPECT_REFUSED(at({x}, four, rows_of(2, {1, 1}), {}), "queries has shape (1, 2)");
  BATTEN_EXPECT_REFUSED(at({x}, four, rows_of(1, {1, 3.0001}), {}), "out of bounds in dimension 0");
  BATTEN_EXPECT_REFUSED(at({x}, four, rows_of(1, {kNan}), {}), "out of bounds");
  BATTEN_EXPECT_REFUSED(at({x}, four, query, {.method = pchip, .derivatives = {1}}),
                        "derivatives are only");
  BATTEN_EXPECT_REFUSED(at({x}, four, query, {.derivatives = {-1}}), "none of them negative");
}

TEST_P(RegularGrid, LinearAndNearestReadAGridOfAnySizeInPlace) {
  constexpr Index kSide = 2000;
  Doubles axis(kSide);
  std::iota(axis.begin(), axis.end(), 0);
  std::vector<std::int16_t> line(kSide);
  std::iota(line.begin(), line.end(), 0);
  const auto stored = upload(executor(), line);
  const View cube(stored.data(), {kSide, kSide, kSide}, {0, 1, 0}, stored.space());
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const auto at = [&](RegularGridMethod method) {
    return values_of(interpn(executor().with_memory(memory), {axis, axis, axis}, cube,
                             rows_of(3, {5, 7.25, 9}), {method}));
  };
  EXPECT_EQ(at(linear), Doubles{7.25});
  EXPECT_EQ(at(nearest), Doubles{7});
  EXPECT_LT(memory->peak, 100'000U);
}

TEST_P(RegularGrid, ValuesMayHaveAnyTypeAndLayout) {
  const Doubles x{3, 1, 0};
  const Doubles y{0, 1, 2, 4};
  const Grid queries = rows_of(2, {0.5, 3, 2.75, 0.25, 1, 4});
  const auto check = [&]<class T>(T /*type*/) {
    const auto stored = upload(executor(), view(noise<T>({2, 4, 5, 3}), {2, 4, 5, 3}));
    const auto values = stored.view().transpose({3, 1, 0, 2}).flip(3);
    Array<detail::Widened<T>> dense(executor(), values.shape());
    copy(executor(), values, dense);
    for (const RegularGridMethod method : {linear, nearest}) {
      const auto want = values_of(interpn(executor(), {x, y}, dense, queries, {method}));
      EXPECT_EQ(values_of(interpn(executor(), {x, y}, values, queries, {method})), want);
      EXPECT_EQ(values_of(RegularGridInterpolator(executor(), {x, y}, values, {method})(queries)),
                want);
    }
  };
  check(std::uint8_t{});
  check(std::int64_t{});
  check(float{});
  check(std::complex<float>{});
}

TEST_P(RegularGrid, TheOutputMayBeTheValues) {
  Array<double> values = upload(executor(), Doubles{0, 10, 20});
  interpn(executor(), {Doubles{0, 1, 2}}, values, rows_of(1, {2, 0.5, 0}), values);
  EXPECT_EQ(values_of(values), (Doubles{20, 5, 0}));
}

BATTEN_ON_EVERY_BACKEND(RegularGrid);

}  // namespace
}  // namespace batten::testing
