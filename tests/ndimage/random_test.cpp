// Seeded random calls against the reference, over functions, options, types and layouts.
#include <cmath>
#include <complex>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference.hpp>

#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {
namespace {

using detail::AnyView;
using detail::ElementType;
using reference::Grid;

enum class Size : std::uint8_t {
  small,  ///< Ranks 1 to 8, with axes so short that every tap meets a boundary.
  tiled,  ///< Ranks 1 to 4, with axes that span several tiles.
};

/// A call's matrices or tables, and the same numbers for the reference.
struct Parameters {
  TestArray array;
  Grid grid;
};

/// One random input with its options. A test adds the parameters of its function.
class Trial {
 public:
  Trial(const Executor& executor, Size size, int seed, int lowest_rank = 1, int lowest_order = 0)
      : random(static_cast<std::uint64_t>(seed) * 2 + static_cast<unsigned>(size)),
        options(random_options(lowest_order)),
        shape(random_shape(size, lowest_rank)),
        executor_(executor),
        input_(executor, shape, random_type(random.chance(0.12)), random),
        seed_(seed) {
    options.axes = random_axes();
    if (is_complex(input_.view().type)) options.cval.imag(random.real(-9, 9));
    for (int part = 0; part < part_count(input_.view()); ++part) input_.set(part, random_values());
  }

  [[nodiscard]] Axes axes() const {
    const Axes all = detail::checked_axes(options.axes, shape.size());
    return options.batched && options.axes.empty() ? Axes(std::span(all.begin() + 1, all.end()))
                                                   : all;
  }

  /// Makes axis 0 that of the items. The input has rank 2 or more.
  void batch() {
    Axes others;
    for (const int axis : options.axes) {
      if (detail::checked_axis(axis, shape.size()) > 0) others.push_back(axis);
    }
    options.axes = others.empty() && !options.axes.empty() ? Axes{-1} : others;
    options.batched = true;
  }

  /// An array of parameters, after an axis of items if the call is batched. value_at(index) takes
  /// an index within `each`.
  template <class ValueAt>
  [[nodiscard]] Parameters parameters(const Shape& each, ValueAt value_at) {
    Shape whole = options.batched ? Shape{shape[0]} : Shape{};
    for (const Index extent : each) whole.push_back(extent);
    std::vector<double> values;
    for (Index item = 0; item < (options.batched ? shape[0] : 1); ++item)
      reference::detail::for_each_index(each,
                                        [&](const Shape& i) { values.push_back(value_at(i)); });
    TestArray array(executor_, whole, random.pick({ElementType::float32, ElementType::float64}),
                    random);
    array.set(0, values);
    Grid grid{whole, array.get(0)};
    return {std::move(array), std::move(grid)};
  }

  /// One value an interpolated axis, from the axis's length.
  template <class F>
  auto per_axis(F f) {
    PerAxis<decltype(f(Index{}))> values;
    for (const int axis : axes()) values.push_back(f(shape[axis]));
    return values;
  }

  /// Near or on the samples and the halves between them, or far outside.
  double position(Index length) {
    const auto n = static_cast<double>(length);
    const double x =
        random.chance(0.8) ? random.real(-1.5, n + 0.5) : random.real(-3 * n - 20, 4 * n + 20);
    return random.chance(0.4) ? std::round(2 * x) / 2 : x;
  }

  /// The shape of some points, few enough for the reference to sum every tap of each.
  Shape points(int rank) {
    Shape result;
    Index room = axes().size() > 4 ? 12 : 1500;
    for (int i = 0; i < rank; ++i) {
      result.push_back(random.integer<Index>(1, std::min<Index>(room, rank == 1 ? 700 : 40)));
      room /= result[i];
    }
    return result;
  }

