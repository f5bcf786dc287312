#pragma once

#include <cstdint>
#include <optional>

namespace batten {

enum class ModeOrder : std::uint8_t {
  ascending,  ///< -2, -1, 0, 1, 2.
  fft,        ///< 0, 1, 2, -2, -1.
};

struct NufftOptions {
  /// The relative l2 error to aim for. Below 1e-6 in float, or 1e-14 in double, it is clamped.
  double eps = 1e-6;

  /// The exponent's sign, +1 or -1. By default it is -1 for nufft2, and else +1. In a NufftPlan it
  /// is type1's, and type2 has the opposite.
  std::optional<int> sign{};

  ModeOrder mode_order = ModeOrder::ascending;
};

}  // namespace batten
