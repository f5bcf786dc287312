#include "src/nufft/toeplitz.hpp"

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <batten/nufft/detail/sense_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"
#include "src/nufft/mode_grid.hpp"

namespace batten::detail::nufft {
namespace {

/// The spectrum of no blur at all.
constexpr KernelSpectrum kFlat{{1}, std::numbers::pi};

template <class Real>
GridLayout padded_layout(const Executor& executor, const Shape& shape) {
  PerAxis<double> least;
  for (const Index extent : shape) least.push_back(2 * static_cast<double>(extent));
  return layout_for<Real>(executor, least, kKernelWidths<Real>.front(), 5);
}

/// By the NUFFT's own FFTs, which skip zero lines wherever that pays.
template <class Real>
class GridConvolution final : public Convolution<Real> {
 public:
  /// A CPU gains nothing from several grids here, and one stays in its cache.
  GridConvolution(const Executor& executor, const Shape& shape, const GridLayout& padded,
                  Index batch)
      : grids_(executor, padded, shape, ModeOrder::ascending, kFlat,
               executor.is_cuda() ? batch : 1),
        response_(executor, padded.cell_count()) {}

  [[nodiscard]] int group_size() const override { return grids_.count(); }

  void set_response(const Executor& executor, const Real* response) override {
    copy_bytes(executor, response, response_.data(), response_.size() * sizeof(Real));
  }

  void run(const Executor& executor, const ModeInput<Real>& input,
           const ModeOutput<Real>& output) const override {
    grids_.fill(executor, -1, input);
    for_each(executor, input.vectors * response_.size(),
             ScaleVectors<Real>{response_.data(), Divisor(response_.size()), grids_.cells()});
    grids_.extract(executor, 1, output);
  }

 private:
  ModeGrids<Real> grids_;
  Buffer<Real> response_;
};

/// The shifts of the blocks of t, each of the image's size, that cover m >= 0 along the first axis
/// and both signs along the others. The rest of t is their conjugate.
std::vector<PerSlot<int>> block_shifts(const Shape& shape) {
  std::vector<PerSlot<int>> shifts(1U << (shape.size() - 1U));
  for (std::size_t block = 0; block < shifts.size(); ++block) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      const auto extent = static_cast<int>(shape[axis]);
      const bool is_negative = ((2 * block) >> axis) % 2 == 1;
      shifts[block].at(slot_of_axis(shape.size(), axis)) = extent / 2 - (is_negative ? extent : 0);
    }
  }
  return shifts;
}

/// Adds a block's share, given its FFT as if it were centred. A block counts twice, for its
/// conjugate, and the inverse FFT's scale goes in too.
template <class Real>
void add_block(const Executor& executor, const GridLayout& padded, const PerSlot<int>& shift,
               const Complex<Real>* spectrum, Real* response) {
  AddToResponse<Real> step{{}, {}, spectrum, response};
  PerSlot<Buffer<Complex<Real>>> factors;
  for (int slot = 0; slot < kSlots; ++slot) {
    const int cells = padded.cells.at(slot);
    factors.at(slot) =
        roots_of_unity<Real>(executor, cells, shift.at(slot), (slot == 0 ? 2.0 : 1.0) / cells);
    step.cells.at(slot) = Divisor(cells);
    step.factors.at(slot) = factors.at(slot).data();
  }
  for_each(executor, padded.cell_count(), step);
}

}  // namespace

template <class Real>
Buffer<Complex<Real>> roots_of_unity(const Executor& executor, int count, Index step,
                                     double scale) {
  std::vector<Complex<Real>> roots;
  roots.reserve(count);
  for (Index k = 0; k < count; ++k) {
    const double angle = -2 * std::numbers::pi * static_cast<double>(k * step % count) / count;
    roots.push_back((scale * Complex<double>{std::cos(angle), std::sin(angle)}).as<Real>());
  }
  return Buffer<Complex<Real>>::uploaded(executor, roots);
}

template <class Real>
Toeplitz<Real>::Toeplitz(const Executor& executor, const ModeEngine<Real>& nufft,
                         const Shape& shape, StagedPoints points, const Real* weights, Index batch)
    : nufft_(nufft),
      shape_(shape),
      points_(std::move(points)),
      padded_(padded_layout<Real>(executor, shape)) {
  points_.keep(executor);
  // The response comes first, so that its temporaries are gone before the scratch is allocated.
  const Buffer<Real> first = response(executor, weights);
  if constexpr (kHasCuda) {
    if (executor.is_cuda())
      convolution_ = make_cuda_convolution<Real>(executor, shape, padded_, batch);
  }
  if (convolution_ == nullptr)
    convolution_ = std::make_unique<GridConvolution<Real>>(executor, shape, padded_, batch);
  convolution_->set_response(executor, first.data());
}

template <class Real>
void Toeplitz<Real>::set_weights(const Executor& executor, const Real* weights) {
  convolution_->set_response(executor, response(executor, weights).data());
}

// One type 1 of twice the modes would need a fine grid of 2^rank times the size.
template <class Real>
Buffer<Real> Toeplitz<Real>::response(const Executor& executor, const Real* weights) const {
  Buffer<Real> sum(executor, padded_.cell_count());
  const ModeGrids<Real> grid(executor, padded_, shape_, ModeOrder::ascending, kFlat, 1);
  const Buffer<Complex<Real>> strengths(executor, points_.count());
  const Buffer<Complex<Real>> block(executor, nufft_.mode_count());
  zero_bytes(executor, sum.data(), sum.size() * sizeof(Real));
  for (const PerSlot<int>& shift : block_shifts(shape_)) {
    for_each(executor, strengths.size(),
             ModulateWeights<Real>{points_.coordinates(), shift, weights, strengths.data()});
    nufft_.type1(executor, strengths.data(), nullptr, {block.data(), block.size(), 1});
    // The plane m = 0 is its own conjugate, and must not count twice.
    for_each(executor, block.size() / shape_[0], Halve<Real>{block.data()});
    grid.fill(executor, -1, {block.data(), block.size(), 1});
    add_block(executor, padded_, shift, grid.cells(), sum.data());
  }
  return sum;
}

template <class Real>
void Toeplitz<Real>::run(const Executor& executor, const ModeInput<Real>& input,
                         const ModeOutput<Real>& output) const {
  const int group = convolution_->group_size();
  for (Index first = 0; first < input.vectors; first += group)
    convolution_->run(executor, input.part(first, group), output.part(first, group));
}

template decltype(roots_of_unity<float>) roots_of_unity<float>;
template decltype(roots_of_unity<double>) roots_of_unity<double>;
template class Toeplitz<float>;
template class Toeplitz<double>;

}  // namespace batten::detail::nufft
