// batten takes Thrust's vectors as they are. Both work on the default stream here, so they stay in
// order, and only the dot products wait.
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/transform.h>
#include <cuda/std/functional>

#include "solver.hpp"

namespace reconstruct {
namespace {

using Complex = thrust::complex<float>;

struct RealProduct {
  __host__ __device__ double operator()(Complex x, Complex y) const {
    return double{x.real()} * y.real() + double{x.imag()} * y.imag();
  }
};

struct AddScaled {
  float scale;

  __host__ __device__ Complex operator()(Complex x, Complex y) const { return x + scale * y; }
};

struct ThrustAlgebra {
  using Vector = thrust::device_vector<Complex>;

  static double dot(const Vector& a, const Vector& b) {
    return thrust::inner_product(a.begin(), a.end(), b.begin(), 0.0, cuda::std::plus<double>(),
                                 RealProduct());
  }

  static void add_scaled(const Vector& a, double scale, const Vector& b, Vector& result) {
    thrust::transform(thrust::cuda::par_nosync, a.begin(), a.end(), b.begin(), result.begin(),
                      AddScaled{static_cast<float>(scale)});
  }
};

}  // namespace

Solution solve_on_gpu(const batten::Executor& executor, batten::Sense<float>& sense,
                      const Samples& samples, int steps) {
  return solve<ThrustAlgebra>(executor, sense, samples, steps);
}

}  // namespace reconstruct
