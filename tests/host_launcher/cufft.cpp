// Stands in for kernels/core/cufft.cpp, with Eigen's FFT.
#include "kernels/core/cufft.hpp"

#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace batten::detail::gpu {
namespace {

template <class Real>
void transform(const FftBatch& batch, std::complex<Real>* data, int sign) {
  const Index size = element_count(batch.shape);
  Eigen::FFT<Real> fft({}, Eigen::FFT<Real>::Unscaled);
  Index inner = size;
  for (const Index length : batch.shape) {
    inner /= length;
    std::vector<std::complex<Real>> input(length);
    std::vector<std::complex<Real>> output(length);
    for (Index array = 0; array < batch.count; ++array) {
      for (Index line = 0; line < size / length; ++line) {
        std::complex<Real>* const first =
            data + array * batch.distance +
            (line / inner * length * inner + line % inner) * batch.stride;
        for (Index i = 0; i < length; ++i) input[i] = first[i * inner * batch.stride];
        if (sign > 0) {
          fft.inv(output.data(), input.data(), length);
        } else {
          fft.fwd(output.data(), input.data(), length);
        }
        for (Index i = 0; i < length; ++i) first[i * inner * batch.stride] = output[i];
      }
    }
  }
}

}  // namespace

Fft::Fft(const Executor& executor, const FftBatch& batch)
    : batch_(batch), device_(executor.device()) {}

Fft::~Fft() { handle_ = 0; }

void Fft::run(const Executor& /*executor*/, void* data, int sign, void* /*scratch*/) const {
  if (batch_.is_double) return transform(batch_, static_cast<std::complex<double>*>(data), sign);
  transform(batch_, static_cast<std::complex<float>*>(data), sign);
}

}  // namespace batten::detail::gpu
