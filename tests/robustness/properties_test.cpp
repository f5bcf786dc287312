// Seeded sweeps over shapes, types, strides, overlaps, values that are not finite and degenerate
// geometry. No result depends on the layout, and each sweep adds what else must hold.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include <batten/reference/griddata.hpp>
#include <batten/reference/nufft.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/scrambled.hpp"

namespace batten::testing {
namespace {

using detail::AnyView;
using enum detail::ElementType;
using Doubles = std::vector<double>;
using Views = std::vector<AnyView>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

class RandomProperties : public BackendTest {
 protected:
  void sweep(void (*try_case)(const Executor&, Random&), int usual) const {
    for (int seed = 0; seed < sweep_length(usual) && !HasFailure(); ++seed) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed);
      Random random(seed);
      try_case(executor(), random);
    }
  }
};

Shape joined(Shape first, const Shape& second) {
  for (const Index extent : second) first.push_back(extent);
  return first;
}

/// For batches, fields and queries. A few are empty.
Shape random_shape(Random& random, int most_axes, Index longest) {
  Shape shape;
  for (int axes = random.integer(0, most_axes); axes > 0; --axes) {
    shape.push_back(random.chance(0.04) ? 0 : random.integer<Index>(1, longest));
  }
  return shape;
}

/// Of values from draw(). Some are constant along an axis.
template <class Draw>
Operand random_operand(Random& random, detail::ElementType type, const Shape& shape, Draw draw) {
  Operand operand{type, shape, Doubles(element_count(shape) * (is_complex(type) ? 2 : 1))};
  std::ranges::generate(operand.values, draw);
  if (random.chance(0.15)) repeat_along_an_axis(operand, random);
  return operand;
}

/// Of multiples of `step`, up to `most` of them either way.
Operand on_lattice(Random& random, detail::ElementType type, const Shape& shape, int most,
                   double step = 1) {
  return random_operand(random, type, shape, [&] { return step * random.integer(-most, most); });
}

void sprinkle(Operand& operand, Random& random, double share, std::initializer_list<double> odd) {
  for (double& x : operand.values) x = random.chance(share) ? random.pick(odd) : x;
}

// The NUFFT.

/// Some are all equal, some lie on the fine grid's nodes or at its ends, and some are denormal.
Operand random_angles(Random& random, Index count) {
  if (random.chance(0.2)) return on_lattice(random, random.pick({int8, float16}), {count}, 4);
  if (random.chance(0.3)) {
    return on_lattice(random, float64, {count}, 4, random.pick({std::numbers::pi / 2, 5e-324}));
  }
  return on_lattice(random, random.pick({float32, float64}), {count}, 1 << 20, 0x1p-18);
}

struct Transform {
  detail::ElementType type;
  std::optional<Shape> modes;  ///< Else it is of type 3.
  NufftOptions options;
  detail::nufft::Direction direction;
  std::vector<Operand> points;
  std::vector<Operand> targets;

  [[nodiscard]] bool is_forward() const { return direction == detail::nufft::Direction::forward; }

  /// Of one vector at the points, or at their other side.
  [[nodiscard]] Shape shape(bool at_points) const {
    return at_points ? points[0].shape : modes.value_or(targets[0].shape);
  }

  /// Takes the data, the points and then the targets, which types 1 and 2 ignore.
  void operator()(const Executor& executor, const Views& in, const AnyView& out) const {
    detail::nufft::Nufft plan(type, modes, options);
    plan.set_points(executor, std::span(in).subspan(1, points.size()),
                    std::span(in).last(targets.size()));
    plan.run(executor, direction, in[0], out);
  }

  [[nodiscard]] reference::ComplexVector direct_sum(const reference::ComplexVector& data) const {
    reference::PointLists from;
    reference::PointLists to;
    for (const Operand& axis : points) from.push_back(axis.values);
    for (const Operand& axis : targets) to.push_back(axis.values);
    if (modes) to = reference::frequencies(*modes, options.mode_order);
    if (is_forward()) return reference::nufft3(from, data, to, options);
    return reference::nufft3(to, data, from, {.sign = -options.sign.value_or(1)});
  }
};

