// Stands in for kernels/core/cufft.cpp, with the CPU's FFT.
#include "kernels/core/cufft.hpp"

#include <vector>

#include "src/nufft/line_fft.hpp"

namespace batten::detail::gpu {
namespace {

using nufft::Complex;
using nufft::LineFft;

template <class Real>
void transform(const FftBatch& batch, Complex<Real>* data, int sign) {
  const Index size = element_count(batch.shape);
  Index inner = size;
  for (const Index length : batch.shape) {
    inner /= length;
    LineFft<Real> fft(static_cast<int>(length));
    std::vector<Complex<Real>> input(length);
    std::vector<Complex<Real>> output(length);
    for (Index array = 0; array < batch.count; ++array) {
      for (Index line = 0; line < size / length; ++line) {
        Complex<Real>* const first = data + array * batch.distance +
                                     (line / inner * length * inner + line % inner) * batch.stride;
        for (Index i = 0; i < length; ++i) input[i] = first[i * inner * batch.stride];
        fft.run(input.data(), output.data(), sign);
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
  if (batch_.is_double) return transform(batch_, static_cast<Complex<double>*>(data), sign);
  transform(batch_, static_cast<Complex<float>*>(data), sign);
}

}  // namespace batten::detail::gpu
