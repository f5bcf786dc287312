#pragma once

#include <optional>
#include <string_view>

#include <batten/interpolate/detail/lines.hpp>
#include <batten/interpolate/number_or_array.hpp>

#include "src/core/staging.hpp"

namespace batten::detail::interpolate {

/// A DenseInput of float64 or complex128, where the second may come from a real array.
class WideInput {
 public:
  WideInput(const Executor& executor, const AnyView& input, ElementType type);

  [[nodiscard]] const double* data() const { return dense_.data<double>(); }
  [[nodiscard]] const AnyView& view() const { return dense_.view(); }

 private:
  Storage complex_;
  DenseInput dense_;
};

/// A NumberOrArray in an executor's memory.
class StagedNumbers {
 public:
  /// Throws InvalidArgument unless the values are one number, or have that shape. `item`
  /// says what each is for.
  StagedNumbers(const Executor& executor, std::string_view name, const NumberOrArray& values,
                std::string_view item, const Shape& shape, bool is_complex);

  [[nodiscard]] const PerLine& per_line() const { return per_line_; }
  [[nodiscard]] AnyView view() const {
    return dense_ ? dense_->view() : AnyView{.shape = {0}, .strides = {0}};
  }

 private:
  std::optional<WideInput> dense_;
  PerLine per_line_{};
};

}  // namespace batten::detail::interpolate
