// The parts that every job has. A job is a checked, non-empty piece of work on real elements in one
// kind of memory, which either back end can run.
#pragma once

#include <compare>
#include <limits>

#include <batten/core/detail/convert.hpp>
#include <batten/ndimage/detail/boundary.hpp>
#include <batten/ndimage/detail/bspline.hpp>

namespace batten::detail::ndimage {

struct Interpolation {
  int order;
  Mode mode;
  bool float32;  ///< Whether samples and weights are float, not double.
  double cval;
  Cubics cubic;
};

/// An axis of a job's output, which may be one block of a larger array.
struct OutputAxis {
  Index extent = 1;
  Index origin = 0;  ///< The index of the block's first element.
  Index stride = 0;  ///< In bytes.
};

/// The position of output i along one axis. It is monotonic, and covers SciPy's formulas for zoom,
/// shift and a diagonal matrix with their roundings.
struct AxisMap {
  double before = 0;
  double scale = 1;
  double after = 0;
  double limit = std::numeric_limits<double>::infinity();

  BATTEN_INLINE double operator()(Index i) const { return at(static_cast<double>(i)); }

  [[nodiscard]] BATTEN_INLINE double at(double i) const {
    const double x = unfused_product(i + before, scale) + after;
    return x > limit ? limit : x;
  }

  friend auto operator<=>(const AxisMap&, const AxisMap&) = default;
};

/// The map that aligns the outer edges of the end samples.
inline AxisMap edge_aligned_map(Index inputs, Index outputs) {
  const double scale = static_cast<double>(inputs) / static_cast<double>(outputs > 0 ? outputs : 1);
  return {.before = 0.5, .scale = scale, .after = -0.5};
}

}  // namespace batten::detail::ndimage
