// Turning rows into vector lanes and back, by the shuffles that every CPU has.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace batten::detail::image {

/// How many rows a CPU takes at once.
inline constexpr int kLanes = 16;

template <class T>
using Lanes = std::array<T, kLanes>;

/// Transposes squares of T whose rows have 16 bytes, with that many side by side in each vector.
template <class T, int Squares>
class Transposer {
 public:
  static constexpr int kSide = 16 / sizeof(T);
  static constexpr int kWidth = Squares * kSide;

  /// Reads kWidth items at from(i) for each i below kSide, and writes kSide at to(i) for each i
  /// below kWidth.
  template <class From, class To>
  static void transpose(From from, To to) {
    Block block;
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) {
      Vector row;
      std::memcpy(&row, from(i), sizeof(row));
      block.rows[i] = row;
    }
    // Each perfect shuffle turns the bits of an element's place by one.
#pragma GCC unroll 4
    for (int turned = 1; turned < kSide; turned *= 2) shuffle(block);
#pragma GCC unroll 32
    for (int i = 0; i < kWidth; ++i) {
      const Vector row = block.rows[i / Squares];
      std::memcpy(to(i / Squares + i % Squares * kSide),
                  reinterpret_cast<const T*>(&row) + i % Squares * kSide, 16);
    }
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;
  using Vector [[gnu::vector_size(16 * Squares)]] = Bits;

  struct Block {
    Vector rows[kSide];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute.
  };

  /// Where place i takes from, to interleave two vectors from place `first` of each square.
  static constexpr int source(int i, int first) {
    return i / kSide * kSide + first + i % kSide / 2 + i % 2 * kWidth;
  }

  template <int First, int... I>
  static void interleave(const Vector& a, const Vector& b, Vector& result,
                         std::integer_sequence<int, I...> /*places*/) {
#ifdef __clang__
    result = __builtin_shufflevector(a, b, source(I, First)...);
#else
    result = __builtin_shuffle(a, b, Vector{source(I, First)...});
#endif
  }

  static void shuffle(Block& block) {
    constexpr auto kPlaces = std::make_integer_sequence<int, kWidth>();
    Block result;
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      interleave<0>(block.rows[i], block.rows[i + kSide / 2], result.rows[2 * i], kPlaces);
      interleave<kSide / 2>(block.rows[i], block.rows[i + kSide / 2], result.rows[2 * i + 1],
                            kPlaces);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) block.rows[i] = result.rows[i];
  }
};

/// lanes[i][l] = rows[l][i], for each i below `count`. `Wide` asks for vectors of 32 bytes.
template <bool Wide, class T>
void rows_to_lanes(const Lanes<const T*> rows, int count, Lanes<T>* lanes) {
  using Block = Transposer<T, Wide ? 2 : 1>;
  if (count < Block::kWidth) {
    for (int i = 0; i < count; ++i) {
      for (int l = 0; l < kLanes; ++l) lanes[i][l] = rows[l][i];
    }
    return;
  }
  for (int l = 0; l < kLanes; l += Block::kSide) {
    for (int next = 0; next < count; next += Block::kWidth) {
      const std::ptrdiff_t i = std::min(next, count - Block::kWidth);
      Block::transpose([&](int k) { return rows[l + k] + i; },
                       [&](int k) { return &lanes[i + k][l]; });
    }
  }
}

/// rows[l * pitch + i] = lanes[i][l], for each i below `pitch`, which is a multiple of kLanes.
template <bool Wide, class T>
void lanes_to_rows(const Lanes<T>* lanes, std::ptrdiff_t pitch, T* rows) {
  using Block = Transposer<T, (Wide && sizeof(T) > 1) ? 2 : 1>;
  for (int l = 0; l < kLanes; l += Block::kWidth) {
    for (std::ptrdiff_t i = 0; i < pitch; i += Block::kSide) {
      Block::transpose([&](int k) { return &lanes[i + k][l]; },
                       [&](int k) { return rows + (l + k) * pitch + i; });
    }
  }
}

}  // namespace batten::detail::image
