// KDTree, natural neighbours, radial basis functions, and the linear method above 3-D.
#include <optional>
#include <string>

#include "harness.hpp"

namespace batten::bench {
namespace {

Index many() { return executor().is_cuda() ? 1'000'000 : 50'000; }

/// Clouds with different numbers share no points.
Array<double> cloud(Index count, Index dimensions, Index number) {
  return tabulate<double>({count, dimensions},
                          [&](Index i) { return uniform(i + (number << 32)); });
}

void add_tree(const std::string& name,
              const std::function<void(const KDTree&, const Array<double>&)>& use) {
  add("KDTree/" + name, [=](benchmark::State& state) {
    const auto points = cloud(many(), 3, 0);
    const auto queries = cloud(many(), 3, 1);
    measure(state, [&] { use(KDTree(executor(), points), queries); });
  });
}

void add_griddata(const std::string& name, GriddataMethod method, Index count, Index dimensions) {
  add("griddata/" + name, [=](benchmark::State& state) {
    const auto points = cloud(count, dimensions, 0);
    const auto queries = cloud(count, dimensions, 1);
    const auto values = noise<double>({count});
    Array<double> output(executor(), {count});
    measure(state, [&] { griddata(executor(), points, values, queries, output, {method}); });
  });
}

void add_rbf(const std::string& name, Index count, std::optional<Index> neighbors) {
  add("rbf/" + name, [=](benchmark::State& state) {
    const auto points = cloud(count, 2, 0);
    const auto queries = cloud(many(), 2, 1);
    const auto values = noise<double>({count});
    Array<double> output(executor(), {many()});
    measure(state, [&] {
      RbfInterpolator(executor(), points, values, {.neighbors = neighbors})(queries, output);
    });
  });
}

}  // namespace

void add_neighbors() {
  for (const Index k : {1, 8, 64}) {
    add_tree("nearest/" + std::to_string(k), [k](const KDTree& tree, const Array<double>& queries) {
      benchmark::DoNotOptimize(tree.query(queries, k));
    });
  }
  add_tree("radius", [](const KDTree& tree, const Array<double>& queries) {
    benchmark::DoNotOptimize(tree.query_radius(queries, 0.015));
  });
  add_griddata("natural", GriddataMethod::natural, many(), 2);
  add_griddata("linear_4d", GriddataMethod::linear, many() / 10, 4);
  add_griddata("linear_8d", GriddataMethod::linear, many() / 100, 8);
  add_rbf("global", executor().is_cuda() ? 5000 : 1000, std::nullopt);
  add_rbf("30_neighbors", many(), 30);
}

}  // namespace batten::bench