  /// Checks run(input, output) against want(part, options) for each part of the input.
  template <class Run, class Want>
  void check(const std::string& parameters, Run run, Want want) {
    if (options.order == 3 && random.chance(0.3)) options.keys = random.pick({-0.5, -0.75});
    if (random.chance(0.3)) options.channel_cvals = random_channel_cvals();
    std::vector<Grid> wanted;
    double scale = 0;
    if (options.mode == Mode::grid_constant)
      scale = std::abs(options.cval) + static_cast<double>(options.channel_cvals.size());
    for (int part = 0; part < part_count(input_.view()); ++part) {
      const Grid samples{shape, input_.get(part)};
      SampleOptions real = options;
      real.cval = detail::part_of(options.cval, part);
      for (auto& cval : real.channel_cvals) cval = detail::part_of(cval, part);
      wanted.push_back(want(samples, real));
      scale = std::max({scale, largest_magnitude(samples), largest_magnitude(wanted.back())});
    }
    const ElementType type =
        random.chance(0.4) ? input_.view().type : random_type(wanted.size() == 2);
    const TestArray output(executor_, wanted[0].shape, type, random);
    SCOPED_TRACE(detail::message("seed ", seed_, ": ", parameters, ", ", input_.description(),
                                 " to ", output.description(), ", order ", options.order, ", ",
                                 to_string(options.mode), ", cval ", options.cval, ", prefilter ",
                                 options.prefilter, ", float32 ", options.allow_float32, ", axes ",
                                 options.axes, ", keys ", options.keys.value_or(0), ", cvals ",
                                 options.channel_cvals.size(), ", batched ", options.batched));
    run(input_.view(), output.view());
    const auto tolerance =
        reference::ndimage_tolerance(scale, options.order, axes().size(), options.allow_float32);
    for (int part = 0; part < std::ssize(wanted); ++part) {
      expect_near(output.elements(part).view(), wanted[part], tolerance);
    }
    EXPECT_TRUE(output.gaps_are_untouched());
  }

  Random random;
  SampleOptions options;
  Shape shape;

 private:
  static void expect_near(const AnyView& got, const Grid& want,
                          const reference::Tolerance& tolerance) {
    detail::visit_real_type(got.type, [&](auto element) {
      const View typed(reinterpret_cast<const decltype(element)*>(got.data), got.shape);
      const reference::Comparison comparison = reference::compare(typed, want, tolerance);
      EXPECT_TRUE(comparison.ok()) << comparison;
    });
  }

  /// Empty if the input has no channels.
  [[nodiscard]] std::vector<std::complex<double>> random_channel_cvals() {
    int axis = shape.size() - 1;
    while (axis >= 0 && detail::contains(axes(), axis)) --axis;
    if (axis < (options.batched ? 1 : 0)) return {};
    std::vector<std::complex<double>> cvals(shape[axis], options.cval);
    for (auto& cval : cvals) cval += static_cast<double>(random.integer<Index>(0, shape[axis]));
    return cvals;
  }

  SampleOptions random_options(int lowest_order) {
    return {.order = std::max(lowest_order, random.pick({0, 1, 1, 1, 2, 3, 3, 4, 5})),
            .mode = static_cast<Mode>(random.integer(0, 7)),
            .cval = random.pick({0.0, 2.5, -7.25, 300.0, 1.0 / 3}),
            .prefilter = random.chance(0.85),
            .allow_float32 = random.chance(0.3)};
  }

  Shape random_shape(Size size, int lowest_rank) {
    const int rank =
        std::max(lowest_rank, size == Size::small ? random.pick({1, 2, 2, 3, 3, 4, 5, 6, 8})
                                                  : random.pick({1, 2, 2, 2, 3, 3, 4}));
    Index room = size == Size::tiled ? 40000 : 1500 / rank;
    Shape result = Shape::filled(rank, 1);
    for (const int axis : random.permutation(rank)) {
      const Index longest = size == Size::small
                                ? 24 / rank + 1
                                : random.pick<Index>({30, 200, 800, rank == 1 ? 9000 : 800});
      result[axis] = random.integer<Index>(size == Size::small ? 1 : longest / 3, longest);
      result[axis] = std::min(result[axis], room);
      room /= result[axis];
    }
    return result;
  }

