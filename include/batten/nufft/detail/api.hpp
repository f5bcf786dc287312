// The compiled library's NUFFT, with the element types erased.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <batten/core/array.hpp>
#include <batten/nufft/options.hpp>

namespace batten::detail::nufft {

/// Forward is from the points: type 1 or type 3.
enum class Direction : std::uint8_t { forward, adjoint };

/// The two ends of a transform. For types 1 and 2, the targets are the modes' frequencies.
enum class Side : std::uint8_t { points, targets };

using CoordinateViews = std::span<const AnyView>;

/// Each call checks its arguments. A transform may run on any stream of its device, one call after
/// another.
class Nufft {
 public:
  /// `type` is complex64 or complex128. Without `modes`, it is of type 3.
  Nufft(ElementType type, const std::optional<Shape>& modes, const NufftOptions& options);

  /// Only spreads onto a grid of that shape, and interpolates from it. It has no derivatives.
  Nufft(ElementType type, const Shape& grid, const GriddingOptions& options);

  ~Nufft();
  Nufft(Nufft&& other) noexcept;
  Nufft& operator=(Nufft&& other) noexcept;

  /// The tolerance in force.
  [[nodiscard]] double eps() const { return options_.eps; }

  /// `targets` is for type 3. If it throws, the earlier points stay.
  void set_points(const Executor& executor, CoordinateViews points, CoordinateViews targets = {});

  /// The same, in a new transform that may share this one's grid. This one stays as it is.
  [[nodiscard]] Nufft with_points(const Executor& executor, CoordinateViews points,
                                  CoordinateViews targets) const;

  [[nodiscard]] Shape output_shape(Direction direction, const Shape& input) const;

  void run(const Executor& executor, Direction direction, const AnyView& input,
           const AnyView& output);

  /// That of a gradient or a tangent of one side's coordinates: (rank, count). Only type 3 has one
  /// for its targets.
  [[nodiscard]] Shape coordinates_shape(Side side) const;

  /// The gradient in one side's coordinates of Re(sum(conj(at_targets) * forward(at_points))).
  void gradient(const Executor& executor, Side side, const AnyView& at_points,
                const AnyView& at_targets, const AnyView& output);

  /// The change in run()'s output as the coordinates of either Side, or both, move. The
  /// output overlaps no other array.
  void tangent(const Executor& executor, Direction direction, const AnyView& input,
               const std::array<std::optional<AnyView>, 2>& moves, const AnyView& output);

  /// What works on dense vectors.
  class Engine;

 private:
  template <class Real>
  class Derivatives;

  ElementType type_;
  std::optional<Shape> modes_;
  NufftOptions options_;
  std::optional<GriddingOptions> gridding_;
  Shape points_;   // The shape of one vector at the points,
  Shape results_;  // and of its forward transform.
  std::unique_ptr<Engine> engine_;
  std::array<Storage, 2> coordinates_;  // Of each Side of type 3, in float64.
};

/// batten::density, with the types erased.
void density(const Executor& executor, CoordinateViews points, const Shape& shape,
             const AnyView& output, const DensityOptions& options);

/// The options of a plan that will run once, on data whose last `rank` axes are one vector.
[[nodiscard]] NufftOptions for_batch(NufftOptions options, const Shape& data, int rank);

/// The last `rank` extents of an array of modes.
[[nodiscard]] Shape modes_of(const Shape& array, std::size_t rank);

/// The options of a plan whose type 2 has the sign that nufft2 was asked for.
[[nodiscard]] inline NufftOptions for_type2(NufftOptions options) {
  if (options.sign == 1 || options.sign == -1) options.sign = -*options.sign;
  return options;
}

}  // namespace batten::detail::nufft
