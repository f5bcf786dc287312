// scipy.ndimage's spline interpolation and Gaussian filter, and scikit-image's resizes.
//
// Each operation has two forms: op(executor, input, parameters, output, options) writes into the
// caller's array, and op<T>(executor, input, parameters, options) returns a new Array<T>. The
// output may overlap the inputs. Input and output are both real or both complex. Executor says
// when a call waits.
#pragma once

#include <batten/core.hpp>
#include <batten/ndimage/adjoint.hpp>
#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/filter.hpp>
#include <batten/ndimage/gaussian.hpp>
#include <batten/ndimage/options.hpp>
#include <batten/ndimage/physical.hpp>
#include <batten/ndimage/position_gradient.hpp>
#include <batten/ndimage/region.hpp>
#include <batten/ndimage/rescale.hpp>
#include <batten/ndimage/spline.hpp>
#include <batten/ndimage/warp.hpp>
#include <batten/ndimage/zoom.hpp>
