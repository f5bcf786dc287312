#include <algorithm>
#include <array>

#include <batten/core/detail/message.hpp>
#include <batten/core/shape.hpp>
#include <batten/core/view.hpp>

namespace batten {
namespace {

// Leaves room to count bytes, to pad and to add offsets without overflow.
constexpr Index kMaxElements = Index{1} << 56;

bool is_row_major(const Shape& shape, const Strides& strides) {
  const Strides dense = detail::row_major_strides(shape);
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != dense[axis]) return element_count(shape) == 0;
  }
  return true;
}

}  // namespace

Index element_count(const Shape& shape) {
  Index product = 1;
  bool empty = false;
  for (const Index extent : shape) {
    detail::require(extent >= 0, "shape ", shape, " has a negative extent");
    empty = empty || extent == 0;
    const bool overflow = __builtin_mul_overflow(product, std::max<Index>(extent, 1), &product);
    detail::require(!overflow && product <= kMaxElements, "shape ", shape,
                    " is too large: its size overflows");
  }
  return empty ? 0 : product;
}

std::string to_string(const Shape& shape) { return detail::message(shape); }

namespace detail {

const char* name_of(ElementType type) {
  constexpr std::array kNames = {"bool",     "int8",      "int16",      "int32",
                                 "int64",    "uint8",     "uint16",     "uint32",
                                 "uint64",   "float16",   "float32",    "float64",
                                 "bfloat16", "complex64", "complex128", "word_pair"};
  return kNames.at(static_cast<std::size_t>(type));
}

Strides row_major_strides(const Shape& shape, Index unit) {
  static_cast<void>(element_count(shape));
  Strides strides = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = unit;
    unit *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

int checked_axis(int axis, int rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return axis < 0 ? axis + rank : axis;
}

Axes checked_permutation(const Axes& order, int rank) {
  require(order.size() == rank, "axes ", order, " must name each of the ", rank, " axes once");
  return checked_axes(order, rank);
}

Axes checked_axes(const Axes& axes, int rank) {
  Axes result;
  if (axes.empty()) {
    for (int axis = 0; axis < rank; ++axis) result.push_back(axis);
  }
  for (const int given : axes) {
    const int axis = checked_axis(given, rank);
    require(std::ranges::count(result, axis) == 0, "axes ", axes, " name axis ", axis, " twice");
    result.push_back(axis);
  }
  return result;
}

void check_layout(const void* data, const Shape& shape, const Strides& strides) {
  require(strides.size() == shape.size(), "strides ", strides, " do not match shape ", shape);
  require(element_count(shape) == 0 || data != nullptr, "data is null for shape ", shape);
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Index limit = kMaxElements / std::max<Index>(shape[axis], 1);
    require(strides[axis] >= -limit && strides[axis] <= limit, "strides ", strides,
            " overflow for shape ", shape);
  }
}

void check_slice(Index begin, Index end, Index step, Index extent) {
  require(0 <= begin && begin <= end && end <= extent, "range [", begin, ", ", end,
          ") is not within an axis of length ", extent);
  require(step > 0, "step ", step, " is not positive");
}

void check_index(Index index, Index extent) {
  require(0 <= index && index < extent, "index ", index, " is not within an axis of length ",
          extent);
}

void check_on_host(MemorySpace space) {
  require(space == MemorySpace::host,
          "the array is in device memory, so download it before reading its elements");
}

void refuse_indices(int count, const Shape& shape, MemorySpace space) {
  check_on_host(space);
  throw InvalidArgument(
      message("an array of shape ", shape, " needs ", shape.size(), " indices, but got ", count));
}

void check_iterable(const Shape& shape, const Strides& strides, MemorySpace space) {
  check_on_host(space);
  require(is_row_major(shape, strides), "a view with strides ", strides,
          " is not dense and row-major, so copy it before iterating over it");
}

void check_reshape(const Shape& from, const Strides& strides, const Shape& to) {
  const Index count = element_count(from);
  require(count == element_count(to), "shape ", to, " does not fit an array of ", count,
          " elements");
  require(is_row_major(from, strides), "an array with strides ", strides,
          " is not dense and row-major, so it cannot take shape ", to);
}

}  // namespace detail
}  // namespace batten
