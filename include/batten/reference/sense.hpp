#pragma once

#include <complex>
#include <cstddef>
#include <vector>

#include <batten/reference/nufft.hpp>

namespace batten::reference {

/// batten::Sense by direct sums, for one image. Arrays are flat and row-major.
struct Sense {
  PointLists points;              ///< In radians.
  Shape shape;                    ///< That of the image.
  ComplexVector maps{};           ///< Empty for one coil with a map of ones.
  std::vector<double> weights{};  ///< Empty for weights of 1.

  /// From an image to each coil's samples.
  [[nodiscard]] ComplexVector forward(const ComplexVector& image) const {
    ComplexVector samples;
    for (std::size_t coil = 0; coil < coils(); ++coil) {
      ComplexVector seen = image;
      for (std::size_t k = 0; k < seen.size(); ++k) seen[k] *= map(coil, k);
      const ComplexVector own = reference::nufft2(points, seen, shape);
      samples.insert(samples.end(), own.begin(), own.end());
    }
    return samples;
  }

  /// From each coil's samples to an image, with the weights.
  [[nodiscard]] ComplexVector adjoint(const ComplexVector& samples) const {
    ComplexVector image(voxels());
    ComplexVector own(points.at(0).size());
    for (std::size_t coil = 0; coil < coils(); ++coil) {
      for (std::size_t j = 0; j < own.size(); ++j)
        own[j] = samples.at(coil * own.size() + j) * (weights.empty() ? 1 : weights.at(j));
      const ComplexVector seen = reference::nufft1(points, own, shape);
      for (std::size_t k = 0; k < image.size(); ++k) image[k] += std::conj(map(coil, k)) * seen[k];
    }
    return image;
  }

  /// adjoint(forward(image)).
  [[nodiscard]] ComplexVector normal(const ComplexVector& image) const {
    return adjoint(forward(image));
  }

 private:
  [[nodiscard]] std::size_t voxels() const {
    return static_cast<std::size_t>(element_count(shape));
  }
  [[nodiscard]] std::size_t coils() const { return maps.empty() ? 1 : maps.size() / voxels(); }

  [[nodiscard]] std::complex<double> map(std::size_t coil, std::size_t voxel) const {
    return maps.empty() ? 1 : maps.at(coil * voxels() + voxel);
  }
};

}  // namespace batten::reference