Transform random_transform(Random& random) {
  using enum detail::nufft::Direction;
  Transform transform{random.pick({complex64, complex128}),
                      Shape{},
                      {random.pick({1e-2, 1e-4}), random.pick({-1, 1}),
                       random.pick({ModeOrder::ascending, ModeOrder::fft})},
                      random.pick({forward, adjoint}),
                      {},
                      {}};
  const auto points = random.pick<Index>({0, 1, 2, 7, 33});
  const auto targets = random.pick<Index>({0, 1, 2, 7, 33});
  const int rank = random.pick({1, 1, 2, 2, 3});
  Shape modes;
  for (int axis = 0; axis < rank; ++axis) {
    modes.push_back(random.integer(1, 15 - 4 * rank));
    transform.points.push_back(random_angles(random, points));
    transform.targets.push_back(on_lattice(random, float32, {targets}, 4, 0.25));
  }
  transform.modes = random.chance(0.3) ? std::nullopt : std::optional(modes);
  return transform;
}

reference::ComplexVector complex_vector(const Doubles& parts, Index which, const Shape& shape) {
  const auto* const first = reinterpret_cast<const std::complex<double>*>(parts.data());
  return {first + which * element_count(shape), first + (which + 1) * element_count(shape)};
}

/// Such data can cancel, so an error is measured against the sum of its magnitudes.
void expect_direct_sum(const Transform& transform, const reference::ComplexVector& data,
                       const reference::ComplexVector& got) {
  double size = 0;
  for (const std::complex<double> value : data) size += std::abs(value);
  if (!std::isfinite(size)) return;
  const reference::ComplexVector want = transform.direct_sum(data);
  double error = 0;
  for (std::size_t i = 0; i < want.size(); ++i) error += std::norm(got[i] - want[i]);
  EXPECT_LE(std::sqrt(error), 2 * transform.options.eps * size * std::sqrt(want.size()));
}

/// A vector that is not finite spoils no other of its batch.
void try_nufft(const Executor& executor, Random& random) {
  const Transform transform = random_transform(random);
  const Shape batch = random_shape(random, 2, 2);
  const Shape from = transform.shape(transform.is_forward());
  const Shape to = transform.shape(!transform.is_forward());
  Operand data = on_lattice(random, random.pick({complex64, complex128}), joined(batch, from), 99);
  if (!data.values.empty() && random.chance(0.4)) data.values[0] = random.pick({kNan, kInf});

  std::vector<Operand> inputs{data};
  inputs.insert(inputs.end(), transform.points.begin(), transform.points.end());
  inputs.insert(inputs.end(), transform.targets.begin(), transform.targets.end());
  const Doubles got = call_scrambled(
      executor, random, inputs, {random.pick({complex64, complex128}), joined(batch, to)},
      [&](const Views& in, const AnyView& out) { transform(executor, in, out); });
  for (Index i = 0; i < element_count(batch); ++i) {
    expect_direct_sum(transform, complex_vector(data.values, i, from), complex_vector(got, i, to));
  }
}

TEST_P(RandomProperties, Nufft) { sweep(try_nufft, 120); }

/// No double holds the phase of such a point, but each mode still has the strength's magnitude.
void try_distant_point(const Executor& executor, Random& random) {
  const double x = std::ldexp(random.real(-2, 2), random.integer(30, 1023));
  const Doubles other{random.real(-3, 3)};
  const reference::ComplexVector strength{{3, 4}};
  for (const auto mode : values_of(nufft1(executor, {Doubles{x}, other}, strength, {5, 2}))) {
    EXPECT_NEAR(std::abs(mode), 5, 5e-5) << x;
  }
}

TEST_P(RandomProperties, NufftOfADistantPoint) { sweep(try_distant_point, 30); }

// Regular grids.

