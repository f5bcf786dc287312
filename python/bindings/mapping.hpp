#pragma once

#include "bindings.hpp"

namespace batten::python {

/// The positions that `mapping` gives, for a call that has released the GIL. `mapping` is a
/// function of an index, or a capsule that holds the function of a scipy.LowLevelCallable. It must
/// outlive the result.
[[nodiscard]] detail::ndimage::CoordinateSource coordinates_from(nb::handle mapping);

}  // namespace batten::python
