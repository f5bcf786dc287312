#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <string_view>

#include <batten/version.hpp>

namespace batten {

/// How scattered values are interpolated.
enum class GriddataMethod : std::uint8_t {
  nearest,  ///< In 1 to 8 dimensions. A tie takes the lowest index, or in 1-D the lower point.
  linear,   ///< In 1 to 8 dimensions, in the query's Delaunay simplex.
  cubic,    ///< The not-a-knot spline in 1-D, and Clough-Tocher patches in 2-D.
  natural,  ///< Sibson's natural neighbours, in 2-D.
};

/// The method of that name. Throws InvalidArgument, with the valid names, if there is none.
[[nodiscard]] GriddataMethod parse_griddata_method(std::string_view name);

/// How far below 0 a barycentric weight may be at a point that counts as inside a simplex.
inline constexpr double kSimplexTolerance = 100 * std::numeric_limits<double>::epsilon();

/// The options of griddata and its classes.
struct GriddataOptions {
  /// How the values are interpolated.
  GriddataMethod method = GriddataMethod::linear;

  /// The result at a query that is outside the hull, past max_distance, or not finite.
  std::complex<double> fill_value = std::numeric_limits<double>::quiet_NaN();

  /// Divides each axis by the points' extent along it. Distances are then in those units.
  bool rescale = false;

  /// Gives a query outside the hull the value at the closest point of the hull. Up to 3-D.
  bool extrapolate = false;

  /// A query that is farther than this from every point gets fill_value.
  double max_distance = std::numeric_limits<double>::infinity();

  /// The Minkowski norm of GriddataMethod::nearest and of max_distance, from 1 to infinity.
  double p = 2;

  /// Multiplies kSimplexTolerance. From 4-D it adds to 1.5e-11, which rounding needs.
  double simplex_tolerance = 1;
};

}  // namespace batten
