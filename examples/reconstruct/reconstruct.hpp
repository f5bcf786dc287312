// The parts of the program, in the order in which main.cpp uses them.
#pragma once

#include <chrono>
#include <complex>
#include <cstdint>
#include <vector>

#include <batten/nufft.hpp>

namespace reconstruct {

/// Cubes of voxels in row-major order, on the host.
using Vector = std::vector<std::complex<float>>;

/// A head of `size` voxels a side, with values from 0 to 1. Its axes point down, back and right.
[[nodiscard]] Vector make_head(int size);

/// The sensitivities of coils in a ring round the head, one cube after another. Their squared
/// magnitudes sum to 1 at each voxel.
[[nodiscard]] Vector make_maps(int size, int coils);

/// Points of k-space in radians.
struct Spokes {
  std::vector<float> x, y, z;
};

[[nodiscard]] Spokes make_spokes(int size);

/// Every coil's samples, in the executor's memory.
using Samples = batten::Array<std::complex<float>>;

struct Solution {
  Vector image;
  std::vector<double> residuals;  ///< The norm after each step, relative to that before the first.
  std::chrono::duration<double, std::milli> time{};  ///< For all the steps.
};

/// These seek the image whose samples are nearest to the given ones, in the weighted norm. They
/// stop early at a residual of sense.eps(), below which they would fit the operator's error.
[[nodiscard]] Solution solve_on_cpu(const batten::Executor& executor, batten::Sense<float>& sense,
                                    const Samples& samples, int steps);
[[nodiscard]] Solution solve_on_gpu(const batten::Executor& executor, batten::Sense<float>& sense,
                                    const Samples& samples, int steps);

/// The relative l2 distance of `forward` from the direct sum, at some of the first coil's samples.
/// The image is a few hundred random voxels, so that the sum is quick at any size.
[[nodiscard]] double distance_from_direct_sum(batten::Sense<float>& sense, const Spokes& spokes,
                                              const Vector& maps);

/// A grey picture of the three central slices of `top` above those of `bottom`, in magnitude.
[[nodiscard]] batten::Array<std::uint8_t> draw_slices(const Vector& top, const Vector& bottom,
                                                      int size);

}  // namespace reconstruct
