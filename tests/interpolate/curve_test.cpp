// Curves, their calculus, columns and surfaces.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>

#include <batten/reference/curve.hpp>
#include <batten/reference/griddata.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/grids.hpp"

namespace batten::testing {
namespace {

using Doubles = std::vector<double>;
using reference::Grid;
using enum CurveMethod;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class Curves : public BackendTest {};

Doubles rising(Random& random, Index count) {
  Doubles x{random.real(-5, 5)};
  while (std::ssize(x) < count) x.push_back(x.back() + random.real(0.4, 1.5));
  return x;
}

/// Points, midpoints, and queries a little beyond the ends.
Doubles queries_for(Random& random, const Doubles& x, int count) {
  Doubles queries;
  while (std::ssize(queries) < count) {
    const auto k = random.integer<std::size_t>(0, x.size() - 1);
    queries.push_back(random.pick(
        {x[k], (x[k] + x[std::min(k + 1, x.size() - 1)]) / 2, x[k] + random.real(-0.3, 0.3)}));
  }
  return queries;
}

/// Of an array of shape (outer, rows, inner).
Doubles line_of(const Grid& grid, Index line) {
  const Index inner = grid.shape[2];
  Doubles values;
  for (Index row = 0; row < grid.shape[1]; ++row)
    values.push_back(grid.values[(line / inner * grid.shape[1] + row) * inner + line % inner]);
  return values;
}

void close_periods(Grid& y) {
  const Index inner = y.shape[2];
  for (auto plane = y.values.begin(); plane != y.values.end(); plane += y.shape[1] * inner)
    std::copy_n(plane, inner, plane + (y.shape[1] - 1) * inner);
}

CurveOptions random_options(Random& random) {
  CurveOptions options{
      .method = random.pick({cubic, cubic, pchip, akima, makima, bspline, bspline, bspline, linear,
                             nearest, nearest_up, previous, next}),
      .axis = 1,
      .degree = random.integer(0, 5)};
  const bool has_ends =
      options.method == cubic || (options.method == bspline && options.degree > 1);
  options.periodic = has_ends && random.chance(0.3);
  if (!has_ends || options.periodic || random.chance(0.4)) return options;
  const auto value = [&] { return random.real(-1, 1); };
  if (options.method == cubic) {
    for (auto* end : {&options.left, &options.right}) {
      if (random.chance(0.7)) end->push_back({random.integer(1, 2), value()});
    }
    return options;
  }
  for (int i = 0; i < options.degree - 1; ++i)
    (i % 2 == 0 ? options.left : options.right).push_back({i / 2 + 1, value()});
  return options;
}

TEST_P(Curves, RandomFitsAreTheReferences) {
  for (int seed = 0; seed < sweep_length(400); ++seed) {
    Random random(seed);
    const CurveOptions options = random_options(random);
    const Index count = random.integer(options.method == bspline ? options.degree + 2 : 2, 12);
    const Doubles x = rising(random, count);
    const Doubles queries = queries_for(random, x, 9);
    const Shape shape{random.pick({1, 2, 37}), count, random.pick({1, 3, 131, 300})};
    Grid y = random_grid(shape, -1, 1, seed);
    if (options.periodic) close_periods(y);
    const int derivative = random.pick({0, 0, 1, 2});
    const Grid got = grid_of(Curve(executor(), x, y, options)(queries, {.derivative = derivative}));
    ASSERT_EQ(got.shape, (Shape{shape[0], 9, shape[2]}));
    for (const Index line :
         {random.integer<Index>(0, shape[0] * shape[2] - 1), shape[0] * shape[2] - 1}) {
      ASSERT_TRUE(near(line_of(got, line),
                       reference::curve(x, line_of(y, line), queries, options, derivative), 1e-9))
          << "seed " << seed;
    }
  }
}

TEST_P(Curves, TakeTheCallersKnots) {
  const Doubles x{0, 1, 2, 3, 4, 5};
  const Doubles y{1, -1, 2, 0, 3, 1};
  const Doubles queries{0.3, 2.2, 4.9};
  CurveOptions options{.method = bspline, .knots = {-1, -1, 0, 0, 1.7, 3.1, 5, 5, 6, 7}};
  EXPECT_TRUE(near(values_of(Curve(executor(), x, y, options)(queries)),
                   reference::curve(x, y, queries, options), 1e-11));
  options.knots = {0, 0, 0, 0, 0.1, 0.2, 5, 5, 5, 5};
  BATTEN_EXPECT_REFUSED(Curve(executor(), x, y, options), "singular");
}

/// A spline reproduces a polynomial of its degree, so a long one needs no dense solve to check it.
TEST_P(Curves, LongLinesAreSolvedInChunks) {
  Random random(1);
  const Doubles x = rising(random, 1500);
  const Doubles queries = queries_for(random, x, 500);
  for (const int degree : {2, 3, 4, 5}) {
    const auto power = [&](Doubles at) {
      for (double& value : at) value = std::pow(value / 700 - 1, degree);
      return at;
    };
    const CurveOptions options{.method = bspline, .degree = degree};
    EXPECT_TRUE(
        near(values_of(Curve(executor(), x, power(x), options)(queries)), power(queries), 1e-12));
    if (degree != 3) continue;
    EXPECT_TRUE(near(values_of(Curve(executor(), x, power(x))(queries)), power(queries), 1e-12));
  }
}

TEST_P(Curves, LongPeriodicLinesGoThroughTheirValuesAndJoin) {
  Random random(2);
  const Doubles x = rising(random, 1201);
  Grid y = random_grid({1, 1201, 2}, -1, 1);
  close_periods(y);
  for (const int degree : {2, 3, 4, 5}) {
    const Curve curve(executor(), x, y,
                      {.method = bspline, .axis = 1, .degree = degree, .periodic = true});
    EXPECT_TRUE(near(values_of(curve(x)), y.values, 1e-11)) << degree;
    const auto ends = values_of(curve(Doubles{x.front(), x.back()}, {.derivative = degree - 1}));
    EXPECT_NEAR(ends[0], ends[2], 1e-9) << degree;
  }
}

/// With the knots at the points' far side, a quadratic's substitution never forgets.
TEST_P(Curves, AMatrixThatDoesNotForgetIsSolvedWhole) {
  Doubles x(1000);
  std::iota(x.begin(), x.end(), 0.0);
  const Grid y = random_grid({1000}, -1, 1);
  const Curve curve(executor(), x, y, {.method = bspline, .degree = 2, .left = {{1, 0.5}}});
  EXPECT_TRUE(near(values_of(curve(x)), y.values, 1e-10));
  EXPECT_NEAR(values_of(curve(Doubles{0}, {.derivative = 1}))[0], 0.5, 1e-12);
}

TEST_P(Curves, AnUncheckedNanSpoilsItsWholeLineAndNoOther) {
  Random random(3);
  const Doubles x = rising(random, 900);
  Grid y = random_grid({900, 2}, 0, 1);
  y.values[2 * 400 + 1] = kNan;
  const auto got =
      values_of(Curve(executor(), x, y, {.method = bspline, .check_finite = false})(x));
  for (std::size_t i = 0; i < got.size(); ++i) ASSERT_EQ(std::isnan(got[i]), i % 2 == 1) << i;
}

/// A GPU sweeps the two layouts with different kernels.
TEST_P(Curves, LinesGiveTheSameBitsAlongEitherAxis) {
  Random random(6);
  for (const Index count : {7, 50, 530}) {
    const Doubles x = rising(random, count);
    const Doubles queries = queries_for(random, x, 20);
    Grid y = random_grid({1, count, 35}, -1, 1);
    close_periods(y);
    for (CurveOptions options :
         {CurveOptions{cubic}, CurveOptions{.method = bspline, .degree = 5, .periodic = true}}) {
      options.axis = 1;
      const auto down = download(Curve(executor(), x, y, options)(queries));
      options.axis = 2;
      const Curve across(executor(), x, view(y).transpose({0, 2, 1}), options);
      EXPECT_EQ(values_of(across(queries)),
                values_of(download(cpu(), down.view().transpose({0, 2, 1}))));
    }
  }
}

TEST_P(Curves, AFitTakesAtMostTwoCopiesOfItsValuesAndItsBand) {
  Random random(7);
  for (const Shape& shape : {Shape{40, 500}, Shape{6000, 1}}) {
    const auto x = upload(executor(), rising(random, shape[0]));
    const std::vector<float> ones(element_count(shape), 1);
    const auto y = upload(executor(), view(ones, shape));
    for (const CurveMethod method : {cubic, makima, bspline, linear}) {
      const auto memory = std::make_shared<CountingMemory>(executor().memory());
      const Curve curve(executor().with_memory(memory), x, y, {.method = method, .degree = 5});
      const Index band = method == bspline ? 9 : 3;
      EXPECT_LE(static_cast<Index>(memory->peak - memory->held),
                8 * (2 * element_count(shape) + band * shape[0]));
    }
  }
}

TEST_P(Curves, QueriesBeyondTheKnots) {
  const Doubles y{0, 10, 2, 30};
  const Curve curve(executor(), Doubles{0, 2}, view(y, {2, 2}), {.method = linear});
  const Doubles queries{-1, kNan, 3};
  const auto at = [&](const CurveQueryOptions& options) {
    return values_of(curve(queries, options));
  };
  EXPECT_TRUE(near(at({}), {-1, 0, kNan, kNan, 3, 40}));
  EXPECT_TRUE(near(at({.extrapolation = Extrapolation::clamp}), {0, 10, kNan, kNan, 2, 30}));
  EXPECT_TRUE(near(at({.extrapolation = Extrapolation::periodic}), {1, 20, kNan, kNan, 1, 20}));
  const std::vector<int> each{7, 8};
  EXPECT_TRUE(near(at({.below = 5.0, .above = each}), {5, 5, kNan, kNan, 7, 8}));
  BATTEN_EXPECT_REFUSED(at({.extrapolation = Extrapolation::error}), "(-1) is below");
}

TEST_P(Curves, SortTheirPointsAndTakeComplexValues) {
  using Complex = std::complex<double>;
  const std::vector<std::complex<float>> y{{4, 1}, {0, 5}, {2, 3}};
  const Curve curve(executor(), std::vector{2, 0, 1}, y, {.method = linear, .sort = true});
  EXPECT_EQ(values_of(curve(Doubles{0.5, 9}, {.above = Complex(1, 2)})),
            (std::vector<Complex>{{1, 4}, {1, 2}}));
}

TEST_P(Curves, AFlatPieceOfPchipIsExactlyFlat) {
  const Curve curve(executor(), Doubles{0, 0.7, 1.3, 3}, Doubles{0, 0.1, 0.1, 5},
                    {.method = pchip});
  EXPECT_EQ(values_of(curve(Doubles{0.8, 0.93, 1.27})), Doubles(3, 0.1));
}

TEST_P(Curves, DifferentiateAndIntegrateInEveryForm) {
  Random random(4);
  const Doubles x = rising(random, 300);
  const Doubles queries = queries_for(random, x, 50);
  const Grid y = random_grid({300, 2}, -1, 1);
  for (const CurveMethod method : {pchip, bspline}) {
    const Curve curve(executor(), x, y, {.method = method, .degree = 5});
    const Curve twice = curve.antiderivative(2);
    EXPECT_EQ(twice.degree(), curve.degree() + 2);
    EXPECT_TRUE(near(values_of(twice.derivative(2)(queries)), values_of(curve(queries)), 1e-9));
    EXPECT_TRUE(near(values_of(curve.derivative()(queries)),
                     values_of(curve(queries, {.derivative = 1})), 1e-11));
    const Doubles bounds{x[200] + 0.1, x[3] - 0.2, x[0]};
    const auto area = values_of(curve.antiderivative()(bounds));
    EXPECT_TRUE(near(values_of(curve.integrate(bounds[0], bounds[1])),
                     {area[2] - area[0], area[3] - area[1]}, 1e-11));
    EXPECT_NEAR(area[4], 0, 1e-14);
  }
}

TEST_P(Curves, PowersMayRunDownward) {
  const Doubles powers{1, 1, 0, -1};  // x - 2 on both pieces.
  const auto curve = Curve<double>::from_powers(executor(), Doubles{2, 1, 0}, view(powers, {2, 2}));
  EXPECT_TRUE(near(values_of(curve(Doubles{-1, 0.5, 1.5, 3}, {.below = 9.0})), {9, -1.5, -0.5, 1}));
  EXPECT_TRUE(near(values_of(curve.integrate(0, 1.5)), {-1.875}));
  EXPECT_TRUE(near(values_of(curve.integrate(0, 5, Extrapolation::periodic)), {-5.5}));
  EXPECT_EQ(curve.roots({.level = -0.5})[0], Doubles{1.5});
}

TEST_P(Curves, FindEachRootOnce) {
  const Doubles x{-3, -1, 0.5, 1.5};
  Doubles y;
  for (const double at : x) y.push_back((at + 1) * at * (at - 2));
  const Curve curve(executor(), x, y);
  EXPECT_TRUE(near(curve.roots()[0], {-1, 0, 2}));
  EXPECT_TRUE(near(curve.roots({.extend = false})[0], {-1, 0}));

  const Doubles steps{1, -1, 0, 0, 2};
  const Curve held(executor(), Doubles{0, 1, 2, 3, 4}, steps, {.method = previous});
  EXPECT_TRUE(near(held.roots()[0], {1, 2, kNan, 3, kNan}));
  const Doubles square{1, -2, 1};
  const auto touching = Curve<double>::from_powers(executor(), Doubles{0, 3}, view(square, {3, 1}));
  EXPECT_TRUE(near(touching.roots()[0], {1}));
}

TEST_P(Curves, EmptyArraysGiveEmptyResults) {
  const Doubles x{0, 1, 2, 3};
  const Doubles none;
  for (const CurveMethod method : {cubic, akima, bspline}) {
    const Curve curve(executor(), x, view(none, {4, 0}), {.method = method});
    EXPECT_EQ(curve.antiderivative()(x).shape(), (Shape{4, 0}));
    EXPECT_TRUE(curve.roots().empty());
    EXPECT_EQ(Curve(executor(), x, x, {.method = method})(none).size(), 0);
  }
}

TEST_P(Curves, RefuseBadInput) {
  const Doubles x{0, 1, 2, 3};
  const Doubles y{0, 0, 1, 1, 2, kNan, 0, 3};
  const auto fit = [&](const auto& at, const auto& values, const CurveOptions& options = {}) {
    return Curve(executor(), at, values, options);
  };
  BATTEN_EXPECT_REFUSED(fit(Doubles{0, 2, 1, 3}, x), "strictly increasing");
  BATTEN_EXPECT_REFUSED(fit(Doubles{0, 1, 1, 3}, x), "duplicates");
  BATTEN_EXPECT_REFUSED(fit(Doubles{0, kNan, 2, 3}, x), "x must contain only finite");
  BATTEN_EXPECT_REFUSED(fit(x, view(y, {4, 2})), "but line 1 does not");
  BATTEN_EXPECT_REFUSED(fit(x, y), "doesn't match");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.axis = 1}), "out of bounds");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.periodic = true}), "those of line 0 differ");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.method = bspline, .degree = 4}), "at least 5");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.method = bspline, .degree = 6}), "from 0 to 5");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.method = bspline, .left = {{1}}}), "must be 2, not 1");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.left = {{3}}}), "from 1 to 2");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.left = {{1, x}}}), "one value for each line");
  BATTEN_EXPECT_REFUSED(fit(x, x, {.method = pchip, .periodic = true}), "take end conditions");
  BATTEN_EXPECT_REFUSED(fit(x, x)(x, {.derivative = -1}), "must not be negative");
  BATTEN_EXPECT_REFUSED(fit(x, x).antiderivative(1000), "at most 100");
}

