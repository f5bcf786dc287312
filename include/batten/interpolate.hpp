// Scattered data, as in scipy.interpolate.griddata and scipy.spatial.Delaunay. For rectilinear
// grids, curves and surfaces, see regular_grid.hpp, curve.hpp and surface.hpp in interpolate/.
//
// `points` has the shape (n, dimensions), `values` (n, fields...), and `queries` (..., dimensions).
// The result has the shape (..., fields...). Points on a line may have the shape (n), and their
// queries then have no axis of coordinates either. Arrays have any element type and any strides,
// and only values may be complex. Arithmetic is float64. Of equal points, the first counts.
// Points and queries may also be a std::vector<std::array<double, N>>, or {x, y}.
//
// On a GPU, every call of griddata, its classes and Delaunay waits, but for applying weights.
#pragma once

#include <batten/core.hpp>
#include <batten/interpolate/curve.hpp>
#include <batten/interpolate/delaunay.hpp>
#include <batten/interpolate/griddata.hpp>
#include <batten/interpolate/kd_tree.hpp>
#include <batten/interpolate/options.hpp>
#include <batten/interpolate/raster.hpp>
#include <batten/interpolate/rbf.hpp>
#include <batten/interpolate/regular_grid.hpp>
#include <batten/interpolate/surface.hpp>
#include <batten/interpolate/weights.hpp>