struct GridCase {
  RegularGridOptions options;
  std::vector<Operand> axes;
  Operand values{};
  Operand queries{};
  Operand output{};

  /// With every coordinate times 2^exponent.
  [[nodiscard]] std::vector<Operand> inputs(int exponent) const {
    std::vector<Operand> all{values, queries};
    all.insert(all.end(), axes.begin(), axes.end());
    for (Operand& operand : std::span(all).subspan(1)) {
      if (exponent != 0) operand.type = float64;
      for (double& x : operand.values) x = std::ldexp(x, exponent);
    }
    return all;
  }
};

/// Rising or falling whole numbers, from about -4 on.
Operand random_axis(Random& random, Index count) {
  Operand axis{random.pick({int8, float32, float64}), {count}, {random.integer(-5, -3) + 0.0}};
  while (std::ssize(axis.values) < count) {
    axis.values.push_back(axis.values.back() + random.integer(1, 3));
  }
  if (random.chance(0.5)) std::ranges::reverse(axis.values);
  return axis;
}

GridCase random_grid_case(Random& random) {
  using enum RegularGridMethod;
  const RegularGridMethod method = random.pick({nearest, linear, cubic, quintic, pchip});
  GridCase grid{{method, false, random.chance(0.5) ? std::nullopt : std::optional(-7.0)}, {}};
  const Index fewest = method == quintic ? 6 : 1 + 3 * Index{method > linear};
  Shape nodes;
  for (int axes = random.integer(1, 3); axes > 0; --axes) {
    nodes.push_back(fewest + random.integer(0, 3));
    grid.axes.push_back(random_axis(random, nodes[nodes.size() - 1]));
  }
  const Shape fields = random_shape(random, 2, 2);
  const Shape queries = random_shape(random, 2, 6);
  const auto type = random.pick({int16, float32, float64, method == pchip ? float16 : complex64});
  grid.values = on_lattice(random, type, joined(nodes, fields), 99);
  if (type != int16 && random.chance(0.3)) sprinkle(grid.values, random, 0.05, {kNan, kInf});
  grid.queries = on_lattice(random, float32, joined(queries, {nodes.size()}), 16, 0.25);
  sprinkle(grid.queries, random, 0.05, {kNan, kInf, -kInf, 0x1p60});
  grid.output = {is_complex(type) ? complex128 : random.pick({float32, float64}),
                 joined(queries, fields)};
  return grid;
}

/// A NaN gives NaN, and any other query outside the grid gives the fill if there is one.
void expect_stray_queries_settled(const GridCase& grid, const Doubles& got) {
  const std::size_t rank = grid.axes.size();
  const std::size_t count = grid.queries.values.size() / rank;
  for (std::size_t i = 0; i < count && !got.empty(); ++i) {
    bool is_nan = false;
    bool is_outside = false;
    for (std::size_t r = 0; r < rank; ++r) {
      const double x = grid.queries.values[i * rank + r];
      const auto [low, high] = std::ranges::minmax(grid.axes[r].values);
      is_nan = is_nan || std::isnan(x);
      is_outside = is_outside || x < low || x > high;
    }
    if (!is_nan && !(is_outside && grid.options.fill_value)) continue;
    EXPECT_TRUE(near({got[i * (got.size() / count)]}, {is_nan ? kNan : -7})) << "query " << i;
  }
}

/// Nor does a result depend on the unit of length.
void try_regular_grid(const Executor& executor, Random& random) {
  const GridCase grid = random_grid_case(random);
  const auto call = [&](const Views& in, const AnyView& out) {
    const auto fitted = detail::interpolate::fit_grid(executor, {in.begin() + 2, in.end()}, in[0],
                                                      grid.options.method,
                                                      detail::interpolate::GridValues::borrowed);
    detail::interpolate::evaluate(executor, *fitted, in[1], out, grid.options);
  };
  const Doubles got = call_scrambled(executor, random, grid.inputs(0), grid.output, call);
  expect_stray_queries_settled(grid, got);
  const int exponent = random.pick({-600, 600});
  EXPECT_TRUE(near(call_plainly(executor, grid.inputs(exponent), grid.output, call), got, 0))
      << "method " << static_cast<int>(grid.options.method) << " in units of 2^" << exponent;
}

