// The compiled library's Sense, with the element types erased.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <batten/nufft/detail/api.hpp>

namespace batten::detail::nufft {

/// The last two are the exact adjoints of the first two, which gradients need.
enum class SenseMap : std::uint8_t {
  forward,
  adjoint,
  normal,
  unweighted_adjoint,
  weighted_forward
};

/// Each call checks its arguments, and may run on any stream of the device, one after another.
class SenseOperator {
 public:
  /// `type` is complex64 or complex128.
  SenseOperator(const Executor& executor, ElementType type, CoordinateViews points,
                const Shape& shape, const SenseOptions& options);
  ~SenseOperator();
  SenseOperator(SenseOperator&& other) noexcept;
  SenseOperator& operator=(SenseOperator&& other) noexcept;

  [[nodiscard]] double eps() const { return eps_; }
  [[nodiscard]] const Shape& image_shape() const { return image_; }
  [[nodiscard]] const Shape& samples_shape() const { return samples_; }
  [[nodiscard]] Shape output_shape(SenseMap map, const Shape& input) const;

  void run(const Executor& executor, SenseMap map, const AnyView& input, const AnyView& output);
  void set_maps(const Executor& executor, const AnyView& maps);
  void set_weights(const Executor& executor, const AnyView& weights);

  /// What works on dense arrays.
  class Engine;

 private:
  [[nodiscard]] Engine& engine() const;

  ElementType type_;
  double eps_;
  Shape image_;
  Shape samples_;
  std::optional<Shape> maps_;
  bool has_weights_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace batten::detail::nufft
