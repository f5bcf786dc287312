// What the tests of the NUFFT share.
#pragma once

#include <complex>
#include <numbers>
#include <vector>

#include <batten/reference/nufft.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {

using reference::ComplexVector;
using reference::PointLists;
using reference::relative_error;

inline constexpr double kPi = std::numbers::pi;

/// Of mean 0, and exact in float.
inline ComplexVector random_complex(Index count, std::uint64_t seed) {
  Random random(seed);
  ComplexVector values(count);
  for (auto& value : values) {
    const auto real = static_cast<float>(random.real(-1, 1));
    value = {real, static_cast<float>(random.real(-1, 1))};
  }
  return values;
}

template <class Real>
std::vector<std::complex<Real>> narrowed(const ComplexVector& values) {
  return {values.begin(), values.end()};
}

inline PointLists uniform_points(int rank, Index count, std::uint64_t seed, double low = -kPi,
                                 double high = kPi) {
  Random random(seed);
  PointLists points(rank, std::vector<double>(count));
  for (auto& axis : points) {
    for (double& x : axis) x = random.real(low, high);
  }
  return points;
}

/// Spokes through the origin in random directions, which crowd the centre.
inline PointLists radial_points(int rank, Index spokes, Index length) {
  const PointLists directions = uniform_points(rank, spokes, 7, -1, 1);
  PointLists points(rank);
  for (Index spoke = 0; spoke < spokes; ++spoke) {
    double square = 0;
    for (const auto& axis : directions) square += axis[spoke] * axis[spoke];
    for (Index i = 0; i < length; ++i) {
      const double radius = kPi * (2 * static_cast<double>(i) / static_cast<double>(length) - 1);
      for (int axis = 0; axis < rank; ++axis)
        points[axis].push_back(radius * directions[axis][spoke] / std::sqrt(square));
    }
  }
  return points;
}

/// |<Au, v> - <u, A* v>| / (|u| |v|), given u and v and what A and its adjoint make of them.
template <class Given, class Result>
double adjoint_defect(const Given& u, const Given& v, const Result& of_u, const Result& of_v) {
  const auto dot = [](const auto& a, const auto& b) {
    std::complex<long double> sum = 0;
    for (std::size_t i = 0; i < b.size(); ++i)
      sum += std::conj(std::complex<double>(a[i])) * std::complex<double>(b[i]);
    return sum;
  };
  return static_cast<double>(std::abs(dot(of_u, v) - dot(u, of_v)) /
                             std::sqrt(dot(u, u).real() * dot(v, v).real()));
}

/// `shape` with one more axis in front.
inline Shape batch_of(Index count, const Shape& shape) {
  Shape batch{count};
  for (const Index extent : shape) batch.push_back(extent);
  return batch;
}

inline CoordinateArrays axes_of(const PointLists& points) {
  if (points.size() == 1) return {points[0]};
  if (points.size() == 2) return {points[0], points[1]};
  return {points[0], points[1], points[2]};
}

}  // namespace batten::testing