TEST_P(RandomProperties, RegularGrid) { sweep(try_regular_grid, 300); }

// Scattered data.

reference::Grid grid_of(const Operand& operand) { return {operand.shape, operand.values}; }

/// Nothing if the reference refuses the points.
std::optional<Doubles> reference_griddata(const std::vector<Operand>& in,
                                          const GriddataOptions& options) {
  try {
    return reference::griddata(grid_of(in[0]), grid_of(in[1]), grid_of(in[2]), options).values;
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

/// A few points of a small lattice, so that many sets have repeats, ties or too few dimensions.
void try_griddata(const Executor& executor, Random& random) {
  const auto dimensions = random.pick<Index>({1, 2, 2, 3, 4});
  const auto count = random.integer<Index>(1, 10);
  const GriddataOptions options{
      .method = dimensions > 3 ? GriddataMethod::nearest
                               : random.pick({GriddataMethod::nearest, GriddataMethod::linear,
                                              dimensions < 3 ? GriddataMethod::cubic
                                                             : GriddataMethod::linear}),
      .fill_value = random.pick({kNan, -7.0}),
      .extrapolate = random.chance(0.3),
      .max_distance = random.pick({kInf, kInf, 1.1}),
      .p = random.pick({1.0, 2.0, 2.0, kInf})};
  const Shape fields = random_shape(random, 2, 2);
  const Shape queries = random_shape(random, 2, 6);
  std::vector<Operand> in{
      on_lattice(random, random.pick({int8, float32, float64}), {count, dimensions}, 3),
      on_lattice(random, random.pick({float16, float64}), joined({count}, fields), 8, 0.125),
      on_lattice(random, random.pick({float32, float64}), joined(queries, {dimensions}), 7, 0.5)};
  if (in[0].type != int8) sprinkle(in[0], random, 0.005, {kNan, kInf});
  if (options.method != GriddataMethod::cubic) sprinkle(in[1], random, 0.05, {kNan, kInf});
  sprinkle(in[2], random, 0.05, {kNan, kInf, -kInf, 0x1p20});

  const auto run = [&] {
    return call_scrambled(executor, random, in, {float64, joined(queries, fields)},
                          [&](const Views& views, const AnyView& out) {
                            detail::interpolate::griddata(executor, views[0], views[1], {views[2]},
                                                          out, options);
                          });
  };
  if (const std::optional<Doubles> want = reference_griddata(in, options)) {
    EXPECT_TRUE(near(run(), *want, options.method == GriddataMethod::cubic ? 1e-9 : 1e-11));
  } else {
    EXPECT_THROW(run(), InvalidArgument);
  }
}

TEST_P(RandomProperties, Griddata) { sweep(try_griddata, 300); }

/// Weights give what griddata does, for complex fields too.
void try_weights(const Executor& executor, Random& random) {
  const GriddataOptions options{.method =
                                    random.pick({GriddataMethod::nearest, GriddataMethod::linear})};
  const Operand points{float64, {6, 2}, {0, 0, 2, 0, 0, 2, 2, 2, 1, 1, 0, 2}};
  const Shape fields = random_shape(random, 2, 3);
  const Shape shape = random_shape(random, 2, 5);
  const auto type = random.pick({uint8, float64, complex64, complex128});
  const std::vector<Operand> in{points, on_lattice(random, type, joined({6}, fields), 99),
                                on_lattice(random, float64, joined(shape, {2}), 9, 0.25)};
  const Operand output{type, joined(shape, fields)};
  const auto apply = [&](const Views& views, const AnyView& out) {
    const auto geometry = detail::interpolate::make_geometry(executor, views[0], options);
    detail::interpolate::apply(
        executor, *detail::interpolate::make_weights(executor, *geometry, {views[2]}, options),
        views[1], out, options.fill_value);
  };
  const auto interpolate = [&](const Views& views, const AnyView& out) {
    detail::interpolate::griddata(executor, views[0], views[1], {views[2]}, out, options);
  };
  EXPECT_TRUE(near(call_scrambled(executor, random, in, output, apply),
                   call_plainly(executor, in, output, interpolate), 0));
}

TEST_P(RandomProperties, Weights) { sweep(try_weights, 80); }

// Images and ndimage, whose own sweeps compare with the reference.

void try_resize(const Executor& executor, Random& random) {
  const auto extent = [&] { return random.integer<Index>(1, 14); };
  const Shape batch = random.chance(0.5) ? Shape{} : Shape{random.integer(1, 3)};
  const auto channels = random.integer<Index>(1, 4);
  const ImageSize size{extent(), extent()};
  const ResizeLike like =
      random.pick({ResizeLike::pillow, ResizeLike::pillow13, ResizeLike::opencv});
  Operand images = random_operand(random, random.pick({uint8, uint16, float32}),
                                  joined(batch, {extent(), extent(), channels}),
                                  [&] { return random.integer(0, 255); });
  if (images.type == float32 && random.chance(0.3)) sprinkle(images, random, 0.02, {kNan, kInf});
  if (random.chance(0.4)) repeat_along_an_axis(images, random);
  const bool preprocesses = random.chance(0.4);
  const detail::image::ImageRecipe recipe =
      preprocesses ? detail::image::ImageRecipe(size, PreprocessOptions{like})
                   : detail::image::ImageRecipe(size, ResizeOptions{like});
  call_scrambled(
      executor, random, {images},
      {preprocesses ? float32 : images.type, detail::image::result_shape(images.shape, recipe)},
      [&](const Views& in, const AnyView& out) {
        detail::image::apply_recipe(executor, {in}, recipe, {{out}});
      });
}

TEST_P(RandomProperties, ResizeAndPreprocess) { sweep(try_resize, 200); }

/// Small whole numbers at quarter steps leave nothing to round up to order 2, in any order of sums.
void try_ndimage(const Executor& executor, Random& random) {
  Shape shape;
  for (int axes = random.integer(1, 3); axes > 0; --axes) shape.push_back(random.integer(1, 5));
  const SampleOptions options{.order = random.integer(0, 2),
                              .mode = kEveryMode.at(random.integer(0, 7)),
                              .cval = 3,
                              .prefilter = false};
  const auto type = random.pick({int16, float32, float64, complex128});
  Operand samples = on_lattice(random, type, shape, 99);
  if (random.chance(0.4)) repeat_along_an_axis(samples, random);
  Operand positions = on_lattice(random, float32, joined({shape.size()}, shape), 24, 0.25);
  sprinkle(positions, random, 0.03, {kNan, kInf, 0x1p100});
  const auto check = [&](const Shape& output, const ErasedCall& call) {
    call_scrambled(executor, random, {samples, positions},
                   {is_complex(type) ? complex128 : float64, output}, call);
  };
  check(shape, [&](const Views& in, const AnyView& out) {
    detail::ndimage::shift(executor, in[0], 0.75, out, options);
  });
  check(shape, [&](const Views& in, const AnyView& out) {
    detail::ndimage::map_coordinates(executor, in[0], in[1], out, options);
  });
  check(shape, [&](const Views& in, const AnyView& out) {
    detail::ndimage::warp(executor, in[0], in[1], {.spacing = 2.0}, {}, out, options);
  });
  check(positions.shape, [&](const Views& in, const AnyView& out) {
    detail::ndimage::gradient(executor, *detail::ndimage::make_spline(executor, in[0], options),
                              in[1], out);
  });
}

TEST_P(RandomProperties, Ndimage) { sweep(try_ndimage, 100); }

BATTEN_ON_EVERY_BACKEND(RandomProperties);

}  // namespace
}  // namespace batten::testing
