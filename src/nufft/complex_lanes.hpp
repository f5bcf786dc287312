// One complex number from each of several lines, as two of the CPU's vectors.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

#include <batten/core/shape.hpp>
#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft::host {

/// The numbers in a vector, and so the lines that are transformed at once. It divides a grid's
/// cells along every axis.
template <class Real>
inline constexpr int kLanes = 32 / sizeof(Real);

template <class Real>
struct alignas(64) ComplexLanes {
  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute.
  typedef Real Vector __attribute__((vector_size(32)));

  Vector re;
  Vector im;

  [[nodiscard]] static ComplexLanes filled(const Complex<Real>& z) {
    return {Vector{} + z.re, Vector{} + z.im};
  }

  /// From consecutive numbers.
  [[nodiscard]] static ComplexLanes load(const Complex<Real>* first) {
    Halves halves;
    std::memcpy(&halves.low, first, sizeof(Vector));
    std::memcpy(&halves.high, first + kHalf, sizeof(Vector));
    return split(halves, kEveryLane);
  }

  void store(Complex<Real>* first) const {
    const Halves halves = joined(kEveryLane);
    std::memcpy(first, &halves.low, sizeof(Vector));
    std::memcpy(first + kHalf, &halves.high, sizeof(Vector));
  }

  /// From numbers that are `pitch` apart.
  [[nodiscard]] static ComplexLanes load(const Complex<Real>* first, Index pitch) {
    Halves halves;
    gather(first, pitch, halves.low);
    gather(first + kHalf * pitch, pitch, halves.high);
    return split(halves, kEveryLane);
  }

  void store(Complex<Real>* first, Index pitch) const {
    const Halves halves = joined(kEveryLane);
    scatter(halves.low, first, pitch);
    scatter(halves.high, first + kHalf * pitch, pitch);
  }

  friend ComplexLanes conj(const ComplexLanes& z) { return {z.re, -z.im}; }

  friend ComplexLanes operator+(const ComplexLanes& a, const ComplexLanes& b) {
    return {a.re + b.re, a.im + b.im};
  }

  friend ComplexLanes operator*(const ComplexLanes& a, const ComplexLanes& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

 private:
  static constexpr int kHalf = kLanes<Real> / 2;
  static constexpr std::make_index_sequence<kLanes<Real>> kEveryLane{};

  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute.
  typedef double Words __attribute__((vector_size(16)));

  /// The lanes as they lie in memory, with each number's parts side by side.
  struct Halves {
    Vector low;
    Vector high;
  };

  template <std::size_t... Lane>
  static ComplexLanes split(const Halves& halves, std::index_sequence<Lane...> /*lanes*/) {
    return {__builtin_shufflevector(halves.low, halves.high, 2 * Lane...),
            __builtin_shufflevector(halves.low, halves.high, 2 * Lane + 1 ...)};
  }

  template <std::size_t... Lane>
  [[nodiscard]] Halves joined(std::index_sequence<Lane...> /*lanes*/) const {
    return {__builtin_shufflevector(re, im, Lane / 2 + Lane % 2 * kLanes<Real>...),
            __builtin_shufflevector(re, im, kHalf + Lane / 2 + Lane % 2 * kLanes<Real>...)};
  }

  // These move 16 bytes or a whole number at a time, where the compiler would move single parts.

  static Words load_words(const Complex<Real>* first, Index pitch) {
    if constexpr (sizeof(Real) == 8) {
      return std::bit_cast<Words>(*first);
    } else {
      return Words{std::bit_cast<double>(*first), std::bit_cast<double>(first[pitch])};
    }
  }

  static void store_words(Words words, Complex<Real>* first, Index pitch) {
    if constexpr (sizeof(Real) == 8) {
      std::memcpy(first, &words, sizeof(words));
    } else {
      for (int k = 0; k < 2; ++k) {
        const double word = words[k];
        first[k * pitch] = std::bit_cast<Complex<Real>>(word);
      }
    }
  }

  static void gather(const Complex<Real>* first, Index pitch, Vector& half) {
    half = reinterpret_cast<Vector>(__builtin_shufflevector(
        load_words(first, pitch), load_words(first + kHalf / 2 * pitch, pitch), 0, 1, 2, 3));
  }

  static void scatter(const Vector& half, Complex<Real>* first, Index pitch) {
    std::array<Words, 2> words;
    std::memcpy(words.data(), &half, sizeof(half));
    store_words(words[0], first, pitch);
    store_words(words[1], first + kHalf / 2 * pitch, pitch);
  }
};

}  // namespace batten::detail::nufft::host
