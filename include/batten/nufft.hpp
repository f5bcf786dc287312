// The non-uniform FFT in 1-D, 2-D and 3-D, with FINUFFT's conventions.
//
//   type 1   f[k] = sum over j of c[j] exp(+i k.x[j])
//   type 2   c[j] = sum over k of f[k] exp(-i k.x[j])
//   type 3   f[l] = sum over j of c[j] exp(+i t[l].x[j])
//
// An axis of N modes holds k = -(N / 2) to (N - 1) / 2, and the first coordinate belongs to axis 0.
// For types 1 and 2, coordinates are radians. Leading axes of c and f are a batch. Data are
// complex, and coordinates are real, of any type. The same call gives the same bits every time.
#pragma once

#include <batten/core.hpp>
#include <batten/nufft/gridding.hpp>
#include <batten/nufft/options.hpp>
#include <batten/nufft/plan.hpp>
#include <batten/nufft/sense.hpp>
#include <batten/nufft/transforms.hpp>
