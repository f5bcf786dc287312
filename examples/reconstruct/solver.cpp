// Conjugate gradients on the normal equations A^H W A x = A^H W b, where A is type 2, A^H is type 1
// and W holds the weights. Each step minimises the weighted norm of b - A x over a larger space, so
// that norm falls. The CGLS form keeps b - A x at hand.
//
// The vector arithmetic stays on the host, with sums in double. A CUDA executor stages host arrays
// through device memory at each transform; to save those copies, keep the vectors on the device.
#include <cmath>
#include <cstddef>

#include "reconstruct.hpp"

namespace reconstruct {
namespace {

/// No weights means weights of 1.
double squared_norm(const Vector& values, std::span<const float> weights = {}) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += (weights.empty() ? 1.0 : weights[i]) * std::norm(std::complex<double>(values[i]));
  }
  return sum;
}

/// result = a + scale b. The result may be a or b.
void add_scaled(const Vector& a, double scale, const Vector& b, Vector& result) {
  for (std::size_t i = 0; i < a.size(); ++i) result[i] = a[i] + static_cast<float>(scale) * b[i];
}

}  // namespace

Vector solve(batten::NufftPlan<float>& plan, const batten::Shape& shape, const Vector& samples,
             std::span<const float> weights, int iterations,
             const std::function<void(int step, double residual)>& report) {
  Vector image(static_cast<std::size_t>(batten::element_count(shape)));
  Vector gradient(image.size());
  Vector direction(image.size());
  Vector residual = samples;
  Vector scratch(samples.size());
  const double initial = squared_norm(samples, weights);
  double previous_slope = 1;

  for (int step = 1; step <= iterations; ++step) {
    for (std::size_t j = 0; j < residual.size(); ++j) scratch[j] = weights[j] * residual[j];
    plan.type1(scratch, batten::view(gradient, shape));
    const double slope = squared_norm(gradient);
    if (slope == 0) break;
    add_scaled(gradient, slope / previous_slope, direction, direction);
    previous_slope = slope;

    plan.type2(batten::view(direction, shape), scratch);
    const double length = slope / squared_norm(scratch, weights);
    add_scaled(image, length, direction, image);
    add_scaled(residual, -length, scratch, residual);

    const double relative = std::sqrt(squared_norm(residual, weights) / initial);
    report(step, relative);
    if (relative < plan.eps()) break;
  }
  return image;
}

}  // namespace reconstruct
