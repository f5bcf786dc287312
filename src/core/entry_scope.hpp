#pragma once

#include <string>
#include <string_view>

#include "kernels/core/profiler.hpp"
#include "src/core/backends.hpp"
#include "src/core/float_mode.hpp"

namespace batten::detail {

/// Every operation starts with one. For as long as it lives, the thread has IEEE's default
/// arithmetic, and in a CUDA build a profiler shows a range with the operation's name.
class EntryScope {
 public:
  explicit EntryScope([[maybe_unused]] std::string_view name,
                      [[maybe_unused]] std::string_view suffix = {}) {
    if constexpr (kHasCuda) gpu::push_range(std::string(name).append(suffix).c_str());
  }

  ~EntryScope() {
    if constexpr (kHasCuda) gpu::pop_range();
  }

  EntryScope(const EntryScope&) = delete;
  EntryScope& operator=(const EntryScope&) = delete;

 private:
  DefaultFloatMode mode_;
};

}  // namespace batten::detail
