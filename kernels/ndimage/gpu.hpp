// The namespace of this subject's GPU back end, in which core's primitives need no prefix.
#pragma once

#include "kernels/core/runtime.hpp"

namespace batten::detail::ndimage::gpu {

using namespace detail::gpu;

}  // namespace batten::detail::ndimage::gpu
