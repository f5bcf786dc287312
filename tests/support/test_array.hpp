#pragma once

#include <string>
#include <vector>

#include <batten/core/detail/storage.hpp>

#include "tests/support/random.hpp"

namespace batten::testing {

/// An array of any element type in a random layout: permuted, flipped and with gaps, in the
/// executor's memory or the host's. Its block of memory ends where its elements do.
class TestArray {
 public:
  TestArray(const Executor& executor, const Shape& shape, detail::ElementType type, Random& random);

  [[nodiscard]] const detail::AnyView& view() const { return view_; }

  /// Part 0 is real and part 1 imaginary. Values are in row-major order.
  void set(int part, const std::vector<double>& values);
  [[nodiscard]] std::vector<double> get(int part) const;

  /// The elements of a part, dense and on the host.
  [[nodiscard]] detail::Storage elements(int part) const;

  /// Whether the bytes between the elements are as they began.
  [[nodiscard]] bool gaps_are_untouched() const;

  [[nodiscard]] std::string description() const;

 private:
  [[nodiscard]] std::vector<std::byte> bytes() const;
  void set_bytes(const std::vector<std::byte>& bytes);
  [[nodiscard]] std::vector<Index> offsets(int part) const;

  Executor executor_;
  detail::Storage block_;
  detail::AnyView view_;
};

}  // namespace batten::testing
