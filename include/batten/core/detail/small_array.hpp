#pragma once

#include <batten/core/detail/portable.hpp>

namespace batten::detail {

/// A std::array for code that users' kernels compile, where the members of std::array need a flag.
template <class T, int N>
struct SmallArray {
  T items[N];  // NOLINT(modernize-avoid-c-arrays)

  BATTEN_INLINE T& operator[](int i) { return items[i]; }
  BATTEN_INLINE const T& operator[](int i) const { return items[i]; }

  template <class Factor>
  BATTEN_INLINE friend SmallArray operator*(const Factor& factor, const SmallArray& array) {
    SmallArray product;
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) product[i] = factor * array[i];
    return product;
  }

  BATTEN_INLINE friend SmallArray operator+(const SmallArray& left, const SmallArray& right) {
    SmallArray sum;
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) sum[i] = left[i] + right[i];
    return sum;
  }
};

}  // namespace batten::detail
