// Meshes of several layouts of points, and griddata onto a grid.
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "harness.hpp"
#include "tests/support/point_sets.hpp"

namespace batten::bench {
namespace {

using testing::Layout;

/// A GPU's sizes would keep a CPU for minutes.
Index sized(Index count) { return executor().is_cuda() ? count : count / 4; }

Array<double> make_points(Layout layout, int dimensions, Index count) {
  const std::vector<double> all = testing::PointMaker(layout, dimensions, count).coordinates();
  return upload(executor(), view(all, {std::ssize(all) / dimensions, dimensions}));
}

/// The nodes of a grid over the unit box, in order or shuffled.
Array<double> make_queries(int dimensions, Index count, bool shuffled) {
  return make_points(shuffled ? Layout::uniform : Layout::lattice, dimensions, count);
}

template <class... Parts>
std::string name_of(const Parts&... parts) {
  std::ostringstream name;
  (name << ... << parts);
  return name.str();
}

void add_delaunay(int dimensions, Index count, Layout layout) {
  add(name_of("delaunay/", dimensions, "d/", count, "/", layout), [=](benchmark::State& state) {
    const Array<double> points = make_points(layout, dimensions, count);
    measure(state, [&] { benchmark::DoNotOptimize(Delaunay(executor(), points).simplices()); });
  });
}

/// Shows what a CPU's other threads gain.
void add_serial_delaunay(int dimensions, Index count) {
  if (executor().is_cuda()) return;
  add(name_of("delaunay/", dimensions, "d/", count, "/uniform/one_thread"),
      [=](benchmark::State& state) {
        const Array<double> points = make_points(Layout::uniform, dimensions, count);
        measure(state, [&] { benchmark::DoNotOptimize(Delaunay(cpu(1), points).simplices()); });
      });
}

struct Job {
  const char* method;
  int dimensions;
  Index points;
  Index queries;
};

void add_griddata(const Job& job, Layout layout, bool shuffled, bool extrapolate = false) {
  add(name_of("griddata/", job.dimensions, "d/", job.method, "/", layout,
              shuffled ? "/shuffled" : "", extrapolate ? "/extrapolate" : ""),
      [=](benchmark::State& state) {
        const Array<double> points = make_points(layout, job.dimensions, job.points);
        const Array<double> values = noise<double>({points.shape()[0]});
        const Array<double> queries = make_queries(job.dimensions, job.queries, shuffled);
        const GriddataOptions options{.method = parse_griddata_method(job.method),
                                      .extrapolate = extrapolate};
        measure(state, [&] {
          benchmark::DoNotOptimize(griddata(executor(), points, values, queries, options));
        });
      });
}

void add_apply(const Job& job) {
  add("apply_weights/2d", [=](benchmark::State& state) {
    const GriddataWeights weights(executor(), make_points(Layout::uniform, 2, job.points),
                                  make_queries(2, job.queries, false));
    const Array<double> values = noise<double>({job.points});
    measure(state, [&] { benchmark::DoNotOptimize(weights.apply(values)); });
  });
  add("adjoint_of_weights/2d", [=](benchmark::State& state) {
    const GriddataWeights weights(executor(), make_points(Layout::uniform, 2, job.points),
                                  make_queries(2, job.queries, false));
    const Array<double> values = noise<double>(weights.shape());
    measure(state, [&] { benchmark::DoNotOptimize(weights.adjoint(values)); });
  });
}

/// A dense track and one far station, which make a fan of long thin triangles.
void add_fan(Index count) {
  add(name_of("find_simplex/fan/", count), [=](benchmark::State& state) {
    std::vector<double> points{0.5, 1};
    for (Index i = 0; i < count; ++i)
      points.insert(points.end(), {static_cast<double>(i) / static_cast<double>(count), 0});
    const Delaunay mesh(executor(), view(points, {count + 1, 2}));
    const Array<double> queries = make_queries(2, count, true);
    measure(state, [&] { benchmark::DoNotOptimize(mesh.find_simplex(queries)); });
  });
}

void add_interpn(Index side, Index count) {
  std::vector<double> axis(side);
  for (Index i = 0; i < side; ++i) axis[i] = static_cast<double>(i) / static_cast<double>(side - 1);
  add(name_of("interpn/", side, "^3/", count), [=](benchmark::State& state) {
    const Array<float> values = noise<float>({side, side, side});
    const Array<double> queries = make_queries(3, count, true);
    measure(state, [&] {
      benchmark::DoNotOptimize(
          interpn(executor(), {axis, axis, axis}, values, queries, {.bounds_error = false}));
    });
  });
  add(name_of("interpn_adjoint/", side, "^3/", count), [=](benchmark::State& state) {
    const Array<double> queries = make_queries(3, count, true);
    const Array<float> values = noise<float>({queries.shape()[0]});
    measure(state, [&] {
      benchmark::DoNotOptimize(interpn_adjoint(executor(), {axis, axis, axis}, values, queries,
                                               {.bounds_error = false}));
    });
  });
}

}  // namespace

void add_interpolate() {
  const Index in_2d = sized(1'000'000);
  const Index in_3d = sized(200'000);
  const Index queries = sized(Index{2048} * 2048);
  for (const Layout layout : testing::kEveryLayout) add_delaunay(2, in_2d, layout);
  for (const Layout layout : testing::kEveryLayout) add_delaunay(3, in_3d, layout);
  add_serial_delaunay(2, in_2d);
  add_serial_delaunay(3, in_3d);
  add_delaunay(2, 10 * in_2d, Layout::uniform);
  add_delaunay(2, 1000, Layout::uniform);
  for (const Job& job : {Job{"nearest", 2, in_2d, queries}, Job{"linear", 2, in_2d, queries},
                         Job{"cubic", 2, in_2d, queries}, Job{"linear", 3, in_3d, queries / 2}}) {
    for (const Layout layout : {Layout::uniform, Layout::lattice, Layout::clustered})
      add_griddata(job, layout, false);
    add_griddata(job, Layout::uniform, true);
  }
  add_griddata({"linear", 2, in_2d, queries}, Layout::turned_lattice, false, true);
  add_apply({"linear", 2, in_2d, queries});
  add_fan(in_2d / 10);
  for (const Index count : {Index{10}, in_2d}) add_interpn(256, count);
}

}  // namespace batten::bench
