// What each entry point does once it has its positions: the call itself, or a derivative of it.
#pragma once

#include <batten/ndimage/detail/api.hpp>

#include "src/ndimage/sampler.hpp"

namespace batten::detail::ndimage {

/// A task and its two arrays, which are named as in the forward call.
struct Operands {
  const AnyView& input;
  const AnyView& output;
  const Task& task;

  [[nodiscard]] bool is(Task::Kind kind) const { return task.kind == kind; }

  /// Checks the array whose type sets the precision, and fits the settings to it.
  [[nodiscard]] Settings fitted(const Executor& executor, const Settings& settings) const;

  /// Checks the other array. `shape` is that of the forward call's output.
  void check(const Executor& executor, const Shape& shape) const;

  /// The array that the task writes while it still reads its positions.
  [[nodiscard]] const AnyView& written() const { return is(Task::Kind::adjoint) ? input : output; }
};

/// Runs a checked task at positions that need no table.
void run_task(const Executor& executor, const Operands& operands, const Positions& positions,
              const OutputLayout& layout, const Settings& settings);

/// The same for positions that still lack their table, which check_table has passed.
void run_task(const Executor& executor, const Operands& operands, Positions positions,
              const AnyView& table, const OutputLayout& layout, const Settings& settings);

}  // namespace batten::detail::ndimage
