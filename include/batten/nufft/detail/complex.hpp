#pragma once

#include <batten/core/detail/portable.hpp>

namespace batten::detail::nufft {

/// Laid out as std::complex, and aligned so that a GPU moves it with one instruction.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  BATTEN_INLINE void add(Real weight, const Complex& other) {
    re += weight * other.re;
    im += weight * other.im;
  }

  template <class Other>
  [[nodiscard]] BATTEN_INLINE Complex<Other> as() const {
    return {static_cast<Other>(re), static_cast<Other>(im)};
  }
};

template <class Real>
BATTEN_INLINE Complex<Real> conj(const Complex<Real>& z) {
  return {z.re, -z.im};
}

template <class Real>
BATTEN_INLINE Complex<Real> operator+(const Complex<Real>& a, const Complex<Real>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
BATTEN_INLINE Complex<Real> operator-(const Complex<Real>& a, const Complex<Real>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Real>
BATTEN_INLINE Complex<Real> operator*(Real weight, const Complex<Real>& z) {
  return {weight * z.re, weight * z.im};
}

template <class Real>
BATTEN_INLINE Complex<Real> operator*(const Complex<Real>& a, const Complex<Real>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

}  // namespace batten::detail::nufft
