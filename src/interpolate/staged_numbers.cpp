#include "src/interpolate/staged_numbers.hpp"

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/interpolate/fields.hpp"

namespace batten::detail::interpolate {
namespace {

/// A real array as a complex one.
Storage as_complex(const Executor& executor, const AnyView& values) {
  Storage wide(executor, values.shape, ElementType::complex128);
  zero_bytes(executor, wide.data(), byte_count(wide.view()));
  if (values.size() > 0) copy(executor, values, part_of(wide.view(), 0));
  return wide;
}

}  // namespace

WideInput::WideInput(const Executor& executor, const AnyView& input, ElementType type)
    : complex_(is_complex(type) && !is_complex(input.type) ? as_complex(executor, input)
                                                           : Storage()),
      dense_(executor, complex_.data() != nullptr ? complex_.view() : input, type) {}

StagedNumbers::StagedNumbers(const Executor& executor, std::string_view name,
                             const NumberOrArray& values, std::string_view item, const Shape& shape,
                             bool is_complex) {
  const ElementType type = is_complex ? ElementType::complex128 : ElementType::float64;
  if (!values.array) {
    require(is_complex || values.number.imag() == 0, name, " is ", values.number,
            ", but must be real");
    per_line_.parts = fills_for(type, values.number);
    return;
  }
  const AnyView& array = *values.array;
  check_input(executor, name, array);
  require(array.shape == shape, name, " has shape ", array.shape,
          ", but must have one value for each ", item, ", and so shape ", shape);
  require(is_complex || !detail::is_complex(array.type), name, " is ", name_of(array.type),
          ", but must be real");
  if (array.size() > 0) per_line_.each = dense_.emplace(executor, array, type).data();
}

}  // namespace batten::detail::interpolate
