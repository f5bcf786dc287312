#pragma once

#include <batten/core/detail/atomic.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::interpolate {

/// The lowest of some numbers from 0 up, which any thread may report. All-zero memory holds none.
struct FirstFault {
  Atomic64 complement;

  BATTEN_INLINE void report(Index number) {
    const Atomic64 key = ~static_cast<Atomic64>(number);
    if (key > atomic_load(&complement)) atomic_max(&complement, key);
  }

  [[nodiscard]] bool exists() const { return complement != 0; }
  [[nodiscard]] Index number() const { return static_cast<Index>(~complement); }
};

}  // namespace batten::detail::interpolate
