#pragma once

#include <cstdint>
#include <optional>

#include <batten/core/detail/any_view.hpp>

namespace batten {

/// The order in which an array holds the modes of each axis, shown for five modes.
enum class ModeOrder : std::uint8_t {
  ascending,  ///< -2, -1, 0, 1, 2.
  fft,        ///< 0, 1, 2, -2, -1.
};

/// The options of the transforms and their plans.
struct NufftOptions {
  /// The relative l2 error to aim for. Below 1e-6 in float, or 1e-14 in double, it is clamped.
  double eps = 1e-6;

  /// The exponent's sign, +1 or -1. By default it is -1 for nufft2, and else +1. In a NufftPlan it
  /// is type1's, and type2 has the opposite.
  std::optional<int> sign{};

  /// The order of the modes, for types 1 and 2.
  ModeOrder mode_order = ModeOrder::ascending;

  /// How many vectors a plan's calls will usually take. The plan then holds the grids to transform
  /// several together. It changes speed and memory, but never a result or what a call accepts.
  std::optional<Index> batch{};
};

/// The options of a GriddingPlan. The first two choose its kernel, as FINUFFT 2.6 does from `eps`
/// and `upsampfac`.
struct GriddingOptions {
  /// The error of the NUFFT that the kernel suits. In float, it is clamped to 1e-6.
  double eps = 1e-6;

  /// The cells for each mode in that NUFFT, above 1. It shapes the kernel and not the grid.
  double oversampling = 2;

  /// As in NufftOptions.
  std::optional<Index> batch{};
};

/// The options of density.
struct DensityOptions {
  /// How many times the weights are divided by their own blur.
  int rounds = 10;

  /// As in GriddingOptions.
  double oversampling = 2;

  /// Whether to scale the weights so that an image of ones comes back with a mean magnitude of 1,
  /// from transforms that are each divided by sqrt(2^rank modes), as mri-nufft's are.
  bool normalize = true;
};

/// An array or nothing. An array is borrowed, and must outlive the call that it is given to.
struct OptionalArray {
  OptionalArray() = default;

  template <ArrayLike Values>
  OptionalArray(const Values& values) : array(detail::as_input(values)) {}

  std::optional<detail::AnyView> array{};  ///< The array, if one was given.
};

/// The options of a Sense.
struct SenseOptions {
  /// Each coil's sensitivity: complex, with the shape (coils, image's shape).
  OptionalArray maps{};

  /// A real, finite and non-negative weight for each point.
  OptionalArray weights{};

  /// As in NufftOptions.
  double eps = 1e-6;

  /// Whether `normal` is a convolution by FFTs, whose cost does not depend on the points. That is
  /// usually several times as fast, but takes more memory and more time to construct.
  bool toeplitz = false;

  /// Without maps, as in NufftOptions. With maps, an image's coils are the batch.
  std::optional<Index> batch{};
};

}  // namespace batten
