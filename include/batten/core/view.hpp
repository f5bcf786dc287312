#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include <batten/core/detail/element.hpp>
#include <batten/core/memory.hpp>
#include <batten/core/shape.hpp>

namespace batten {
namespace detail {

// Each of these throws InvalidArgument.
void check_layout(const void* data, const Shape& shape, const Strides& strides);
void check_slice(Index begin, Index end, Index step, Index extent);
void check_index(Index index, Index extent);
void check_on_host(MemorySpace space);
[[noreturn]] void refuse_indices(int count, const Shape& shape, MemorySpace space);
void check_iterable(const Shape& shape, const Strides& strides, MemorySpace space);
void check_reshape(const Shape& from, const Strides& strides, const Shape& to);
[[nodiscard]] Axes checked_permutation(const Axes& order, int rank);

}  // namespace detail

/// A strided array in host or device memory that somebody else owns. T is bool, an integer of up
/// to 64 bits, Half, BFloat16, float, double or a std::complex of the last two; const makes it
/// read-only.
template <detail::Element T>
class View {
 public:
  /// The type of the elements, without const.
  using value_type = std::remove_cv_t<T>;

  /// A pointer in all but its type. Real pointers would let a view convert to a std::span, which
  /// would make a call ambiguous wherever a program has overloads for both.
  using iterator = std::reverse_iterator<std::reverse_iterator<T*>>;

  /// An empty view of rank 1.
  View() = default;

  /// `data` points at the element whose indices are all 0. Strides count elements.
  View(T* data, const Shape& shape, const Strides& strides, MemorySpace space = MemorySpace::host)
      : data_(data), shape_(shape), strides_(strides), space_(space) {
    detail::check_layout(data, shape, strides);
  }

  /// A dense row-major view.
  View(T* data, const Shape& shape, MemorySpace space = MemorySpace::host)
      : View(data, shape, detail::row_major_strides(shape), space) {}

  /// A read-only view of the same elements.
  template <class Mutable>
    requires std::same_as<const Mutable, T>
  View(const View<Mutable>& other)
      : View(other.data(), other.shape(), other.strides(), other.space()) {}

  /// The element whose indices are all 0.
  [[nodiscard]] T* data() const { return data_; }
  /// The extent of each axis.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The number of elements from one index to the next, along each axis.
  [[nodiscard]] const Strides& strides() const { return strides_; }
  /// Whether the elements are on the host or on a device.
  [[nodiscard]] MemorySpace space() const { return space_; }
  /// The number of axes.
  [[nodiscard]] int rank() const { return shape_.size(); }
  /// The number of elements.
  [[nodiscard]] Index size() const { return element_count(shape_); }

  /// The first element. Throws InvalidArgument unless the view is dense, row-major and on the host.
  [[nodiscard]] iterator begin() const {
    detail::check_iterable(shape_, strides_, space_);
    return iterator(std::reverse_iterator(data_));
  }

  /// One past the last element, with the same check.
  [[nodiscard]] iterator end() const { return begin() + size(); }

  /// An element of a host view. Nothing is checked.
  template <std::integral... Indices>
  T& operator()(Indices... indices) const {
    Index offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += static_cast<Index>(indices) * strides_[axis++]), ...);
    return data_[offset];
  }

  /// Every step-th element of [begin, end) along an axis.
  [[nodiscard]] View slice(int axis, Index begin, Index end, Index step = 1) const {
    axis = detail::checked_axis(axis, rank());
    detail::check_slice(begin, end, step, shape_[axis]);
    View part = *this;
    part.shape_[axis] = detail::ceil_div(end - begin, step);
    if (part.shape_[axis] > 1) part.strides_[axis] *= step;
    if (part.size() > 0) part.data_ += begin * strides_[axis];
    return part;
  }

  /// The view at one index of an axis, without that axis.
  [[nodiscard]] View select(int axis, Index index) const {
    axis = detail::checked_axis(axis, rank());
    detail::check_index(index, shape_[axis]);
    View part = slice(axis, index, index + 1);
    part.shape_ = {};
    part.strides_ = {};
    for (int kept = 0; kept < rank(); ++kept) {
      if (kept == axis) continue;
      part.shape_.push_back(shape_[kept]);
      part.strides_.push_back(strides_[kept]);
    }
    return part;
  }

  /// The same elements with one axis reversed.
  [[nodiscard]] View flip(int axis) const {
    axis = detail::checked_axis(axis, rank());
    View flipped = *this;
    if (size() > 0) flipped.data_ += (shape_[axis] - 1) * strides_[axis];
    flipped.strides_[axis] = -strides_[axis];
    return flipped;
  }

  /// Axis i of the result is axis order[i] of this view.
  [[nodiscard]] View transpose(const Axes& order) const {
    const Axes from = detail::checked_permutation(order, rank());
    View turned = *this;
    for (int axis = 0; axis < rank(); ++axis) {
      turned.shape_[axis] = shape_[from[axis]];
      turned.strides_[axis] = strides_[from[axis]];
    }
    return turned;
  }

 private:
  T* data_ = nullptr;
  Shape shape_{0};
  Strides strides_{1};
  MemorySpace space_ = MemorySpace::host;
};

