// zoom, shift, affine_transform and spline_filter, described by shapes alone, so that they can run
// whole, on one region, or a block at a time.
#pragma once

#include <cstdint>

#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/region.hpp>

#include "src/ndimage/arguments.hpp"

namespace batten::detail::ndimage {

struct Operation {
  enum class Kind : std::uint8_t { copy, filter, maps, matrix };

  Kind kind;
  Shape input;
  Shape output;
  Settings settings;                          ///< Not yet fitted to an input.
  PerAxis<AxisMap> maps{};                    ///< For Kind::maps: one for each of settings.axes.
  std::shared_ptr<const Positions> matrix{};  ///< For Kind::matrix.
};

/// Checks the shapes, which no array vouches for.
[[nodiscard]] inline SharedOperation keep(const Operation& operation) {
  static_cast<void>(element_count(operation.input));
  static_cast<void>(element_count(operation.output));
  return std::make_shared<const Operation>(operation);
}

/// Checks a caller's arrays, and runs the operation or its adjoint on them. The operation itself
/// runs in blocks if the executor asks.
void apply(const Executor& executor, const Operation& operation, const AnyView& input,
           const AnyView& output, const Task& task);

/// Runs it on checked arrays. They are blocks if the settings say so.
void run_operation(const Executor& executor, const Operation& operation, const AnyView& input,
                   const AnyView& output, const Settings& settings);

/// Whether an axis of the input goes to the output as it is, whatever the type.
[[nodiscard]] bool carries_over(const Operation& operation, int axis);

/// Computes a region that is not empty, from a checked block into a checked output.
void run_region(const Executor& executor, const Operation& operation, const AnyView& block,
                const Region& region, const AnyView& output, Settings settings);

/// No region of that shape needs a block larger than this.
[[nodiscard]] Shape largest_block(const Operation& operation, const Shape& region);

}  // namespace batten::detail::ndimage
