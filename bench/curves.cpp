// Fitting and evaluating curves, columns and surfaces.
#include <string>
#include <utility>

#include "harness.hpp"

namespace batten::bench {
namespace {

constexpr Index kLevels = 137;

Index scale() { return executor().is_cuda() ? 10 : 1; }

/// Uneven points from 0 to about 1.
Array<double> points(Index count) {
  return tabulate<double>({count}, [&](Index i) {
    return (static_cast<double>(i) + 0.8 * uniform(i)) / static_cast<double>(count);
  });
}

void add_fit(const std::string& name, CurveMethod method, const Shape& shape, Index queries) {
  add(name, [=](benchmark::State& state) {
    const auto x = points(shape[0]);
    const auto y = noise<double>(shape);
    const auto at = points(queries);
    Array<double> output(executor(), {queries, shape[1]});
    measure(state, bytes_of(y, output), [&] { Curve(executor(), x, y, {method})(at, output); });
  });
}

void time_columns(benchmark::State& state) {
  const Index columns = 25'000 * scale();
  const auto x = tabulate<double>({kLevels, columns}, [&](Index i) {
    const Index level = i / columns;
    return (static_cast<double>(level) + 0.5 * uniform(i)) / kLevels;
  });
  const auto y = noise<double>(x.shape());
  const auto at = points(200);
  Array<double> output(executor(), {200, columns});
  measure(state, bytes_of(x, y, output), [&] { interp_columns(executor(), x, y, at, output); });
}

void time_surface(benchmark::State& state) {
  const auto x = points(200 * scale());
  const auto z = noise<double>({x.size(), x.size()});
  const auto at = points(4 * x.size());
  Array<double> output(executor(), {at.size(), at.size()});
  measure(state, bytes_of(z, output),
          [&] { Surface(executor(), {x, x}, z).on_grid({at, at}, output); });
}

}  // namespace

void add_curves() {
  using enum CurveMethod;
  for (const auto& [name, method] : {std::pair("cubic", cubic), std::pair("pchip", pchip),
                                     std::pair("bspline", bspline), std::pair("linear", linear)}) {
    add_fit(std::string("curve/many_lines/") + name, method, {kLevels, 25'000 * scale()}, 200);
    add_fit(std::string("curve/one_line/") + name, method, {100'000 * scale(), 1},
            1'000'000 * scale());
  }
  add("interp_columns", time_columns);
  add("surface", time_surface);
}

}  // namespace batten::bench
