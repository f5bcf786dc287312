#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include <batten/core/detail/portable.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

/// A positive divisor, prepared so that dividing a number below 2^32 takes one multiplication.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index value)
      : value_(value),
        reciprocal_(std::numeric_limits<std::uint64_t>::max() / static_cast<std::uint64_t>(value) +
                    1) {}

  [[nodiscard]] BATTEN_INLINE Index value() const { return value_; }

  /// Replaces `number` with the quotient, and returns the remainder.
  BATTEN_INLINE std::uint32_t divide(std::uint32_t& number) const {
    const auto quotient =
        value_ == 1 ? number : static_cast<std::uint32_t>(high_product(reciprocal_, number));
    const std::uint32_t remainder = number - quotient * static_cast<std::uint32_t>(value_);
    number = quotient;
    return remainder;
  }

  /// The same for any `number` >= 0.
  BATTEN_INLINE Index divide(Index& number) const {
    if ((number >> 32) != 0) {
      const Index quotient = long_quotient(number, value_);
      const Index remainder = number - quotient * value_;
      number = quotient;
      return remainder;
    }
    auto low = static_cast<std::uint32_t>(number);
    const Index remainder = divide(low);
    number = low;
    return remainder;
  }

 private:
  BATTEN_COLD static Index long_quotient(Index number, Index value) { return number / value; }

  Index value_ = 1;
  std::uint64_t reciprocal_ = 0;  // 2^64 / value_, rounded up.
};

/// Numbers the points of a box, and turns a point's number into its offset in each of N arrays.
template <int N>
class Indexer {
 public:
  using Offsets = std::array<Index, N>;

  /// Adds an axis that varies more slowly than those so far. Axes that continue each other in
  /// every array are merged.
  void add_outer_axis(Index extent, const Offsets& strides) {
    count_ *= extent;
    if (extent == 1) return;
    if (rank_ > 0 && continues(rank_ - 1, strides)) {
      extents_[rank_ - 1] = Divisor(extents_[rank_ - 1].value() * extent);
    } else {
      extents_[rank_] = Divisor(extent);
      strides_[rank_++] = strides;
    }
  }

  [[nodiscard]] BATTEN_INLINE Index count() const { return count_; }

  /// The fastest axis. With no axes at all, its extent is 1 and its strides are 0.
  [[nodiscard]] BATTEN_INLINE Index inner_extent() const { return extents_[0].value(); }
  [[nodiscard]] BATTEN_INLINE const Offsets& inner_strides() const { return strides_[0]; }

  /// For 0 <= point < count().
  BATTEN_INLINE Offsets operator()(Index point) const {
    Offsets offsets{};
    BATTEN_NO_UNROLL
    for (int axis = 0; axis < rank_; ++axis) {
      const Index index = axis + 1 < rank_ ? extents_[axis].divide(point) : point;
      BATTEN_UNROLL
      for (int i = 0; i < N; ++i) offsets[i] += index * strides_[axis][i];
    }
    return offsets;
  }

 private:
  [[nodiscard]] bool continues(int axis, const Offsets& strides) const {
    for (int i = 0; i < N; ++i) {
      if (strides[i] != strides_[axis][i] * extents_[axis].value()) return false;
    }
    return true;
  }

  Index count_ = 1;
  int rank_ = 0;
  std::array<Divisor, kMaxRank> extents_{};
  std::array<Offsets, kMaxRank> strides_{};
};

}  // namespace batten::detail
