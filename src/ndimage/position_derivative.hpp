// The tasks position_gradient and position_tangent, on a caller's checked input and output.
#pragma once

#include <batten/ndimage/detail/position_derivative.hpp>

#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {

/// For coordinates or a displacement. The positions still lack their table.
void differentiate_table(const Executor& executor, const Operands& operands, Positions positions,
                         const AnyView& table, const OutputLayout& layout,
                         const Settings& settings);

/// For a matrix and its offsets, or for shifts. The task's own arrays have been checked.
void differentiate_map(const Executor& executor, const Operands& operands,
                       const Positions& positions, const OutputLayout& layout,
                       const Settings& settings);

/// Checks an array that a task reads or writes, for a parameter of that name and shape.
void check_derivative(const Executor& executor, const Task& task, std::string_view name,
                      const AnyView& array, const Shape& shape);

namespace host {

void run(const Executor& executor, const Gather& gather, const PositionDerivative& job);

}  // namespace host
}  // namespace batten::detail::ndimage
