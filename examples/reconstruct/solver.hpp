// CG-SENSE: conjugate gradients on the normal equations, sense.normal(x) = sense.adjoint(samples).
//
// This is the variant that is known as conjugate residuals. Each step minimises the residual's norm
// over a larger space, so that norm falls at every step.
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>

#include "reconstruct.hpp"

namespace reconstruct {

/// Algebra has a type Vector in the executor's memory, and two functions:
///   dot(a, b) is the real part of the inner product, summed in double;
///   add_scaled(a, scale, b, result) sets result, which may be a or b, to a + scale b.
template <class Algebra>
Solution solve(const batten::Executor& executor, batten::Sense<float>& sense,
               const Samples& samples, int steps) {
  using Values = typename Algebra::Vector;
  const auto size = static_cast<std::size_t>(batten::element_count(sense.shape()));
  const auto shaped = [&](Values& values) { return batten::view(values, sense.shape()); };
  Values image(size);
  Values residual(size);
  Values direction(size);
  Values normal_residual(size);
  Values normal_direction(size);
  sense.adjoint(samples, shaped(residual));
  const double initial = Algebra::dot(residual, residual);

  Solution solution;
  const auto start = std::chrono::steady_clock::now();
  for (double previous = 1; std::ssize(solution.residuals) < steps;) {
    sense.normal(shaped(residual), shaped(normal_residual));
    const double energy = Algebra::dot(residual, normal_residual);
    Algebra::add_scaled(residual, energy / previous, direction, direction);
    Algebra::add_scaled(normal_residual, energy / previous, normal_direction, normal_direction);
    previous = energy;

    const double length = energy / Algebra::dot(normal_direction, normal_direction);
    Algebra::add_scaled(image, length, direction, image);
    Algebra::add_scaled(residual, -length, normal_direction, residual);
    solution.residuals.push_back(std::sqrt(Algebra::dot(residual, residual) / initial));
    if (solution.residuals.back() < sense.eps()) break;
  }
  solution.time = std::chrono::steady_clock::now() - start;
  solution.image.resize(size);
  batten::copy(executor, image, solution.image);
  return solution;
}

}  // namespace reconstruct
