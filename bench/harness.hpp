// What the benchmarks share. They run on the GPU if there is one, unless given --cpu.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include <batten/batten.hpp>

namespace batten::bench {

[[nodiscard]] const Executor& executor();

// Each subject has one, which calls add().
void add_curves();
void add_image();
void add_interpolate();
void add_ndimage();
void add_neighbors();
void add_nufft();
void add_pipelines();
void add_volumes();

void add(const std::string& name, std::function<void(benchmark::State&)> body);

/// Times `call`, and waits for the executor after each.
void measure(benchmark::State& state, const std::function<void()>& call);

/// Times `call`, which must read and write `bytes` in all. It reports the time, the bytes a second,
/// and as `copies` the multiple of a plain copy that moves as many bytes, timed just before.
void measure(benchmark::State& state, Index bytes, const std::function<void()>& call);

/// An array in the executor's memory, with value_at(i) as its i-th element.
template <class T, class ValueAt>
[[nodiscard]] Array<T> tabulate(const Shape& shape, ValueAt value_at) {
  Array<T> host(cpu(), shape);
  for (Index i = 0, size = host.size(); i < size; ++i) host.data()[i] = static_cast<T>(value_at(i));
  return upload(executor(), host);
}

/// A fixed pseudo-random number in [0, 1) for each i.
[[nodiscard]] inline double uniform(Index i) {
  auto bits = static_cast<std::uint64_t>(i + 1);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31U)) * 0x9e3779b97f4a7c15U;
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

/// Values in [0, 256). They repeat after a million or so, which makes large arrays quick to set up.
template <class T>
[[nodiscard]] Array<T> noise(const Shape& shape) {
  constexpr Index kPeriod = 1'000'003;
  const Array<T> period = tabulate<T>({kPeriod}, [](Index i) { return 256 * uniform(i); });
  Array<T> array(executor(), shape);
  for (Index done = 0; done < array.size(); done += kPeriod) {
    const Index count = std::min(kPeriod, array.size() - done);
    copy(executor(), period.view().slice(0, 0, count),
         view(array, {array.size()}).slice(0, done, done + count));
  }
  return array;
}

template <class... T>
[[nodiscard]] Index bytes_of(const Array<T>&... arrays) {
  return ((arrays.size() * Index{sizeof(T)}) + ...);
}

}  // namespace batten::bench
