// A linear spline has a kink at each sample, where either neighbouring slope is as right as the
// other. An identity grid puts every point on one, so grid_sample must choose as PyTorch does.
#pragma once

#include <cmath>

#include <batten/ndimage/detail/gather_axis.hpp>

namespace batten::detail::ndimage {

/// PyTorch's slope is `factor` times the spline's at `x`.
struct TorchSlope {
  double x;
  double factor;
};

/// (unit + 1) scale + shift, with each step rounded to T.
template <class T>
BATTEN_INLINE double torch_position(double unit, double scale, double shift) {
  const T product = static_cast<T>(unfused_product(static_cast<T>(unit + 1), scale));
  return static_cast<T>(product + shift);
}

/// PyTorch first reflects a position into the axis, and takes the piece that follows there. Where
/// it would clamp the position, at the end samples too, its slope is 0.
BATTEN_INLINE TorchSlope torch_slope(double x, const GatherAxis& axis, Mode mode) {
  if (mode == Mode::grid_constant) return {x == axis.last ? std::nextafter(x, kInfinity) : x, 1};
  double factor = 1;
  if (mode != Mode::nearest && !axis.holds(x)) {
    const double low = mode == Mode::mirror ? 0 : -0.5;
    const double span = axis.last - 2 * low;
    const double turns = std::floor(std::fabs(x - low) / span);
    const double rest = std::fabs(x - low) - turns * span;
    const bool is_odd = turns != 2 * std::floor(turns / 2);
    factor = is_odd == (x < low) ? 1 : -1;
    x = span > 0 ? low + (is_odd ? span - rest : rest) : 0;
  }
  return {x, x > 0 && x < axis.last ? factor : 0};
}

}  // namespace batten::detail::ndimage
