// The steps of imaging pipelines: smoothing, anti-aliased resizes, labels and logits.
#include <cstdint>
#include <string>

#include "harness.hpp"

namespace batten::bench {
namespace {

Index side() { return executor().is_cuda() ? 512 : 128; }

Shape cube(Index length) { return {length, length, length}; }

void add_gaussian(int sigma) {
  add("gaussian_filter/sigma:" + std::to_string(sigma), [=](benchmark::State& state) {
    const auto volume = noise<float>(cube(side()));
    Array<float> output(executor(), volume.shape());
    measure(state, bytes_of(volume, output),
            [&] { gaussian_filter(executor(), volume, sigma, output, {.allow_float32 = true}); });
  });
}

/// `reduce` is called with a volume and an output of a quarter of its side.
template <class Reduce>
void add_reduction(const std::string& name, Reduce reduce) {
  add(name, [=](benchmark::State& state) {
    const auto volume = noise<std::int16_t>(cube(side()));
    Array<float> output(executor(), cube(side() / 4));
    measure(state, bytes_of(volume, output), [&] { reduce(volume, output); });
  });
}

void time_labels(benchmark::State& state) {
  const Index length = side() / 2;
  const auto labels = tabulate<std::uint8_t>(cube(length), [&](Index i) {
    const Index cell = (i / length / length / 16 * 64 + i / length % length / 16) * 64;
    return 30 * uniform(cell + i % length / 16);
  });
  Array<std::uint8_t> output(executor(), cube(3 * length / 2));
  const ZoomOptions options{
      .order = 1, .mode = Mode::nearest, .grid_mode = true, .labels = Labels::nearest};
  measure(state, bytes_of(labels, output), [&] { zoom_to(executor(), labels, output, options); });
}

void time_argmax(benchmark::State& state) {
  const Index length = side() / 4;
  const auto logits = noise<float>({30, length, length, length});
  Array<std::uint8_t> output(executor(), cube(2 * length));
  measure(state, bytes_of(logits, output),
          [&] { resize_argmax(executor(), logits, output, {.allow_float32 = true}); });
}

void time_local_holes(benchmark::State& state) {
  const auto volume = noise<float>(cube(side() / 2));
  Array<float> output(executor(), volume.shape());
  measure(state, bytes_of(volume, output),
          [&] { shift(executor(), volume, 0.3, output, {.nan_policy = NanPolicy::local}); });
}

}  // namespace

void add_pipelines() {
  for (const int sigma : {2, 16}) add_gaussian(sigma);
  for (const int order : {1, 3}) {
    add_reduction("rescale_to/order:" + std::to_string(order), [=](const auto& in, auto& out) {
      rescale_to(executor(), in, out, {.order = order});
    });
  }
  add_reduction("local_mean_to",
                [](const auto& in, auto& out) { local_mean_to(executor(), in, out); });
  add_reduction("block_mean",
                [](const auto& in, auto& out) { block_mean(executor(), in, {4}, out); });
  add("zoom_to/labels", time_labels);
  add("resize_argmax", time_argmax);
  add("shift/local_holes", time_local_holes);
}

}  // namespace batten::bench
