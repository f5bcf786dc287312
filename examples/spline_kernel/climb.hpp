// Gradient ascent on a spline, written once for the CPU and the GPU.
#pragma once

#include <batten/batten.hpp>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace peaks {

/// What view<3, 3>() gives: three axes, order 3, computed and stored in double.
using CubicView = batten::SplineView<3, 3>;

/// Moves the three coordinates at `point` uphill to a peak. The rate suits blobs of height 1 and a
/// width of a few voxels: above width^2 / height, it would step over their tops.
HOST_DEVICE inline void climb(const CubicView& spline, double* point) {
  constexpr int kSteps = 60;
  constexpr double kRate = 4;
  for (int step = 0; step < kSteps; ++step) {
    CubicView::Gradient gradient;
    spline.value({point[0], point[1], point[2]}, gradient);
    for (int axis = 0; axis < 3; ++axis) point[axis] += kRate * gradient[axis];
  }
}

/// Climbs from each row of `points`, of the shape (count, 3) with a count above 0. They and the
/// spline belong to one CUDA executor. It does not wait.
void climb_on_gpu(const CubicView& spline, batten::Array<double>& points);

}  // namespace peaks
