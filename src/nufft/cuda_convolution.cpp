// The tables and the scratch of a gpu::ConvolutionJob.
#include <memory>

#include "kernels/nufft/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/nufft/toeplitz.hpp"

namespace batten::detail::nufft {
namespace {

template <class Real>
class CudaConvolution final : public Convolution<Real> {
 public:
  CudaConvolution(const Executor& executor, const Shape& shape, const GridLayout& padded,
                  Index batch)
      : response_(executor, padded.cell_count()) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      const int slot = slot_of_axis(shape.size(), axis);
      const int length = padded.cells.at(slot);
      roots_.at(slot) = roots_of_unity<Real>(executor, length);
      ffts_.at(slot) =
          gpu::PaddedFft<Real>::plan(static_cast<int>(shape[axis]), length, roots_.at(slot).data());
    }
    const Index cells = gpu::scratch_cells(ffts_);
    group_size_ = gpu::images_at_once(cells * Index{sizeof(Complex<Real>)}, batch);
    scratch_ = {executor, group_size_ * cells};
  }

  [[nodiscard]] int group_size() const override { return group_size_; }

  void set_response(const Executor& executor, const Real* response) override {
    for_each(executor, response_.size(),
             gpu::ArrangeResponse<Real>{ffts_, response, response_.data()});
  }

  void run(const Executor& executor, const ModeInput<Real>& input,
           const ModeOutput<Real>& output) const override {
    gpu::run(executor,
             gpu::ConvolutionJob<Real>{ffts_, response_.data(), scratch_.data(), input, output});
  }

 private:
  PerSlot<Buffer<Complex<Real>>> roots_;
  PerSlot<gpu::PaddedFft<Real>> ffts_{};
  int group_size_;
  Buffer<Real> response_;
  Buffer<Complex<Real>> scratch_;
};

}  // namespace

template <class Real>
std::unique_ptr<Convolution<Real>> make_cuda_convolution(const Executor& executor,
                                                         const Shape& shape,
                                                         const GridLayout& padded, Index batch) {
  if (!gpu::fits_convolution(executor, padded, sizeof(Complex<Real>))) return nullptr;
  return std::make_unique<CudaConvolution<Real>>(executor, shape, padded, batch);
}

template decltype(make_cuda_convolution<float>) make_cuda_convolution<float>;
template decltype(make_cuda_convolution<double>) make_cuda_convolution<double>;

}  // namespace batten::detail::nufft
