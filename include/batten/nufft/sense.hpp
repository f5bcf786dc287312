#pragma once

#include <complex>
#include <utility>

#include <batten/nufft/detail/sense_api.hpp>
#include <batten/nufft/plan.hpp>

namespace batten {

/// The encoding operator of MRI with several coils: a type-2 NUFFT of the image times each coil's
/// map. The image's voxels are the modes, in ascending order. No call is scaled.
///
/// Leading axes of the data are a batch. Given dense device arrays of std::complex<Real> that do
/// not overlap, `forward`, `adjoint` and `normal` allocate nothing and do not wait, so a CUDA graph
/// can capture them. A Sense holds its own scratch, and so serves one thread at a time. It can be
/// moved but not copied.
template <detail::nufft::NufftReal Real>
class Sense {
 public:
  /// The points are in radians. It copies what it needs of them, the maps and the weights, and
  /// waits.
  Sense(Executor executor, const CoordinateArrays& points, const Shape& shape,
        const SenseOptions& options = {})
      : executor_(std::move(executor)),
        sense_(executor_, detail::element_type_of<std::complex<Real>>(), detail::views_of(points),
               shape, options) {}

  /// The tolerance in force, after clamping.
  [[nodiscard]] double eps() const { return sense_.eps(); }

  /// The shape of one image.
  [[nodiscard]] const Shape& shape() const { return sense_.image_shape(); }

  /// The shape of one image's samples: (coils, points), or (points) without maps.
  [[nodiscard]] const Shape& samples_shape() const { return sense_.samples_shape(); }

  /// samples[c] = type2(maps[c] image). The weights play no part.
  template <ArrayLike Image, ArrayLike Samples>
  void forward(const Image& image, Samples&& samples) {
    sense_.run(executor_, Map::forward, detail::as_input(image), detail::as_output(samples));
  }

  template <ArrayLike Image>
  [[nodiscard]] Array<std::complex<Real>> forward(const Image& image) {
    return run(Map::forward, detail::as_input(image));
  }

  /// image = the sum over c of conj(maps[c]) type1(weights samples[c]).
  template <ArrayLike Samples, ArrayLike Image>
  void adjoint(const Samples& samples, Image&& image) {
    sense_.run(executor_, Map::adjoint, detail::as_input(samples), detail::as_output(image));
  }

  template <ArrayLike Samples>
  [[nodiscard]] Array<std::complex<Real>> adjoint(const Samples& samples) {
    return run(Map::adjoint, detail::as_input(samples));
  }

  /// adjoint(forward(image)), without the array of all the samples.
  template <ArrayLike Image, ArrayLike Output>
  void normal(const Image& image, Output&& output) {
    sense_.run(executor_, Map::normal, detail::as_input(image), detail::as_output(output));
  }

  template <ArrayLike Image>
  [[nodiscard]] Array<std::complex<Real>> normal(const Image& image) {
    return run(Map::normal, detail::as_input(image));
  }

  /// Overwrites the maps that it was made with by others of the same shape. If it throws, the
  /// earlier maps stay.
  template <ArrayLike Maps>
  void set_maps(const Maps& maps) {
    sense_.set_maps(executor_, detail::as_input(maps));
  }

  /// Overwrites the weights, as set_maps does the maps. It waits.
  template <ArrayLike Weights>
  void set_weights(const Weights& weights) {
    sense_.set_weights(executor_, detail::as_input(weights));
  }

 private:
  using Map = detail::nufft::SenseMap;

  [[nodiscard]] Array<std::complex<Real>> run(Map map, const detail::AnyView& input) {
    Array<std::complex<Real>> output(executor_, sense_.output_shape(map, input.shape));
    sense_.run(executor_, map, input, detail::as_output(output));
    return output;
  }

  Executor executor_;
  detail::nufft::SenseOperator sense_;
};

}  // namespace batten
