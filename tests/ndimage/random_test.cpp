// Seeded random calls and their adjoints against the reference, over functions, options, types and
// layouts.
#include <cmath>
#include <span>
#include <vector>

#include <batten/reference/filter.hpp>
#include <batten/reference/physical.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/ndimage/trial.hpp"

namespace batten::testing {
namespace {

void try_filter(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed, 1, 2);
  const SplineFilterOptions options{trial.options.order, trial.options.mode,
                                    trial.options.allow_float32, trial.options.axes};
  trial.options.cval = 0;
  trial.check(
      "spline_filter",
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::spline_filter(executor, in, out, options, task);
      },
      [&](const Grid& in, auto&) { return reference::spline_filter(in, options); });
}

void try_zoom(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed);
  double growth = 1;
  const PerAxis<double> factors = trial.per_axis([&](Index length) {
    const double ties = (2.0 * static_cast<double>(length) - 1) / static_cast<double>(length);
    double factor = trial.random.pick({1.0, 2.0, 0.5, 1.5, ties, trial.random.real(0.01, 1),
                                       trial.random.real(0.8, 3), length < 30 ? 20.0 : 0.9});
    if (growth * factor > (subject.size == Size::small && trial.shape.size() < 4 ? 60 : 4))
      factor = 0.75;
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
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::zoom(executor, in, factors, out, extended(trial.options), task);
      },
      [&](const Grid& in, auto& options) {
        return reference::zoom(in, factors, extended(options));
      });
}

void try_shift(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed);
  const PerAxis<double> shifts = trial.per_axis([&](Index length) {
    return trial.random.pick({0.0, 0.5, -2.0, trial.random.real(-3, 3), trial.position(length)});
  });
  trial.check(
      detail::message("shift ", shifts),
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::shift(executor, in, shifts, out, trial.options, task);
      },
      [&](const Grid& in, auto& options) { return reference::shift(in, shifts, options); });
}

void check_affine(const Executor& executor, Trial& trial, const AffineMap& map) {
  trial.check(
      detail::message("affine ", ::testing::PrintToString(map.matrix.values()), " + ", map.offset),
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::affine_transform(executor, in, map, out, trial.options, task);
      },
      [&](const Grid& in, auto& options) { return reference::affine_transform(in, map, options); });
}

void try_diagonal(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed);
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

void try_matrix(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed);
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

void try_rotate(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed, 2);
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
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::rotate(executor, in, detail::ndimage::Turn(degrees), out,
                                extended(trial.options), task);
      },
      [&](const Grid& in, auto& options) {
        return reference::rotate(in, degrees, extended(options));
      });
}

void try_coordinates(const Executor& executor, Subject subject, int seed) {
  using enum ElementType;
  Trial trial(executor, subject, seed);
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
  const bool prepared = trial.random.chance(0.3) && !subject.is_adjoint;
  trial.check(
      detail::message(prepared ? "Spline at " : "map_coordinates ", coordinates.description()),
      [&](auto& in, auto& out, const Task& task) {
        if (!prepared)
          return detail::ndimage::map_coordinates(executor, in, coordinates.view(), out,
                                                  trial.options, task);
        detail::ndimage::sample(executor,
                                *detail::ndimage::make_spline(executor, in, trial.options),
                                coordinates.view(), out);
      },
      [&](const Grid& in, auto& options) {
        return reference::map_coordinates(in, table, options);
      });
}

void try_mapping(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed);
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
      [&](auto& in, auto& out, const Task&) {
        detail::ndimage::geometric_transform(executor, in, {MemorySpace::host, fill}, out,
                                             trial.options);
      },
      [&](const Grid& in, auto& options) {
        return reference::geometric_transform(in, mapping, points, options);
      });
}

/// A trial that is usually batched.
Trial trial_with_items(const Executor& executor, Subject subject, int seed) {
  Trial trial(executor, subject, seed, 2);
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
void try_stored_maps(const Executor& executor, Subject subject, int seed) {
  Trial trial = trial_with_items(executor, subject, seed);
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
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::affine_transform(executor, in, map, out, trial.options, task);
      },
      [&](const Grid& in, auto& options) {
        return reference::affine_transform(in, same, options);
      });
}