TEST_P(Curves, RandomColumnsAreTheReferences) {
  for (int seed = 0; seed < sweep_length(60); ++seed) {
    Random random(seed);
    const Shape shape{random.integer(1, 3), random.integer(2, 40), random.integer(1, 5)};
    const Doubles levels = rising(random, shape[1]);
    const Grid x = reference::detail::tabulate(shape, [&](const Shape& at) {
      return levels[at[2] % 2 == 0 ? at[1] : shape[1] - 1 - at[1]] + random.real(0, 0.2);
    });
    const Grid y = random_grid(shape, -1, 1, seed);
    Grid queries = random_grid({shape[0], 45, shape[2]}, levels.front() - 1, levels.back() + 1);
    if (random.chance(0.5)) queries = {{45}, line_of(queries, 0)};
    const CurveMethod method = random.pick({linear, pchip, cubic});
    const Grid got = grid_of(interp_columns(executor(), x, y, queries, {method, 1, 7}));
    for (Index line = 0; line < shape[0] * shape[2]; ++line) {
      Doubles points = line_of(x, line);
      Doubles values = line_of(y, line);
      if (points[0] > points[1]) {
        std::ranges::reverse(points);
        std::ranges::reverse(values);
      }
      const Doubles at = queries.shape.size() == 1 ? queries.values : line_of(queries, line);
      Doubles want = reference::curve(points, values, at, {method});
      for (std::size_t i = 0; i < at.size(); ++i)
        want[i] = at[i] < points.front() || at[i] > points.back() ? 7 : want[i];
      ASSERT_TRUE(near(line_of(got, line), want, 1e-10)) << "seed " << seed;
    }
  }
}