  /// The reference's work grows as (order + 1)^axes, and a pad's as 25^axes.
  Axes random_axes() {
    const bool pads = options.prefilter && options.order > 1 &&
                      (options.mode == Mode::nearest || options.mode == Mode::grid_constant);
    int most = options.order > 1 ? 9 - options.order : kMaxRank;
    if (pads) most = element_count(shape) > 2000 ? 2 : 3;
    if (shape.size() <= most && random.chance(0.7)) return {};
    const Axes order = random.permutation(shape.size());
    Axes chosen;
    for (int i = random.integer(0, std::min(most, shape.size()) - 1); i >= 0; --i) {
      chosen.push_back(order[i] - (random.chance(0.3) ? shape.size() : 0));
    }
    return chosen;
  }

  ElementType random_type(bool complex) {
    using enum ElementType;
    if (complex) return random.pick({complex64, complex128});
    return random.chance(0.5)
               ? random.pick({uint8, float32, float64})
               : static_cast<ElementType>(random.integer(0, static_cast<int>(bfloat16)));
  }

  /// Small whole numbers make ties, and a wide range saturates the narrow types.
  std::vector<double> random_values() {
    const bool is_half = input_.view().type == ElementType::float16;
    const double range =
        random.pick({1.0, 4.0, 300.0, 300.0, is_half ? 1e4 : 7e4, is_half ? 1e4 : 1e19});
    const bool whole = random.chance(0.5);
    std::vector<double> values(element_count(shape));
    for (double& value : values) {
      value = random.real(-range / 2, range);
      if (whole) value = std::round(value);
    }
    return values;
  }

  Executor executor_;
  TestArray input_;
  int seed_;
};

void try_filter(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed, 1, 2);
  const SplineFilterOptions options{trial.options.order, trial.options.mode,
                                    trial.options.allow_float32, trial.options.axes};
  trial.options.cval = 0;
  trial.check(
      "spline_filter",
      [&](auto& in, auto& out) { detail::ndimage::spline_filter(executor, in, out, options); },
      [&](const Grid& in, auto&) { return reference::spline_filter(in, options); });
}

void try_zoom(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed);
  double growth = 1;
  const PerAxis<double> factors = trial.per_axis([&](Index length) {
    const double ties = (2.0 * static_cast<double>(length) - 1) / static_cast<double>(length);
    double factor = trial.random.pick({1.0, 2.0, 0.5, 1.5, ties, trial.random.real(0.01, 1),
                                       trial.random.real(0.8, 3), length < 30 ? 20.0 : 0.9});
    if (growth * factor > (size == Size::small && trial.shape.size() < 4 ? 60 : 4)) factor = 0.75;
    growth *= factor;
    return factor;
  });
  const bool grid_mode = trial.random.chance(0.5);
  const bool keep_edge = trial.random.chance(0.3);
  const auto extended = [&](const SampleOptions& o) {
    return ZoomOptions{o.order,   o.mode,          o.cval, o.prefilter, grid_mode,
                       keep_edge, o.allow_float32, o.axes, o.keys,      o.channel_cvals};
  };
  trial.check(
      detail::message("zoom ", factors, " grid ", grid_mode, " keep_edge ", keep_edge),
      [&](auto& in, auto& out) {
        detail::ndimage::zoom(executor, in, factors, out, extended(trial.options));
      },
      [&](const Grid& in, auto& options) {
        return reference::zoom(in, factors, extended(options));
      });
}

void try_shift(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed);
  const PerAxis<double> shifts = trial.per_axis([&](Index length) {
    return trial.random.pick({0.0, 0.5, -2.0, trial.random.real(-3, 3), trial.position(length)});
  });
  trial.check(
      detail::message("shift ", shifts),
      [&](auto& in, auto& out) {
        detail::ndimage::shift(executor, in, shifts, out, trial.options);
      },
      [&](const Grid& in, auto& options) { return reference::shift(in, shifts, options); });
}

void check_affine(const Executor& executor, Trial& trial, const AffineMap& map) {
  trial.check(
      detail::message("affine ", ::testing::PrintToString(map.matrix.values()), " + ", map.offset),
      [&](auto& in, auto& out) {
        detail::ndimage::affine_transform(executor, in, map, out, trial.options);
      },
      [&](const Grid& in, auto& options) { return reference::affine_transform(in, map, options); });
}

