// The NUFFT as the sum that defines it. Phases are formed in long double.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <numbers>
#include <vector>

#include <batten/nufft/options.hpp>
#include <batten/reference/compare.hpp>

namespace batten::reference {

/// One list of coordinates for each axis.
using PointLists = std::vector<std::vector<double>>;

/// The frequencies of an array of modes, in row-major order.
[[nodiscard]] inline PointLists frequencies(const Shape& modes,
                                            ModeOrder order = ModeOrder::ascending) {
  PointLists lists(modes.size());
  detail::for_each_index(modes, [&](const Shape& index) {
    for (int axis = 0; axis < modes.size(); ++axis) {
      const Index count = modes[axis];
      const Index place = order == ModeOrder::fft ? (index[axis] + count / 2) % count : index[axis];
      const Index frequency = place - count / 2;
      lists[axis].push_back(static_cast<double>(frequency));
    }
  });
  return lists;
}

/// Type 3 of one vector. The three transforms ignore options.eps.
[[nodiscard]] inline ComplexVector nufft3(const PointLists& points, const ComplexVector& strengths,
                                          const PointLists& targets,
                                          const NufftOptions& options = {}) {
  detail::require(!points.empty() && points.size() == targets.size(),
                  "the points and the targets must have one rank");
  ComplexVector sums(targets[0].size());
  for (std::size_t l = 0; l < sums.size(); ++l) {
    std::complex<long double> sum = 0;
    for (std::size_t j = 0; j < strengths.size(); ++j) {
      long double phase = 0;
      for (std::size_t axis = 0; axis < points.size(); ++axis)
        phase += static_cast<long double>(points[axis].at(j)) * targets[axis].at(l);
      const auto angle =
          static_cast<double>(std::remainder(phase, 2 * std::numbers::pi_v<long double>));
      sum += strengths[j] * std::polar(1.0, options.sign.value_or(1) * angle);
    }
    sums[l] = sum;
  }
  return sums;
}

/// Type 1 of one vector.
[[nodiscard]] inline ComplexVector nufft1(const PointLists& points, const ComplexVector& strengths,
                                          const Shape& modes, const NufftOptions& options = {}) {
  return reference::nufft3(points, strengths, frequencies(modes, options.mode_order), options);
}

/// Type 2 of one vector, whose `values` are those of an array of the shape `modes`.
[[nodiscard]] inline ComplexVector nufft2(const PointLists& points, const ComplexVector& values,
                                          const Shape& modes, const NufftOptions& options = {}) {
  return reference::nufft3(frequencies(modes, options.mode_order), values, points,
                           {.sign = options.sign.value_or(-1)});
}

}  // namespace batten::reference
