#include <algorithm>
#include <functional>
#include <numeric>

#include "solver.hpp"

namespace reconstruct {
namespace {

using Complex = std::complex<float>;

struct HostAlgebra {
  using Vector = std::vector<Complex>;

  static double dot(const Vector& a, const Vector& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                 [](Complex x, Complex y) {
                                   return double{x.real()} * y.real() + double{x.imag()} * y.imag();
                                 });
  }

  static void add_scaled(const Vector& a, double scale, const Vector& b, Vector& result) {
    std::ranges::transform(a, b, result.begin(),
                           [=](Complex x, Complex y) { return x + static_cast<float>(scale) * y; });
  }
};

}  // namespace

Solution solve_on_cpu(const batten::Executor& executor, batten::Sense<float>& sense,
                      const Samples& samples, int steps) {
  return solve<HostAlgebra>(executor, sense, samples, steps);
}

}  // namespace reconstruct
