// Checks a zoom against batten::reference on sampled voxels.
#pragma once

#include <batten/ndimage/options.hpp>

#include "io/any_array.hpp"

namespace demo {

/// The first four are batten::reference::Comparison's, over all the sampled values.
struct ZoomCheck {
  batten::Index count = 0;
  batten::Index mismatches = 0;
  batten::Index ties = 0;
  double max_error = 0;
  /// If so, values that are not finite on both sides were left out: batten does not promise to
  /// spread a NaN as far as SciPy does.
  bool input_has_non_finite = false;
};

/// `output` has the element type of `input`. The same few thousand voxels are taken on every run.
[[nodiscard]] ZoomCheck check_zoom(const AnyArray& input, const AnyArray& output,
                                   const batten::ZoomOptions& options);

}  // namespace demo
