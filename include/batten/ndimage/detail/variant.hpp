#pragma once

#include <cstdint>
#include <type_traits>

#include <batten/core/detail/small_array.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::ndimage {

/// In place of a rank: the one gather that serves all the others.
inline constexpr int kAnyRank = 0;

/// What a gather is compiled for.
template <int Order, int Rank, class RealType, bool WithSlopes = false,
          bool IsNarrow = Rank != kAnyRank>
struct Variant {
  using Real = RealType;

  static constexpr int kOrder = Order;
  static constexpr int kTaps = Order + 1;
  static constexpr int kRank = Rank;
  static constexpr bool kWithSlopes = WithSlopes;

  /// A stencil of any rank has the most axes, and the leading ones that it lacks have one tap.
  static constexpr int kAxes = Rank == kAnyRank ? kMaxRank : Rank;

  /// Holds the index of a tap along an axis, and its offset from the first.
  using Int = std::conditional_t<IsNarrow, std::int32_t, Index>;

  using Position = SmallArray<double, kAxes>;  ///< Its first `rank` items count.
  using Row = SmallArray<Real, kTaps>;         ///< An item for each tap along one axis.
};

}  // namespace batten::detail::ndimage