namespace detail {

// Other libraries' arrays are recognised by their members, so that none of their headers is needed.

template <class C>
concept HasView = requires(C& array) { array.view().strides(); };

template <class C>
concept MdspanLike = requires(C& array) {
  { *array.data_handle() };
  array.extent(0);
  array.is_strided();
};

template <class C>
concept EigenLike = requires(C& array) {
  array.data();
  array.rowStride();
  array.colStride();
};

template <class C>
concept DeviceVectorLike = requires(C& array) {
  array.data().get();
  array.size();
};

template <class C>
concept ContiguousRange = !HasView<C> && !EigenLike<C> && requires(C& array) {
  requires std::contiguous_iterator<decltype(std::begin(array))>;
  requires std::is_pointer_v<decltype(std::data(array))>;
  std::size(array);
};

/// thrust::complex and cuda::std::complex, which are laid out as std::complex is.
template <class T>
concept ComplexLike = !Element<T> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                      requires(T& number) { number.real() + number.imag(); };

template <class T>
[[nodiscard]] auto* as_elements(T* data) {
  if constexpr (ComplexLike<T>) {
    using Standard = std::complex<typename T::value_type>;
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Standard, Standard>*>(
        data);
  } else {
    return data;
  }
}

template <class T>
inline constexpr bool kIsStdArray = false;

template <class T, std::size_t N>
inline constexpr bool kIsStdArray<std::array<T, N>> = true;

/// Stops the compilation with the cause. It has a result so that no other error follows.
template <class T>
[[nodiscard]] View<double> refuse_elements() {
  constexpr bool kIsContainer = requires(T& element) { std::begin(element); };
  static_assert(!kIsContainer,
                "batten: a container of containers is not one block of memory. Put the elements in "
                "one std::vector, and pass view(vector, {rows, columns})");
  static_assert(kIsContainer,
                "batten: elements must be bool, integers, Half, BFloat16, float, double, "
                "std::complex<float> or std::complex<double>");
  return {};
}

/// `size` numbers as an array of rank 1. Each level of std::array around them adds an axis.
template <class T>
[[nodiscard]] auto view_of_list(T* data, std::size_t size, MemorySpace space) {
  if constexpr (Element<T>) {
    return View<T>(data, {size}, space);
  } else if constexpr (kIsStdArray<std::remove_cv_t<T>>) {
    using Number = std::remove_reference_t<decltype(data->front())>;
    const auto numbers =
        view_of_list(reinterpret_cast<Number*>(data), size * std::tuple_size_v<T>, space);
    Shape shape{size, std::tuple_size_v<T>};
    for (int axis = 1; axis < numbers.rank(); ++axis) shape.push_back(numbers.shape()[axis]);
    return View(numbers.data(), shape, space);
  } else {
    return refuse_elements<std::remove_cv_t<T>>();
  }
}

}  // namespace detail

/// view(x) describes x without a copy. x is a View, an Array, a std::vector, std::span or other
/// contiguous range, an mdspan, an Eigen matrix, block or map, or a thrust::device_vector. Every
/// operation takes any of these directly. A range of n `std::array<T, N>` has the shape (n, N).
template <class T>
[[nodiscard]] View<T> view(const View<T>& array) {
  return array;
}

template <detail::HasView C>
[[nodiscard]] auto view(C&& array) {
  return array.view();
}

template <detail::ContiguousRange C>
[[nodiscard]] auto view(C&& array) {
  return detail::view_of_list(std::data(array), std::size(array), MemorySpace::host);
}

template <detail::DeviceVectorLike C>
[[nodiscard]] auto view(C&& array) {
  return detail::view_of_list(detail::as_elements(array.data().get()), array.size(),
                              MemorySpace::device);
}

/// An mdspan does not know where its memory is, so say so if it is on the device.
template <detail::MdspanLike C>
[[nodiscard]] auto view(C&& array, MemorySpace space = MemorySpace::host) {
  Shape shape;
  Strides strides;
  if constexpr (std::remove_cvref_t<C>::rank() > 0) {
    for (std::size_t axis = 0; axis < array.rank(); ++axis) {
      shape.push_back(static_cast<Index>(array.extent(axis)));
      strides.push_back(static_cast<Index>(array.stride(axis)));
    }
  }
  return View(array.data_handle(), shape, strides, space);
}

/// An Eigen vector has rank 1. A matrix has the shape (rows, columns) in either storage order.
template <detail::EigenLike C>
[[nodiscard]] auto view(C&& array) {
  if constexpr (std::remove_cvref_t<C>::IsVectorAtCompileTime) {
    return View(array.data(), Shape{array.size()}, Strides{array.innerStride()});
  } else {
    return View(array.data(), Shape{array.rows(), array.cols()},
                Strides{array.rowStride(), array.colStride()});
  }
}

namespace detail {

template <class C>
inline constexpr bool kCanBeViewed = requires(C& array) { batten::view(array); };

}  // namespace detail

// A compiler quotes the line of a condition that fails, so each of these lines says what to do.

/// Anything that view() accepts.
template <class C>
concept ArrayLike =
    !std::is_pointer_v<std::remove_cvref_t<C>> &&  // batten: pass view(pointer, shape)
    detail::kCanBeViewed<C>;  // batten: pass a View, an Array, a std::vector or an Eigen matrix

/// The elements of a dense row-major array under another shape of the same size.
template <ArrayLike C>
[[nodiscard]] auto view(C&& array, const Shape& shape) {
  const auto flat = batten::view(array);
  detail::check_reshape(flat.shape(), flat.strides(), shape);
  return View(flat.data(), shape, flat.space());
}

/// A dense row-major array at a raw pointer.
template <class Pointer>
  requires std::is_pointer_v<std::remove_reference_t<Pointer>>
[[nodiscard]] auto view(Pointer&& data, const Shape& shape, MemorySpace space = MemorySpace::host) {
  return View(detail::as_elements(data), shape, space);
}

/// The element type of an ArrayLike, without const.
template <ArrayLike C>
using ElementOf = typename decltype(batten::view(std::declval<C&>()))::value_type;

namespace detail {

/// An output that gives its call's extents. A bare std::vector in its place is read as a Shape.
template <class C>
concept ShapedOutput = ArrayLike<C> && !ContiguousRange<C>;

}  // namespace detail

}  // namespace batten
