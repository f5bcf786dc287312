// The CPU's stable sort of pairs by their keys.
#pragma once

#include <batten/core/shape.hpp>

#include "kernels/core/cub.hpp"

namespace batten::detail {

/// Sorts `pairs` into `sorted` by the lowest `bits` of their keys. It overwrites `pairs` too.
void sort_on_threads(int threads, const SortPairs& pairs, const SortPairs& sorted, Index count,
                     int bits);

}  // namespace batten::detail
