// DFTs of a few numbers in registers, with a negative exponent.
#pragma once

#include <array>
#include <numbers>

#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft::gpu {

template <class Real>
BATTEN_INLINE Complex<Real> times_minus_i(const Complex<Real>& z) {
  return {z.im, -z.re};
}

template <class Real>
BATTEN_INLINE std::array<Complex<Real>, 2> dft(const std::array<Complex<Real>, 2>& z) {
  return {z[0] + z[1], z[0] - z[1]};
}

template <class Real>
BATTEN_INLINE std::array<Complex<Real>, 3> dft(const std::array<Complex<Real>, 3>& z) {
  const Complex<Real> sum = z[1] + z[2];
  const Complex<Real> even = z[0] - Real{0.5} * sum;
  const Complex<Real> odd = std::numbers::sqrt3_v<Real> / 2 * times_minus_i(z[1] - z[2]);
  return {z[0] + sum, even + odd, even - odd};
}

template <class Real>
BATTEN_INLINE std::array<Complex<Real>, 4> dft(const std::array<Complex<Real>, 4>& z) {
  const auto even = dft(std::array{z[0], z[2]});
  const auto odd = dft(std::array{z[1], z[3]});
  const Complex<Real> turned = times_minus_i(odd[1]);
  return {even[0] + odd[0], even[1] + turned, even[0] - odd[0], even[1] - turned};
}

template <class Real>
BATTEN_INLINE std::array<Complex<Real>, 5> dft(const std::array<Complex<Real>, 5>& z) {
  // Of one fifth of a turn, and of two.
  constexpr auto kCos1 = static_cast<Real>((std::numbers::phi - 1) / 2);
  constexpr auto kCos2 = static_cast<Real>(-std::numbers::phi / 2);
  constexpr auto kSin1 = static_cast<Real>(0.95105651629515357);
  constexpr auto kSin2 = static_cast<Real>(0.58778525229247313);
  const auto outer = dft(std::array{z[1], z[4]});
  const auto inner = dft(std::array{z[2], z[3]});
  const Complex<Real> even1 = z[0] + kCos1 * outer[0] + kCos2 * inner[0];
  const Complex<Real> even2 = z[0] + kCos2 * outer[0] + kCos1 * inner[0];
  const Complex<Real> odd1 = times_minus_i(kSin1 * outer[1] + kSin2 * inner[1]);
  const Complex<Real> odd2 = times_minus_i(kSin2 * outer[1] - kSin1 * inner[1]);
  return {z[0] + outer[0] + inner[0], even1 + odd1, even2 + odd2, even2 - odd2, even1 - odd1};
}

template <class Real>
BATTEN_INLINE std::array<Complex<Real>, 8> dft(const std::array<Complex<Real>, 8>& z) {
  constexpr Real kRootHalf = std::numbers::sqrt2_v<Real> / 2;
  const auto even = dft(std::array{z[0], z[2], z[4], z[6]});
  auto odd = dft(std::array{z[1], z[3], z[5], z[7]});
  odd[1] = kRootHalf * (times_minus_i(odd[1]) + odd[1]);
  odd[2] = times_minus_i(odd[2]);
  odd[3] = kRootHalf * (times_minus_i(odd[3]) - odd[3]);
  return {even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3],
          even[0] - odd[0], even[1] - odd[1], even[2] - odd[2], even[3] - odd[3]};
}

}  // namespace batten::detail::nufft::gpu
