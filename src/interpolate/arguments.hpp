// Checks of the arguments for scattered data. Each throws InvalidArgument.
#pragma once

#include <span>
#include <string_view>

#include <batten/core/detail/lifetimes.hpp>
#include <batten/interpolate/detail/api.hpp>
#include <batten/interpolate/detail/frame.hpp>

namespace batten::detail::interpolate {

/// Also checks that the executor can read the array.
void check_real(const Executor& executor, std::string_view name, const AnyView& array);

inline constexpr int kAnyDimensions = 1 << 20;

/// Checks the shape of some points.
int dimensions_of(const Shape& points, int most = kAnyDimensions);

void check_points(const Executor& executor, const AnyView& points,
                  int most_dimensions = kMaxDimensions);

void check_norm(double p);

/// For points of that shape.
void check_options(const GriddataOptions& options, const Shape& points);

void check_fill(std::complex<double> fill_value, ElementType values);

/// Returns the shape of the queries without their axis of coordinates.
Shape check_queries(const Executor& executor, const Shape& points, const AnyQueries& queries);

/// Each axis must be real and have rank 1. Returns their lengths.
[[nodiscard]] Shape check_raster(const Executor& executor, std::span<const AnyView> axes);

/// Every call on scattered data but the applying of weights waits for a count or a check.
inline void refuse_scattered_capture(const Executor& executor) {
  refuse_capture(executor, "this call on scattered data, which waits");
}

/// float64 or complex128.
[[nodiscard]] inline ElementType working_type(ElementType values) {
  return is_complex(values) ? ElementType::complex128 : ElementType::float64;
}

}  // namespace batten::detail::interpolate
