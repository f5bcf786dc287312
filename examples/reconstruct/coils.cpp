#include <cmath>
#include <numbers>

#include "reconstruct.hpp"

namespace reconstruct {

Vector make_maps(int size, int coils) {
  const batten::Index voxels = batten::Index{size} * size * size;
  Vector maps(coils * voxels);
  const auto by_coil = batten::view(maps, {coils, size, size, size});
  for (int j = 0; j < size; ++j) {
    for (int k = 0; k < size; ++k) {
      // Each coil is a long wire beside the head, whose field falls off with the distance and turns
      // round the wire.
      const std::complex<double> place(2.0 * j / size - 1, 2.0 * k / size - 1);
      const auto field = [&](int coil) {
        return 1.0 / (place - std::polar(1.6, 2 * std::numbers::pi * coil / coils));
      };
      double power = 0;
      for (int coil = 0; coil < coils; ++coil) power += std::norm(field(coil));
      for (int coil = 0; coil < coils; ++coil) {
        const std::complex<float> value(field(coil) / std::sqrt(power));
        for (int i = 0; i < size; ++i) by_coil(coil, i, j, k) = value;
      }
    }
  }
  return maps;
}

}  // namespace reconstruct
