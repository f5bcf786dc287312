// Timing, and the lines that every example prints.
#pragma once

#include <chrono>
#include <iomanip>
#include <iostream>
#include <string_view>

#include <batten/core.hpp>

namespace example {

/// Starts a line of the report.
inline std::ostream& heading(std::string_view name) {
  return std::cout << std::left << std::setw(10) << name;
}

/// Starts the line that says how a check went.
inline std::ostream& verdict(bool passed) {
  return heading("Check") << (passed ? "passed: " : "FAILED: ");
}

/// How long `work` takes. A call on a GPU returns before its work is done, so this waits for that.
template <class Work>
double milliseconds(const batten::Executor& executor, Work work) {
  executor.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  executor.synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace example
