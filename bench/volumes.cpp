// Rectilinear grids, gradients, warps, regions and streamed calls.
#include <cmath>
#include <cstdint>
#include <string>

#include "harness.hpp"

namespace batten::bench {
namespace {

Index side() { return executor().is_cuda() ? 256 : 64; }

Shape cube() { return {side(), side(), side()}; }

void add_grid(const std::string& method) {
  add("regular_grid/" + method, [=](benchmark::State& state) {
    const auto axis = tabulate<double>({side()}, [](Index i) {
      return std::pow(static_cast<double>(i) / static_cast<double>(side() - 1), 1.2);
    });
    const auto values = noise<double>(cube());
    const auto queries = tabulate<double>({values.size(), 3}, uniform);
    const RegularGridInterpolator grid(
        executor(), {axis, axis, axis}, values,
        {.method = parse_regular_grid_method(method), .bounds_error = false});
    Array<double> output(executor(), {values.size()});
    measure(state, bytes_of(values, queries, output), [&] { grid(queries, output); });
  });
}

/// A displacement of a few samples, which with `with_indices` is added to each point's own index.
Array<float> waves(bool with_indices) {
  const Index count = element_count(cube());
  return tabulate<float>({3, side(), side(), side()}, [&](Index i) {
    const Shape index{i / side() / side() % side(), i / side() % side(), i % side()};
    const auto axis = static_cast<int>(i / count);
    return 3 * std::sin(static_cast<double>(index[(axis + 1) % 3]) / 20) +
           static_cast<double>(with_indices ? index[axis] : 0);
  });
}

void time_gradient(benchmark::State& state) {
  const auto volume = noise<float>(cube());
  const Spline spline(executor(), volume, {.mode = Mode::mirror});
  const auto points = waves(true);
  Array<float> output(executor(), points.shape());
  measure(state, bytes_of(volume, points, output), [&] { spline.gradient(points, output); });
}

void time_warp(benchmark::State& state) {
  const auto volume = noise<float>(cube());
  const auto field = waves(false);
  Array<float> output(executor(), cube());
  measure(state, bytes_of(volume, field, output),
          [&] { warp(executor(), volume, field, {}, {}, output, {.order = 1}); });
}

void time_resample(benchmark::State& state) {
  const auto volume = noise<std::int16_t>(cube());
  Array<std::int16_t> output(executor(), cube());
  measure(state, bytes_of(volume, output),
          [&] { resample(executor(), volume, {{2.5, 0.7, 0.7}}, {0.69}, output); });
}

void time_region(benchmark::State& state) {
  const auto plan = Resampling::zoom({10'000, 10'000, 10'000}, 1.1);
  const Region region{{5000, 0, 7000}, cube()};
  const auto block = noise<std::uint8_t>(plan.input_region(region).shape());
  Array<std::uint8_t> output(executor(), cube());
  measure(state, bytes_of(block, output), [&] { plan.compute(executor(), block, region, output); });
}

void time_stream(benchmark::State& state) {
  const auto volume = download(noise<std::uint8_t>({4 * side(), 4 * side(), 4 * side()}));
  Array<std::uint8_t> output(cpu(), zoom_shape(volume.shape(), 1.1));
  const Executor limited = executor().with_streaming({.memory_budget = volume.size()});
  measure(state, [&] { zoom(limited, volume, 1.1, output); });
}

}  // namespace

void add_volumes() {
  for (const char* method : {"nearest", "linear", "cubic", "quintic", "pchip"}) add_grid(method);
  add("spline/gradient", time_gradient);
  add("physical/warp", time_warp);
  add("physical/resample", time_resample);
  add("blocks/region", time_region);
  add("blocks/stream", time_stream);
}

}  // namespace batten::bench