TEST_P(Curves, ColumnsNameTheirBadLine) {
  const auto run = [&](const Doubles& x) {
    return interp_columns(executor(), view(x, {3, 2}), view(x, {3, 2}), Doubles{1});
  };
  BATTEN_EXPECT_REFUSED(run({0, 0, 1, 1, 2, 1}), "but line 1 is not");
  BATTEN_EXPECT_REFUSED(run({0, 0, kNan, 1, 2, 2}), "finite values, but line 0");
}

TEST_P(Curves, ASurfaceIsACurveAlongEachAxis) {
  for (int seed = 0; seed < sweep_length(25); ++seed) {
    Random random(seed);
    const std::array degrees{seed % 5 + 1, seed / 5 % 5 + 1};
    const std::array<int, 2> orders{random.integer(0, degrees[0] - 1),
                                    random.integer(0, degrees[1] - 1)};
    const std::array axes{rising(random, 7), rising(random, 9)};
    std::array at{queries_for(random, axes[0], 4), queries_for(random, axes[1], 4)};
    const Grid z = random_grid({7, 9}, -1, 1, seed);
    const Surface surface(executor(), {axes[0], axes[1]}, z, {degrees});
    const Doubles on_grid = values_of(surface.on_grid({at[0], at[1]}, {orders}));
    const Doubles at_pairs = values_of(surface({at[0], at[1]}, {orders}));
    const auto along = [&](int r, const Doubles& y, double q) {
      return reference::curve(axes.at(r), y, {std::clamp(q, axes.at(r).front(), axes.at(r).back())},
                              {.method = bspline, .degree = degrees.at(r)}, orders.at(r))[0];
    };
    for (int i = 0; i < 16; ++i) {
      Doubles column;
      for (Index row = 0; row < 7; ++row)
        column.push_back(along(1, line_of({{7, 9, 1}, z.values}, row), at[1][i % 4]));
      const double want = along(0, column, at[0][i / 4]);
      ASSERT_NEAR(on_grid[i], want, 1e-9 * std::max(1.0, std::abs(want))) << "seed " << seed;
      if (i % 5 != 0) continue;
      ASSERT_NEAR(at_pairs[i / 5], want, 1e-9 * std::max(1.0, std::abs(want)));
    }
  }
}

