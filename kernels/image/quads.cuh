// Writing four samples at once.
#pragma once

#include <array>
#include <cstdint>

#include <batten/image/detail/samples.hpp>

#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

template <class T>
struct alignas(4 * sizeof(T)) Quad {
  std::array<T, 4> samples;
};

/// Writes the first `count` samples, which may be none or more than four, one after another.
template <class T>
BATTEN_DEVICE void store_quad(std::byte* address, const Quad<T> quad, int count) {
  if (count >= 4 && reinterpret_cast<std::uintptr_t>(address) % sizeof(quad) == 0) [[likely]] {
    return store_global(reinterpret_cast<Quad<T>*>(address), quad);
  }
  BATTEN_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (i < count) reinterpret_cast<T*>(address)[i] = quad.samples[i];
  }
}

/// Writes one channel of the four pixels of an output row from x on, or of as many as there are.
template <class T>
BATTEN_DEVICE void store_channel(const ResizeJob& job, std::byte* row, int x, int channel,
                                 const Quad<T> quad) {
  const Normalization& how = job.normalization;
  const int count = job.output.width - x;
  if (!how.enabled || job.output.column_stride != (how.to_half ? 2 : 4)) {
    BATTEN_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) store_sample(job, row, x + i, channel, quad.samples[i]);
    }
    return;
  }
  channel = output_channel(how, channel);
  Quad<float> wide;
  BATTEN_UNROLL
  for (int i = 0; i < 4; ++i)
    wide.samples[i] = normalized(how, static_cast<float>(quad.samples[i]), channel);
  std::byte* const address = row + job.output.offset(x, channel);
  if (!how.to_half) return store_quad(address, wide, count);
  const auto half = [&](int i) { return Half(wide.samples[i]); };
  store_quad(address, Quad<Half>{{half(0), half(1), half(2), half(3)}}, count);
}

}  // namespace batten::detail::gpu
