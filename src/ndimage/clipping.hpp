// Bringing integers to the unit range, and clipping each item of a result to its input's range.
#pragma once

#include <optional>

#include <batten/core/detail/storage.hpp>

#include "src/ndimage/line_passes.hpp"

namespace batten::detail::ndimage {

/// scikit-image's: an integer type's greatest value becomes 1, and nothing is below -1.
[[nodiscard]] UnitScale unit_scale_of(ElementType type);

/// Multiplies an array in the executor's memory, which is not empty.
void scale_in_place(const Executor& executor, const AnyView& array, double factor);

/// The ranges of an array's items, which are its indices along the axes that `axes` leaves out.
class Ranges {
 public:
  /// They start empty, in the executor's memory.
  Ranges(const Executor& executor, const Shape& shape, const Axes& axes);

  [[nodiscard]] const RangeRequest& request() const { return request_; }

  /// Moves them to the memory of `to`. `copier` can reach both that and their own.
  void move_to(const Executor& to, const Executor& copier);

  /// Clips a real array in the same memory to the ranges times `scale`. If there is a cval, it
  /// widens the range of each item whose own values reach it.
  void clip(const Executor& executor, const AnyView& array, const UnitScale& scale,
            std::optional<double> cval) const;

 private:
  Axes axes_;
  Storage keys_;
  RangeRequest request_;
};

}  // namespace batten::detail::ndimage
