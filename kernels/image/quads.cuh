// Writing four samples at once.
#pragma once

#include <array>
#include <cstdint>

#include <batten/image/detail/samples.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/image/gpu.hpp"

namespace batten::detail::image::gpu {

template <class T>
struct alignas(4 * sizeof(T)) Quad {
  std::array<T, 4> items;

  BATTEN_DEVICE static Quad of(T a, T b, T c, T d) { return {{a, b, c, d}}; }
  BATTEN_DEVICE T operator[](int i) const { return items[i]; }
};

/// An array of bytes would be taken apart into four registers.
template <>
struct Quad<std::uint8_t> {
  std::uint32_t word;

  /// Saturates.
  BATTEN_DEVICE static Quad of(int a, int b, int c, int d) { return {pack_bytes(a, b, c, d)}; }
  BATTEN_DEVICE std::uint8_t operator[](int i) const {
    return static_cast<std::uint8_t>(word >> (8 * i));
  }
};

/// The quad whose item i is f(i).
template <class T, class F>
BATTEN_DEVICE Quad<T> make_quad(F f) {
  return Quad<T>::of(f(0), f(1), f(2), f(3));
}

/// Whether the quad at `address`, and the one below it in every row, can be stored in one piece.
template <class T>
BATTEN_DEVICE bool is_aligned_column(const std::byte* address, Index row_stride) {
  return (reinterpret_cast<std::uintptr_t>(address) | row_stride) % sizeof(Quad<T>) == 0;
}

/// Writes the first `count` samples, which may be none or more than four, one after another.
template <class T>
BATTEN_DEVICE void store_quad(std::byte* address, const Quad<T> quad, int count) {
  if (count >= 4 && is_aligned_column<T>(address, 0)) return store_global(address, quad);
  BATTEN_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (i < count) reinterpret_cast<T*>(address)[i] = quad[i];
  }
}

/// Writes one channel of the four pixels of an output row from x on, or of as many as there are.
template <class T>
BATTEN_DEVICE void store_channel(const ResizeJob& job, std::byte* row, int x, int channel,
                                 const Quad<T> quad) {
  const Normalization& how = job.normalization;
  const int count = job.output.width - x;
  if (!how.enabled || job.output.column_stride != (how.type == ElementType::float32 ? 4 : 2)) {
    BATTEN_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) store_sample(job, row, x + i, channel, quad[i]);
    }
    return;
  }
  channel = output_channel(how, channel);
  const auto wide = make_quad<float>(
      [&](int i) { return normalized(how, static_cast<float>(quad[i]), channel); });
  std::byte* const address = row + job.output.offset(x, channel);
  if (how.type == ElementType::float32) return store_quad(address, wide, count);
  const auto store_as = [&]<class Narrow>(Narrow) {
    store_quad(address, make_quad<Narrow>([&](int i) { return Narrow(wide[i]); }), count);
  };
  how.type == ElementType::float16 ? store_as(Half{}) : store_as(BFloat16{});
}

}  // namespace batten::detail::image::gpu
