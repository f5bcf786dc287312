#include <batten/core/detail/message.hpp>
#include <batten/core/detail/point_arrays.hpp>

#include "src/core/staging.hpp"

namespace batten::detail {

Array<double> stack(const Executor& executor, std::span<const AnyView> arrays, int axis) {
  const Shape& each = arrays.front().shape;
  for (const AnyView& array : arrays) {
    check_input(executor, "a coordinate array", array);
    require(!is_complex(array.type), "a coordinate array is ", name_of(array.type),
            ", but must be real");
    require(array.shape == each, "the coordinate arrays have the shapes ", each, " and ",
            array.shape, ", but must have one shape");
  }
  axis = checked_axis(axis, each.size() + 1);
  Shape shape = each;
  shape.push_back(std::ssize(arrays));
  std::rotate(shape.begin() + axis, shape.end() - 1, shape.end());

  Array<double> stacked(executor, shape);
  for (Index i = 0; const AnyView& array : arrays)
    copy(executor, array, as_output(stacked.view().select(axis, i++)));
  return stacked;
}

}  // namespace batten::detail
