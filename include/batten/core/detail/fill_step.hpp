#pragma once

#include <batten/core/detail/portable.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

/// A step is plain data with a call operator, which for_each calls once for each index below a
/// count, in any order and from any thread. This one sets every item to one value.
template <class T>
struct Fill {
  T* items;
  T value;

  BATTEN_INLINE void operator()(Index i) const { items[i] = value; }
};

}  // namespace batten::detail
