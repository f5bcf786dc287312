// The parts of the program, in the order in which main.cpp uses them.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <batten/nufft.hpp>

namespace reconstruct {

/// Samples, or a cube of voxels in row-major order.
using Vector = std::vector<std::complex<float>>;

struct Settings {
  std::optional<int> size;
  int iterations = 20;
  bool cpu = false;
  std::filesystem::path picture = "reconstruct.png";
  bool help = false;
};

/// `words` is the command line without the program's name. Throws, naming the word at fault.
[[nodiscard]] Settings parse_settings(std::span<const std::string_view> words);

/// The text of --help.
[[nodiscard]] std::string_view usage();

/// A head of `size` voxels a side, with values from 0 to 1. Its axes point down, back and right.
[[nodiscard]] Vector make_head(int size);

/// Points of k-space in radians, and the volume that each stands for, up to a common factor.
struct Spokes {
  std::vector<float> x, y, z, weights;
};

[[nodiscard]] Spokes make_spokes(int size);

/// Seeks the image x of `shape` that minimises the weighted norm of samples - plan.type2(x). After
/// each step, `report` gets that norm relative to the samples' own. It stops early at plan.eps(),
/// below which it would fit the transform's error.
[[nodiscard]] Vector solve(batten::NufftPlan<float>& plan, const batten::Shape& shape,
                           const Vector& samples, std::span<const float> weights, int iterations,
                           const std::function<void(int step, double residual)>& report);

/// The relative l2 distance of the plan's type 2 from the direct sum, at some of its points, which
/// are `spokes`. The image is a few hundred random voxels, so that the sum is quick at any size.
[[nodiscard]] double distance_from_direct_sum(batten::NufftPlan<float>& plan, const Spokes& spokes);

/// A grey picture of the three central slices of `top` above those of `bottom`, in magnitude.
[[nodiscard]] batten::Array<std::uint8_t> draw_slices(const Vector& top, const Vector& bottom,
                                                      int size);

}  // namespace reconstruct