void try_diagonal(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed);
  const PerAxis<double> diagonal = trial.per_axis([&](Index) {
    return trial.random.pick(
        {1.0, -1.0, 0.0, 0.5, trial.random.real(-2, 2), trial.random.real(-40, 40)});
  });
  const PerAxis<double> offset = trial.per_axis(
      [&](Index length) { return trial.random.chance(0.3) ? 0.0 : trial.position(length); });
  const Shape extents = trial.per_axis(
      [&](Index length) { return trial.random.integer<Index>(1 + length / 2, length + 1); });
  check_affine(executor, trial, {std::vector(diagonal.begin(), diagonal.end()), offset, extents});
}

void try_matrix(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed);
  const int rank = trial.axes().size();
  const Shape points =
      trial.points(trial.random.chance(0.7) ? rank : trial.random.integer(1, rank));
  std::vector<double> matrix(static_cast<std::size_t>(rank) * points.size());
  for (double& value : matrix)
    value = trial.random.pick({0.0, 0.5, 1.0, trial.random.real(-1, 1)}) / rank;
  const PerAxis<double> offset =
      trial.per_axis([&](Index length) { return trial.position(length) / 3; });
  check_affine(executor, trial, {view(matrix, {rank, points.size()}), offset, points});
}

void try_rotate(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed, 2);
  const Axes order = trial.random.permutation(trial.shape.size());
  trial.options.axes = {order[0], order[1]};
  const double degrees =
      trial.random.pick({90.0, -180.0, 630.0, 30.0, trial.random.real(-400, 400)});
  const bool reshape =
      trial.random.chance(0.5) && std::max(trial.shape[order[0]], trial.shape[order[1]]) < 60;
  const auto extended = [&](const SampleOptions& o) {
    return RotateOptions{o.order,         o.mode, o.cval, o.prefilter,    reshape,
                         o.allow_float32, o.axes, o.keys, o.channel_cvals};
  };
  trial.check(
      detail::message("rotate ", degrees),
      [&](auto& in, auto& out) {
        detail::ndimage::rotate(executor, in, detail::ndimage::Turn(degrees), out,
                                extended(trial.options));
      },
      [&](const Grid& in, auto& options) {
        return reference::rotate(in, degrees, extended(options));
      });
}

void try_coordinates(const Executor& executor, Size size, int seed) {
  using enum ElementType;
  Trial trial(executor, size, seed);
  const Axes axes = trial.axes();
  const Shape points = trial.points(
      trial.random.integer(1, std::min(5, kMaxRank - trial.shape.size() + axes.size())));
  Grid table{{axes.size()}, {}};
  for (const Index extent : points) table.shape.push_back(extent);
  for (const int axis : axes) {
    for (Index i = 0; i < element_count(points); ++i)
      table.values.push_back(trial.position(trial.shape[axis]));
  }
  TestArray coordinates(executor, table.shape,
                        trial.random.pick({float64, float64, float32, float32, int32, float16}),
                        trial.random);
  coordinates.set(0, table.values);
  table.values = coordinates.get(0);
  const bool prepared = trial.random.chance(0.3);
  trial.check(
      detail::message(prepared ? "Spline at " : "map_coordinates ", coordinates.description()),
      [&](auto& in, auto& out) {
        if (!prepared)
          return detail::ndimage::map_coordinates(executor, in, coordinates.view(), out,
                                                  trial.options);
        detail::ndimage::sample(executor,
                                *detail::ndimage::make_spline(executor, in, trial.options),
                                coordinates.view(), out);
      },
      [&](const Grid& in, auto& options) {
        return reference::map_coordinates(in, table, options);
      });
}

