#pragma once

#include "ndimage_arguments.hpp"

namespace batten::python {

/// `placement` is a batten.ndimage.Placement.
[[nodiscard]] Placement placement_of(nb::handle placement, int rank);

}  // namespace batten::python
