// The oracle: what batten's operations should give, computed serially in float64 by code that is
// written to be read and shares no maths with the back ends. Link batten::reference, which brings
// Eigen and keeps the compiler from fusing products into sums.
//
//   const auto input = reference::real_part(volume);
//   const auto want = reference::zoom(input, 1.5);
//   const double scale = std::max(largest_magnitude(input), largest_magnitude(want));
//   std::cout << reference::compare(got, want, reference::ndimage_tolerance(scale, 3, 3, false));
//
// The functions take the library's options. They ignore allow_float32 and use the real part of
// cval and fill_value: for complex data, run each part with its own part of those.
#pragma once

#include <batten/reference/check_delaunay.hpp>
#include <batten/reference/closest_point.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/convert.hpp>
#include <batten/reference/curve.hpp>
#include <batten/reference/delaunay.hpp>
#include <batten/reference/derivatives.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/gaussian.hpp>
#include <batten/reference/grid.hpp>
#include <batten/reference/griddata.hpp>
#include <batten/reference/gridding.hpp>
#include <batten/reference/neighbors.hpp>
#include <batten/reference/nufft.hpp>
#include <batten/reference/physical.hpp>
#include <batten/reference/proven_mesh.hpp>
#include <batten/reference/rbf.hpp>
#include <batten/reference/regular_grid.hpp>
#include <batten/reference/rescale.hpp>
#include <batten/reference/resize.hpp>
#include <batten/reference/sense.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>
