// Turning rows into vector lanes and back, by the shuffles that every CPU has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace batten::detail {

/// How many rows a CPU takes at once.
inline constexpr int kLanes = 16;

template <class T>
using Lanes = std::array<T, kLanes>;

/// Transposes squares of T whose rows fill a 16-byte vector.
template <class T>
class SquareTransposer {
 public:
  static constexpr int kSide = 16 / sizeof(T);

  /// from(i) and to(i) give the address of row i.
  template <class From, class To>
  static void transpose(From from, To to) {
    Square square;
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(&square.rows[i], from(i), sizeof(Vector));
    // Each perfect shuffle turns the bits of an element's place by one.
#pragma GCC unroll 4
    for (int turned = 1; turned < kSide; turned *= 2) square = shuffled(square);
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(to(i), &square.rows[i], sizeof(Vector));
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;
  using Vector [[gnu::vector_size(16)]] = Bits;

  struct Square {
    Vector rows[kSide];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute.
  };

  template <int First, int... I>
  static Vector interleaved(Vector a, Vector b, std::integer_sequence<int, I...> /*places*/) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, (First + I / 2 + I % 2 * kSide)...);
#else
    return __builtin_shuffle(a, b, Vector{(First + I / 2 + I % 2 * kSide)...});
#endif
  }

  static Square shuffled(const Square& square) {
    constexpr auto kPlaces = std::make_integer_sequence<int, kSide>();
    Square result;
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      const Vector a = square.rows[i];
      const Vector b = square.rows[i + kSide / 2];
      result.rows[2 * i] = interleaved<0>(a, b, kPlaces);
      result.rows[2 * i + 1] = interleaved<kSide / 2>(a, b, kPlaces);
    }
    return result;
  }
};

/// lanes[i][l] = rows[l][i], for each i below `count`.
template <class T>
void rows_to_lanes(const Lanes<const T*>& rows, int count, Lanes<T>* lanes) {
  constexpr int kSide = SquareTransposer<T>::kSide;
  int i = 0;
  for (; i + kSide <= count; i += kSide) {
    for (int l = 0; l < kLanes; l += kSide) {
      SquareTransposer<T>::transpose([&](int k) { return rows[l + k] + i; },
                                     [&](int k) { return &lanes[i + k][l]; });
    }
  }
  for (; i < count; ++i) {
    for (int l = 0; l < kLanes; ++l) lanes[i][l] = rows[l][i];
  }
}

/// rows[l * pitch + i] = lanes[i][l]. `count` is a multiple of kLanes.
template <class T>
void lanes_to_rows(const Lanes<T>* lanes, int count, T* rows, std::ptrdiff_t pitch) {
  constexpr int kSide = SquareTransposer<T>::kSide;
  for (int l = 0; l < kLanes; l += kSide) {
    for (int i = 0; i < count; i += kSide) {
      SquareTransposer<T>::transpose([&](int k) { return &lanes[i + k][l]; },
                                     [&](int k) { return rows + (l + k) * pitch + i; });
    }
  }
}

}  // namespace batten::detail
