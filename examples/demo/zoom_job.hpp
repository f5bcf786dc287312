#pragma once

#include <batten/core/executor.hpp>

#include "arguments.hpp"

namespace demo {

/// Zooms the input, prints a report and writes the files asked for. Returns whether the result
/// agrees with the reference.
[[nodiscard]] bool run_zoom_job(const batten::Executor& executor, const Arguments& arguments);

}  // namespace demo
