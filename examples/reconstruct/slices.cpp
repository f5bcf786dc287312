#include <algorithm>
#include <cmath>

#include "reconstruct.hpp"

namespace reconstruct {
namespace {

using batten::Index;

/// Fills a row of three square tiles, each a whole multiple of `size` across. 1 is white.
void draw_row(const Vector& volume, Index size, const batten::View<std::uint8_t>& row) {
  const Index tile = row.shape()[0];
  for (int axis = 0; axis < 3; ++axis) {
    const auto slice = batten::view(volume, {size, size, size}).select(axis, size / 2);
    for (Index y = 0; y < tile; ++y) {
      for (Index x = 0; x < tile; ++x) {
        const float value = std::fmin(std::abs(slice(y * size / tile, x * size / tile)), 1.0F);
        row(y, axis * tile + x, 0) = static_cast<std::uint8_t>(std::lround(255 * value));
      }
    }
  }
}

}  // namespace

batten::Array<std::uint8_t> draw_slices(const Vector& top, const Vector& bottom, int size) {
  const Index tile = size * std::max<Index>(1, 256 / size);
  batten::Array<std::uint8_t> picture(batten::cpu(), {2 * tile, 3 * tile, 1});
  draw_row(top, size, picture.view().slice(0, 0, tile));
  draw_row(bottom, size, picture.view().slice(0, tile, 2 * tile));
  return picture;
}

}  // namespace reconstruct