void try_stored_shifts(const Executor& executor, Subject subject, int seed) {
  Trial trial = trial_with_items(executor, subject, seed);
  const Parameters shifts = trial.parameters({trial.axes().size()}, [&](const Shape&) {
    return trial.random.pick({0.0, 0.5, -2.0, trial.random.real(-3, 3)});
  });
  trial.check(
      detail::message("shift ", shifts.array.description()),
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::shift(executor, in, AffineMap::Matrix(shifts.array.view()), out,
                               trial.options, task);
      },
      [&](const Grid& in, auto& options) { return reference::shift(in, shifts.grid, options); });
}

void try_projective(const Executor& executor, Subject subject, int seed) {
  Trial trial = trial_with_items(executor, subject, seed);
  const int rank = trial.axes().size();
  const Shape points = trial.points(rank);
  const Parameters matrix = trial.parameters(
      {rank + 1, rank + 1}, [&](const Shape& at) { return matrix_entry(trial, at, true); });
  const ProjectiveMap map{AffineMap::Matrix(matrix.array.view()), points};
  trial.check(
      detail::message("projective ", matrix.array.description()),
      [&](auto& in, auto& out, const Task& task) {
        detail::ndimage::projective_transform(executor, in, map, out, trial.options, task);
      },
      [&](const Grid& in, auto& options) {
        return reference::projective_transform(in, {matrix.grid.view(), points}, options);
      });
}

/// Tables of coordinates or of displacements. The latter are exact in binary, so that ties agree.
void try_item_tables(const Executor& executor, Subject subject, int seed) {
  Trial trial = trial_with_items(executor, subject, seed);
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
      [&](auto& in, auto& out, const Task& task) {
        displaces ? detail::ndimage::warp(executor, in, table.array.view(), from, to, out,
                                          trial.options, task)
                  : detail::ndimage::map_coordinates(executor, in, table.array.view(), out,
                                                     trial.options, task);
      },
      [&](const Grid& in, auto& options) {
        return displaces ? reference::warp(in, table.grid, from, to, options)
                         : reference::map_coordinates(in, table.grid, options);
      });
}

class RandomCalls : public BackendTest {
 protected:
  void sweep(void (*attempt)(const Executor&, Subject, int), Size size, int count) const {
    for (int seed = 0; seed < sweep_length(count) && !HasFailure(); ++seed)
      attempt(executor(), {size}, seed);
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

class RandomAdjoints : public BackendTest {
 protected:
  /// The host launcher is slow at a scatter's barriers, so it takes fewer.
  void sweep(void (*attempt)(const Executor&, Subject, int), Size size, int count) const {
    for (int seed = 0; seed < sweep_length(is_emulated() ? count / 3 : count) && !HasFailure();
         ++seed)
      attempt(executor(), {size, true}, seed);
  }
};

TEST_P(RandomAdjoints, Filter) { sweep(try_filter, Size::small, 60); }
TEST_P(RandomAdjoints, Zoom) { sweep(try_zoom, Size::small, 150); }
TEST_P(RandomAdjoints, Shift) { sweep(try_shift, Size::small, 60); }
TEST_P(RandomAdjoints, Diagonal) { sweep(try_diagonal, Size::small, 60); }
TEST_P(RandomAdjoints, Matrix) { sweep(try_matrix, Size::small, 60); }
TEST_P(RandomAdjoints, Rotate) { sweep(try_rotate, Size::small, 40); }
TEST_P(RandomAdjoints, Coordinates) { sweep(try_coordinates, Size::small, 150); }
TEST_P(RandomAdjoints, StoredMaps) { sweep(try_stored_maps, Size::small, 60); }
TEST_P(RandomAdjoints, StoredShifts) { sweep(try_stored_shifts, Size::small, 30); }
TEST_P(RandomAdjoints, Projective) { sweep(try_projective, Size::small, 40); }
TEST_P(RandomAdjoints, ItemTables) { sweep(try_item_tables, Size::small, 60); }
TEST_P(RandomAdjoints, LongZoom) { sweep(try_zoom, Size::tiled, 20); }
TEST_P(RandomAdjoints, LongDiagonal) { sweep(try_diagonal, Size::tiled, 15); }
TEST_P(RandomAdjoints, LongRotate) { sweep(try_rotate, Size::tiled, 10); }

BATTEN_ON_EVERY_BACKEND(RandomAdjoints);

}  // namespace
}  // namespace batten::testing