void try_mapping(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed);
  const Shape points = trial.points(
      trial.random.integer(1, std::min(4, kMaxRank - trial.shape.size() + trial.axes().size())));
  auto mapping = [](std::span<const Index> index, std::span<double> position) {
    for (std::size_t r = 0; r < position.size(); ++r) {
      position[r] = 0.75 * static_cast<double>(index[r % index.size()]) +
                    std::sin(static_cast<double>(index.back()));
    }
  };
  const auto fill = [&](const detail::ndimage::CoordinateBlock& block) {
    detail::ndimage::evaluate_mapping(mapping, block);
  };
  trial.check(
      "geometric_transform",
      [&](auto& in, auto& out) {
        detail::ndimage::geometric_transform(executor, in, {MemorySpace::host, fill}, out,
                                             trial.options);
      },
      [&](const Grid& in, auto& options) {
        return reference::geometric_transform(in, mapping, points, options);
      });
}

/// A trial that is usually batched.
Trial trial_with_items(const Executor& executor, Size size, int seed) {
  Trial trial(executor, size, seed, 2);
  if (trial.random.chance(0.7)) trial.batch();
  return trial;
}

/// Entries of a homogeneous matrix, with a perspective if `is_projective`.
double matrix_entry(Trial& trial, const Shape& at, bool is_projective) {
  const int rank = trial.axes().size();
  if (at[0] == rank) {
    if (at[1] == rank) return 1;
    return is_projective ? trial.random.pick({0.0, -0.25, trial.random.real(-0.1, 0.1)}) : 0;
  }
  if (at[1] == rank) return trial.position(trial.shape[trial.axes()[static_cast<int>(at[0])]]) / 3;
  return trial.random.pick({0.0, 0.5, 1.0, trial.random.real(-1, 1)}) / rank;
}

/// Matrices and offsets in arrays, which may be on the device, in each of SciPy's forms.
void try_stored_maps(const Executor& executor, Size size, int seed) {
  Trial trial = trial_with_items(executor, size, seed);
  const int rank = trial.axes().size();
  const Shape points = trial.points(rank);
  const auto form =
      trial.random.pick<Shape>({{rank}, {rank, rank}, {rank, rank + 1}, {rank + 1, rank + 1}});
  const Parameters matrix = trial.parameters(form, [&](const Shape& at) {
    return matrix_entry(trial, {at[0], at[at.size() - 1]}, false);
  });
  const Parameters offsets = trial.parameters({trial.random.pick({1, rank})}, [&](const Shape& at) {
    return matrix_entry(trial, {at[0], rank}, false);
  });
  using Matrix = AffineMap::Matrix;
  const bool has_offsets = trial.random.chance(0.7);
  const AffineMap map{Matrix(matrix.array.view()), 0.25, points,
                      has_offsets ? Matrix(offsets.array.view()) : Matrix()};
  const AffineMap same{matrix.grid.view(), 0.25, points,
                       has_offsets ? Matrix(offsets.grid.view()) : Matrix()};
  trial.check(
      detail::message("affine ", matrix.array.description(), " + ", offsets.array.description()),
      [&](auto& in, auto& out) {
        detail::ndimage::affine_transform(executor, in, map, out, trial.options);
      },
      [&](const Grid& in, auto& options) {
        return reference::affine_transform(in, same, options);
      });
}

void try_stored_shifts(const Executor& executor, Size size, int seed) {
  Trial trial = trial_with_items(executor, size, seed);
  const Parameters shifts = trial.parameters({trial.axes().size()}, [&](const Shape&) {
    return trial.random.pick({0.0, 0.5, -2.0, trial.random.real(-3, 3)});
  });
  trial.check(
      detail::message("shift ", shifts.array.description()),
      [&](auto& in, auto& out) {
        detail::ndimage::shift(executor, in, AffineMap::Matrix(shifts.array.view()), out,
                               trial.options);
      },
      [&](const Grid& in, auto& options) { return reference::shift(in, shifts.grid, options); });
}

