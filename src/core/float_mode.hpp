#pragma once

#include <cfenv>

namespace batten::detail {

/// Gives the calling thread IEEE's default arithmetic for as long as it lives: rounding to nearest,
/// with subnormal numbers and without traps. A caller may have chosen to flush to zero, as
/// -ffast-math does, which would change results and break the exact predicates. Every operation
/// has one in its EntryScope.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
  }
  ~DefaultFloatMode() { fesetmode(&callers_); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  femode_t callers_{};
};

}  // namespace batten::detail
