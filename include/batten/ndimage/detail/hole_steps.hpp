// The steps that keep a prefilter from spreading holes, which are samples that are not finite. The
// holes are filled before the prefilter, and their coefficients become NaN after it.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/boundary.hpp>

namespace batten::detail::ndimage {

BATTEN_INLINE bool is_hole(double sample) { return !(std::fabs(sample) <= DBL_MAX); }

/// Copies an array, and gives each hole the nearest sample along one axis that is none. A call
/// takes an element.
struct FillHoles {
  enum : std::uint8_t { kInput, kOutput, kIndex };

  /// No prefilter carries anything this far.
  static constexpr int kReach = 48;

  Source input;
  Target output;
  Indexer<3> elements;
  Index length;
  Index stride;
  Extension extension;
  double otherwise;  ///< For a hole with no sample within reach.

  BATTEN_INLINE void operator()(Index i) const {
    const auto at = elements(i);
    double sample = input.read(at[kInput]);
    BATTEN_NO_UNROLL
    for (int tries = 0; tries < 2 * kReach && is_hole(sample); ++tries) {
      const int distance = tries / 2 + 1;
      const Index other =
          extend(at[kIndex] + (tries % 2 == 0 ? -distance : distance), length, extension);
      sample = input.read(at[kInput] + (other - at[kIndex]) * stride);
    }
    output.write(is_hole(sample) ? otherwise : sample, at[kOutput]);
  }
};

/// Makes an array NaN where another has holes. A call takes an element.
struct MarkHoles {
  Source input;
  Target output;
  Indexer<2> elements;

  BATTEN_INLINE void operator()(Index i) const {
    const auto at = elements(i);
    if (is_hole(input.read(at[0]))) output.write(kNan, at[1]);
  }
};

}  // namespace batten::detail::ndimage
