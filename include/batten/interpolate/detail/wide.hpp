// Signed integers of several 64-bit limbs, in two's complement, with the lowest limb first.
#pragma once

#include <array>
#include <cstdint>

#include <batten/core/detail/portable.hpp>

namespace batten::detail::interpolate {

using Limb = std::uint64_t;
inline constexpr int kLimbBits = 64;

/// a * b + c + carry, whose upper limb replaces `carry`.
BATTEN_INLINE Limb multiply_add(Limb a, Limb b, Limb c, Limb& carry) {
  const __uint128_t sum = static_cast<__uint128_t>(a) * b + c + carry;
  carry = static_cast<Limb>(sum >> kLimbBits);
  return static_cast<Limb>(sum);
}

/// a + b + carry, whose upper limb replaces `carry`.
BATTEN_INLINE Limb add_limbs(Limb a, Limb b, Limb& carry) { return multiply_add(a, 1, b, carry); }

/// All ones if the number whose top limb this is is negative, and else 0.
BATTEN_INLINE Limb sign_mask(Limb top) { return Limb{0} - (top >> (kLimbBits - 1)); }

/// Sums wrap round. A product has the limbs of both factors.
template <int N>
struct Wide {
  std::array<Limb, N> limbs;
};

template <int N>
BATTEN_INLINE Wide<N> operator+(Wide<N> a, const Wide<N>& b) {
  Limb carry = 0;
  BATTEN_UNROLL
  for (int i = 0; i < N; ++i) a.limbs[i] = add_limbs(a.limbs[i], b.limbs[i], carry);
  return a;
}

template <int N>
BATTEN_INLINE Wide<N> operator-(Wide<N> a, const Wide<N>& b) {
  Limb carry = 1;
  BATTEN_UNROLL
  for (int i = 0; i < N; ++i) a.limbs[i] = add_limbs(a.limbs[i], ~b.limbs[i], carry);
  return a;
}

template <int N>
BATTEN_INLINE Wide<N> operator-(const Wide<N>& a) {
  return Wide<N>{} - a;
}

/// Takes `other` from the top limbs of `product` if `factor` is negative. That turns the product of
/// their limbs, read as unsigned, into the signed one.
template <int A, int B>
BATTEN_INLINE void correct_sign(Wide<A + B>& product, const Wide<A>& factor, const Wide<B>& other) {
  const Limb negative = sign_mask(factor.limbs[A - 1]);
  Limb carry = 1;
  BATTEN_UNROLL
  for (int i = 0; i < B; ++i)
    product.limbs[A + i] = add_limbs(product.limbs[A + i], ~(other.limbs[i] & negative), carry);
}

template <int A, int B>
BATTEN_INLINE Wide<A + B> operator*(const Wide<A>& a, const Wide<B>& b) {
  Wide<A + B> product{};
  BATTEN_UNROLL
  for (int i = 0; i < A; ++i) {
    Limb carry = 0;
    BATTEN_UNROLL
    for (int j = 0; j < B; ++j)
      product.limbs[i + j] = multiply_add(a.limbs[i], b.limbs[j], product.limbs[i + j], carry);
    product.limbs[i + B] = carry;
  }
  correct_sign(product, a, b);
  correct_sign(product, b, a);
  return product;
}

BATTEN_INLINE Wide<2> operator*(const Wide<1>& a, const Wide<1>& b) {
  const __int128_t product = static_cast<__int128_t>(static_cast<std::int64_t>(a.limbs[0])) *
                             static_cast<std::int64_t>(b.limbs[0]);
  return {static_cast<Limb>(product), static_cast<Limb>(product >> kLimbBits)};
}

/// The number significand * 2^exponent, which may be beyond the range of a double.
struct Scaled {
  double significand;
  int exponent;
};

/// An integer of `count` limbs times 2^exponent, to within 2 ulp. Its sign is exact.
BATTEN_INLINE Scaled to_scaled(const Limb* limbs, int count, int exponent) {
  const Limb negative = sign_mask(limbs[count - 1]);
  Limb carry = negative & 1U;
  Limb previous = 0;
  Limb high = 0;
  Limb low = 0;
  int top = 0;
  for (int i = 0; i < count; ++i) {
    const Limb limb = add_limbs(limbs[i] ^ negative, 0, carry);
    if (limb != 0) {
      high = limb;
      low = previous;
      top = i;
    }
    previous = limb;
  }
  if (high == 0) return {0, 0};
  const double magnitude = static_cast<double>(high) + static_cast<double>(low) * 0x1p-64;
  return {negative != 0 ? -magnitude : magnitude, exponent + kLimbBits * top};
}

}  // namespace batten::detail::interpolate