void try_projective(const Executor& executor, Size size, int seed) {
  Trial trial = trial_with_items(executor, size, seed);
  const int rank = trial.axes().size();
  const Shape points = trial.points(rank);
  const Parameters matrix = trial.parameters(
      {rank + 1, rank + 1}, [&](const Shape& at) { return matrix_entry(trial, at, true); });
  const ProjectiveMap map{AffineMap::Matrix(matrix.array.view()), points};
  trial.check(
      detail::message("projective ", matrix.array.description()),
      [&](auto& in, auto& out) {
        detail::ndimage::projective_transform(executor, in, map, out, trial.options);
      },
      [&](const Grid& in, auto& options) {
        return reference::projective_transform(in, {matrix.grid.view(), points}, options);
      });
}

/// Tables of coordinates or of displacements. The latter are exact in binary, so that ties agree.
void try_item_tables(const Executor& executor, Size size, int seed) {
  Trial trial = trial_with_items(executor, size, seed);
  const Axes axes = trial.axes();
  if (axes.size() + 2 > kMaxRank) return;  // No table has that many axes.
  const bool displaces = trial.random.chance(0.5);
  Shape each{axes.size()};
  for (const Index extent : trial.points(displaces ? axes.size() : 1)) each.push_back(extent);
  const Parameters table = trial.parameters(each, [&](const Shape& at) {
    const double x = trial.position(trial.shape[axes[static_cast<int>(at[0])]]);
    return displaces ? std::round(x * 16) / 64 : x;
  });
  const Placement from{.spacing = 2.0, .origin = -1.0};
  const Placement to{.spacing = 0.5};
  trial.check(
      detail::message(displaces ? "warp " : "map_coordinates ", table.array.description()),
      [&](auto& in, auto& out) {
        displaces
            ? detail::ndimage::warp(executor, in, table.array.view(), from, to, out, trial.options)
            : detail::ndimage::map_coordinates(executor, in, table.array.view(), out,
                                               trial.options);
      },
      [&](const Grid& in, auto& options) {
        return displaces ? reference::warp(in, table.grid, from, to, options)
                         : reference::map_coordinates(in, table.grid, options);
      });
}

class RandomCalls : public BackendTest {
 protected:
  void sweep(void (*attempt)(const Executor&, Size, int), Size size, int count) const {
    for (int seed = 0; seed < sweep_length(count) && !HasFailure(); ++seed)
      attempt(executor(), size, seed);
  }
};

TEST_P(RandomCalls, Filter) { sweep(try_filter, Size::small, 150); }
TEST_P(RandomCalls, Zoom) { sweep(try_zoom, Size::small, 400); }
TEST_P(RandomCalls, Shift) { sweep(try_shift, Size::small, 200); }
TEST_P(RandomCalls, Diagonal) { sweep(try_diagonal, Size::small, 200); }
TEST_P(RandomCalls, Matrix) { sweep(try_matrix, Size::small, 200); }
TEST_P(RandomCalls, Rotate) { sweep(try_rotate, Size::small, 100); }
TEST_P(RandomCalls, Coordinates) { sweep(try_coordinates, Size::small, 400); }
TEST_P(RandomCalls, Mapping) { sweep(try_mapping, Size::small, 60); }
TEST_P(RandomCalls, StoredMaps) { sweep(try_stored_maps, Size::small, 200); }
TEST_P(RandomCalls, StoredShifts) { sweep(try_stored_shifts, Size::small, 80); }
TEST_P(RandomCalls, Projective) { sweep(try_projective, Size::small, 100); }
TEST_P(RandomCalls, ItemTables) { sweep(try_item_tables, Size::small, 150); }
TEST_P(RandomCalls, LongFilter) { sweep(try_filter, Size::tiled, 50); }
TEST_P(RandomCalls, LongZoom) { sweep(try_zoom, Size::tiled, 70); }
TEST_P(RandomCalls, LongShift) { sweep(try_shift, Size::tiled, 40); }
TEST_P(RandomCalls, LongDiagonal) { sweep(try_diagonal, Size::tiled, 40); }
TEST_P(RandomCalls, LongRotate) { sweep(try_rotate, Size::tiled, 30); }

BATTEN_ON_EVERY_BACKEND(RandomCalls);

}  // namespace
}  // namespace batten::testing
