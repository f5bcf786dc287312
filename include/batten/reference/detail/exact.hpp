// Sums and products of doubles, with no rounding, overflow or underflow.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace batten::reference::detail {

/// An integer of any size times a power of two: a sign, and a run of digits in base 2^32. The digit
/// at place i counts 2^(32 i), and places may be negative.
class Exact {
 public:
  Exact() = default;

  /// The value must be finite.
  explicit Exact(double value) : negative_(value < 0) {
    if (value == 0) return;
    // 53 bits touch at most three digits, and 35 digits lift any exponent above 0.
    const int top = (std::ilogb(value) + 35 * kBits) / kBits - 35;
    std::uint32_t* digit = allocate(top - 2, top + 1);
    double rest = std::ldexp(std::abs(value), -kBits * top);
    for (int i = 2; i >= 0; --i) {
      digit[i] = static_cast<std::uint32_t>(rest);
      rest = (rest - digit[i]) * kBase;
    }
    trim();
  }

  [[nodiscard]] int sign() const {
    if (low_ == high_) return 0;
    return negative_ ? -1 : 1;
  }

  friend Exact operator+(const Exact& a, const Exact& b) { return add(a, b, b.negative_); }
  friend Exact operator-(const Exact& a, const Exact& b) { return add(a, b, !b.negative_); }

  friend Exact operator*(const Exact& a, const Exact& b) {
    Exact product;
    product.negative_ = a.negative_ != b.negative_;
    std::uint32_t* digit = product.allocate(a.low_ + b.low_, a.high_ + b.high_);
    const std::uint32_t* x = a.digits();
    const std::uint32_t* y = b.digits();
    for (int i = 0, rows = a.size(), columns = b.size(); i < rows; ++i) {
      std::uint64_t carry = 0;
      for (int j = 0; j < columns; ++j) {
        carry += std::uint64_t{x[i]} * y[j] + digit[i + j];
        digit[i + j] = static_cast<std::uint32_t>(carry);
        carry >>= kBits;
      }
      digit[i + columns] = static_cast<std::uint32_t>(carry);
    }
    product.trim();
    return product;
  }

  /// a / b, within a few ulps, and 1 if they are equal. b must not be 0.
  friend double ratio(const Exact& a, const Exact& b) {
    if (a.sign() == 0) return 0;
    return std::ldexp(a.leading() / b.leading(), kBits * (a.high_ - b.high_));
  }

 private:
  static constexpr int kBits = 32;
  static constexpr double kBase = 0x1p32;

  /// a + b, with `negative` for the sign of b.
  [[nodiscard]] static Exact add(const Exact& a, const Exact& b, bool negative) {
    const bool subtract = a.negative_ != negative;
    const bool b_leads = is_smaller(a, b);
    const Exact& large = b_leads ? b : a;
    const Exact& small = b_leads ? a : b;
    const int low = small.sign() == 0 ? large.low_ : std::min(a.low_, b.low_);

    Exact sum;
    sum.negative_ = b_leads ? negative : a.negative_;
    std::uint32_t* digit = sum.allocate(low, large.high_ + 1);
    std::int64_t carry = 0;
    for (int place = low; place <= large.high_; ++place) {
      carry += large.at(place) + (subtract ? -small.at(place) : small.at(place));
      digit[place - low] = static_cast<std::uint32_t>(carry);
      carry = (carry - digit[place - low]) / (std::int64_t{1} << kBits);
    }
    sum.trim();
    return sum;
  }

  /// Whether |a| < |b|.
  [[nodiscard]] static bool is_smaller(const Exact& a, const Exact& b) {
    if (a.sign() == 0 || b.sign() == 0) return b.sign() != 0;
    for (int place = std::max(a.high_, b.high_) - 1; place >= std::min(a.low_, b.low_); --place) {
      if (a.at(place) != b.at(place)) return a.at(place) < b.at(place);
    }
    return false;
  }

  /// The value in units of its highest place.
  [[nodiscard]] double leading() const {
    double value = 0;
    for (int place = high_ - 3; place < high_; ++place) {
      value = value / kBase + static_cast<double>(at(place));
    }
    return sign() * value;
  }

  [[nodiscard]] int size() const { return high_ - low_; }

  [[nodiscard]] const std::uint32_t* digits() const {
    return (many_.empty() ? few_.data() : many_.data()) + skipped_;
  }

  [[nodiscard]] std::int64_t at(int place) const {
    return low_ <= place && place < high_ ? digits()[place - low_] : 0;
  }

  /// Gives a new number the places [low, high), all 0.
  [[nodiscard]] std::uint32_t* allocate(int low, int high) {
    low_ = low;
    high_ = high;
    if (static_cast<std::size_t>(size()) <= few_.size()) return few_.data();
    many_.resize(static_cast<std::size_t>(size()));
    return many_.data();
  }

  /// Drops the zeros at both ends.
  void trim() {
    const std::uint32_t* digit = digits();
    while (size() > 0 && digit[size() - 1] == 0) --high_;
    for (; size() > 0 && digit[skipped_] == 0; ++skipped_) ++low_;
  }

  // Coordinates of like magnitudes never need the heap.
  std::array<std::uint32_t, 16> few_{};
  std::vector<std::uint32_t> many_;
  int skipped_ = 0;
  int low_ = 0;
  int high_ = 0;
  bool negative_ = false;
};

}  // namespace batten::reference::detail
