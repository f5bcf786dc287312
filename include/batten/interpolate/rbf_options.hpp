#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <batten/core/error.hpp>
#include <batten/interpolate/number_or_array.hpp>

namespace batten {

/// Functions of r, the distance times epsilon.
enum class RbfKernel : std::uint8_t {
  linear,             ///< -r
  thin_plate_spline,  ///< r^2 log r
  cubic,              ///< r^3
  quintic,            ///< -r^5

  // These need an epsilon.
  multiquadric,          ///< -sqrt(1 + r^2)
  inverse_multiquadric,  ///< 1 / sqrt(1 + r^2)
  inverse_quadratic,     ///< 1 / (1 + r^2)
  gaussian,              ///< exp(-r^2)
};

/// The kernel of that name. Throws InvalidArgument, with the valid names, if there is none.
[[nodiscard]] RbfKernel parse_rbf_kernel(std::string_view name);

/// The options of an RbfInterpolator.
struct RbfOptions {
  /// The radial function.
  RbfKernel kernel = RbfKernel::thin_plate_spline;

  /// If set, each query has its own fit, to that many of its nearest points. The points then have
  /// at most 8 dimensions, and the queries must be finite.
  std::optional<Index> neighbors{};

  /// One number, or one for each point. At 0 the fit goes through the values.
  NumberOrArray smoothing{};

  /// The default, for the kernels that have one, is 1.
  std::optional<double> epsilon{};

  /// That of the polynomial that is added, or -1 for none. The default is 1 for thin_plate_spline
  /// and cubic, 2 for quintic, and 0 for the others.
  std::optional<int> degree{};
};

/// No one fit satisfies a system. The message gives the likely cause.
class SingularSystem : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

}  // namespace batten
