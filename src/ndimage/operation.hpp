// The calls that shapes alone describe, so that they can run whole, on one region, or a block at a
// time.
#pragma once

#include <cstdint>

#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/region.hpp>

#include "src/ndimage/arguments.hpp"
#include "src/ndimage/line_rule.hpp"

namespace batten::detail::ndimage {

struct Operation {
  enum class Kind : std::uint8_t { copy, filter, maps, matrix, lines, argmax };

  Kind kind;
  Shape input;
  Shape output;
  Settings settings;        ///< Not yet fitted to an input.
  PerAxis<AxisMap> maps{};  ///< One for each of settings.axes, but for a filter or a matrix.
  std::shared_ptr<const Positions> matrix{};  ///< For Kind::matrix.
  PerAxis<AxisRule> rules{};  ///< For Kind::lines and Kind::argmax: one for each of settings.axes.
  bool unit_range = false;    ///< For Kind::lines, as in RescaleOptions.
};

/// An operation that takes those rules, or else a copy. `options` are those of its splines, with
/// any axes.
[[nodiscard]] Operation line_operation(const Shape& input, const Shape& output,
                                       PerAxis<AxisRule> rules, SampleOptions options,
                                       bool unit_range = false);

/// Checks the shapes, which no array vouches for, and that the operation can go a region at a time.
[[nodiscard]] SharedOperation keep(const Operation& operation);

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

}  // namespace batten::detail::ndimage
