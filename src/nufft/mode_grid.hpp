#pragma once

#include <memory>
#include <optional>

#include <batten/core/detail/buffer.hpp>

#include "src/nufft/grid_fft.hpp"

namespace batten::detail::nufft {

/// The grids of a group of vectors, and the FFTs between those and arrays of modes.
template <class Real>
class ModeGrids {
 public:
  /// Each mode is divided by `spectrum` on its way in or out. `batch` is NufftOptions'. It may
  /// wait.
  ModeGrids(const Executor& executor, const GridLayout& layout, const Shape& modes, ModeOrder order,
            const KernelSpectrum& spectrum, std::optional<Index> batch);

  /// How many grids there are, and so the most vectors for a call.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] Complex<Real>* cells() const { return cells_.data(); }

  /// `sign` is the exponent's.
  void fill(const Executor& executor, int sign, const ModeInput<Real>& input) const {
    fft_->to_grids(executor, sign, input, cells());
  }

  /// Overwrites the grids too.
  void extract(const Executor& executor, int sign, const ModeOutput<Real>& output) const {
    fft_->to_modes(executor, sign, cells(), output);
  }

 private:
  int count_;
  Buffer<Complex<Real>> cells_;
  PerSlot<Buffer<Real>> corrections_;
  std::unique_ptr<GridFft<Real>> fft_;
};

}  // namespace batten::detail::nufft