TEST_P(Curves, AGridOnARasterIsTheGridAtItsPoints) {
  Random random(5);
  std::array axes{rising(random, 7), rising(random, 8)};
  std::array at{queries_for(random, axes[0], 30), queries_for(random, axes[1], 5)};
  std::ranges::reverse(axes[1]);
  at[0][0] = kNan;
  at[1][0] = -99;
  Doubles pairs;
  for (const double x : at[0]) {
    for (const double y : at[1]) pairs.insert(pairs.end(), {x, y});
  }
  const Grid values = random_grid({7, 8, 3}, -1, 1);
  for (const char* name : {"nearest", "linear", "cubic", "quintic", "pchip"}) {
    RegularGridOptions options{parse_regular_grid_method(name), false, 4.0};
    const RegularGridInterpolator grid(executor(), {axes[0], axes[1]}, values, options);
    EXPECT_TRUE(
        near(values_of(grid.on_grid({at[0], at[1]})), values_of(grid(view(pairs, {30, 5, 2})))))
        << name;
    options.bounds_error = true;
    const RegularGridInterpolator strict(executor(), {axes[0], axes[1]}, values, options);
    BATTEN_EXPECT_REFUSED(strict.on_grid({axes[0], at[1]}), "dimension 1");
  }
}

BATTEN_ON_EVERY_BACKEND(Curves);

}  // namespace
}  // namespace batten::testing
