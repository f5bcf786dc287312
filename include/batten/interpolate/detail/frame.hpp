// The coordinates that searches work in.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/range.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::interpolate {

inline constexpr int kMaxDimensions = 8;

/// Either the caller's coordinates times a power of two, which loses nothing and keeps products
/// within range whatever the units, or with `rescale` a box of side 1.
struct Frame {
  int dimensions;
  bool rescale;
  double scale;  ///< 1 with `rescale`.
  std::array<double, kMaxDimensions>
      origin;  ///< The box's point nearest to 0: subtracting it merges no points.
  std::array<double, kMaxDimensions> extent;

  [[nodiscard]] BATTEN_INLINE double map(double x, int axis) const {
    return rescale ? (x - origin[axis]) / extent[axis] : x * scale;
  }

  /// Reads a query into the first `count` items of `q`. Returns false if it is not finite.
  template <class Query>
  BATTEN_INLINE bool read(const double* query, int count, Query& q) const {
    constexpr double kFarthest = std::numeric_limits<double>::max();
    bool finite = true;
    BATTEN_UNROLL
    for (int axis = 0; axis < count; ++axis) {
      finite = finite && std::isfinite(query[axis]);
      q[axis] = std::max(-kFarthest, std::min(map(query[axis], axis), kFarthest));
    }
    return finite;
  }

  /// How far the caller's origin is from the frame's. Rounding in the caller's data grows with it.
  [[nodiscard]] BATTEN_INLINE double offset(int axis) const {
    return rescale ? std::fabs(origin[axis]) / extent[axis] : 0;
  }
};

/// What a frame is chosen from. Exponents are those of the coordinates that are not 0.
struct Survey {
  std::array<SharedRange, kMaxDimensions> ranges;
  Atomic64 exponent_sum = 0;  ///< Each plus kExponentBias.
  Atomic64 exponent_count = 0;
  int least_exponent = kExponentBias;
};

/// A call takes kRangeRun points.
struct SurveyPoints {
  const double* points;
  Index count;
  int dimensions;
  Survey* survey;

  BATTEN_INLINE void operator()(Index run) const {
    Atomic64 exponent_sum = 0;
    Atomic64 exponent_count = 0;
    int least_exponent = kExponentBias;
    for (int axis = 0; axis < dimensions; ++axis) {
      add_run(survey->ranges[axis], run, count, [&](Index i) {
        const double x = points[i * dimensions + axis];
        if (x != 0) {
          exponent_sum += exponent_of(x) + kExponentBias;
          ++exponent_count;
          least_exponent = std::min(least_exponent, exponent_of(x));
        }
        return x;
      });
    }
    atomic_add(&survey->exponent_sum, exponent_sum);
    atomic_add(&survey->exponent_count, exponent_count);
    atomic_min(&survey->least_exponent, least_exponent);
  }
};

/// A call takes a point.
struct MapPoints {
  Frame frame;
  const double* points;
  double* mapped;

  BATTEN_INLINE void operator()(Index i) const {
    for (int axis = 0; axis < frame.dimensions; ++axis) {
      const Index at = i * frame.dimensions + axis;
      mapped[at] = frame.map(points[at], axis);
    }
  }
};

}  // namespace batten::detail::interpolate
