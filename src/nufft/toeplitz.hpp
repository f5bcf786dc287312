// type1(weights type2(image)) is a convolution of the image with t[m], the sum over the points of
// weight exp(i m.x). On a grid of twice the image's size, that is an FFT, a multiplication by t's
// real frequency response, and the inverse FFT.
#pragma once

#include <memory>

#include "src/nufft/mode_engine.hpp"

namespace batten::detail::nufft {

/// A convolution of images that are padded with zeros, and cut back to size afterwards.
template <class Real>
class Convolution {
 public:
  virtual ~Convolution() = default;

  /// The most vectors for a call.
  [[nodiscard]] virtual int group_size() const = 0;

  /// Copies a response, which is row-major on the padded grid. It allocates nothing.
  virtual void set_response(const Executor& executor, const Real* response) = 0;

  virtual void run(const Executor& executor, const ModeInput<Real>& input,
                   const ModeOutput<Real>& output) const = 0;
};

/// By kernels of batten's own, or null if the grid does not suit them.
template <class Real>
[[nodiscard]] std::unique_ptr<Convolution<Real>> make_cuda_convolution(const Executor& executor,
                                                                       const Shape& shape,
                                                                       const GridLayout& padded,
                                                                       Index batch);

/// `scale` exp(-2 pi i step k / count), for each k below `count`, in the executor's memory.
template <class Real>
[[nodiscard]] Buffer<Complex<Real>> roots_of_unity(const Executor& executor, int count,
                                                   Index step = 1, double scale = 1);

/// The normal operator of a ModeEngine with the default sign and order, which must outlive it.
template <class Real>
class Toeplitz {
 public:
  /// `weights` may be null, for weights of 1. Calls usually bring `batch` vectors.
  Toeplitz(const Executor& executor, const ModeEngine<Real>& nufft, const Shape& shape,
           StagedPoints points, const Real* weights, Index batch);

  /// If it throws, nothing has changed.
  void set_weights(const Executor& executor, const Real* weights);

  void run(const Executor& executor, const ModeInput<Real>& input,
           const ModeOutput<Real>& output) const;

 private:
  [[nodiscard]] Buffer<Real> response(const Executor& executor, const Real* weights) const;

  const ModeEngine<Real>& nufft_;
  Shape shape_;
  StagedPoints points_;
  GridLayout padded_;
  std::unique_ptr<Convolution<Real>> convolution_;
};

}  // namespace batten::detail::nufft
