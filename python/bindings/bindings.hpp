// The module batten._core. The Python layer has turned arrays into operands before they get here:
// views that keep their memory alive.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <span>

#include <batten/batten.hpp>
#include <batten/core/detail/lifetimes.hpp>

#include "gil.hpp"

namespace batten::python {

/// An argument of the wrong kind. In Python it is a TypeError as well.
class InvalidType : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

using StreamHandle = std::uintptr_t;

/// In place of a CUDA device's number.
inline constexpr int kCpu = -1;

/// The caller holds the GIL.
[[nodiscard]] Executor executor_for(int device, StreamHandle stream);

/// A view of an array that Python owns.
struct Operand : detail::AnyView {
  nb::object owner;  ///< What keeps the memory alive.
  nb::object dtype;  ///< NumPy's name for the element type.
};

/// An array in a resident object, which it keeps alive. Only a loan of the residence may read it.
struct KeptArray : detail::AnyView {
  detail::SharedResidence residence;
};

/// Throws InvalidArgument, with the values as Python formats them in place of the text's {}.
template <class... Values>
[[noreturn]] void refuse(const char* text, const Values&... values) {
  throw InvalidArgument(nb::str(text).format(values...).c_str());
}

/// Throws InvalidType for a data type of any library.
[[noreturn]] void refuse_type(nb::handle type);

/// Throws InvalidType if batten has no type for that NumPy dtype.
[[nodiscard]] detail::ElementType element_type_of(nb::handle dtype);

/// The type that one of NumPy's own dtypes or scalar types names. Empty for any other object.
[[nodiscard]] std::optional<detail::ElementType> plain_type(nb::handle request);

/// The entry of _core.DTYPES for a type. That of bfloat16, which NumPy lacks, is a stand-in.
[[nodiscard]] nb::object listed_dtype(detail::ElementType type);

/// The same, but the bfloat16 of ml_dtypes if the program has imported that.
[[nodiscard]] nb::object dtype_of(detail::ElementType type);

/// float64, or complex128 for a complex type.
[[nodiscard]] nb::object widened(detail::ElementType type);

/// For a NumPy array that is aligned and in the machine's byte order.
[[nodiscard]] Operand numpy_operand(nb::handle array);

/// Strides count `unit` bytes. An empty tuple means dense and row-major.
[[nodiscard]] Operand make_operand(nb::object owner, std::uintptr_t data, nb::object dtype,
                                   nb::handle shape, nb::handle strides, Index unit,
                                   bool on_device);

void bind_call(nb::module_& module);
void bind_core(nb::module_& module);
void bind_curves(nb::module_& module);
void bind_neighbors(nb::module_& module);
void bind_exchange(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_image(nb::module_& module);
void bind_interpolate(nb::module_& module);
void bind_kept_arrays(nb::module_& module);
void bind_libraries(nb::module_& module);
void bind_ndimage(nb::module_& module);
void bind_nufft(nb::module_& module);
void bind_operands(nb::module_& module);
void bind_placement(nb::module_& module);
void bind_regions(nb::module_& module);
void bind_regular_grid(nb::module_& module);
void bind_spline(nb::module_& module);

// These two use Python's own tuple calls, since an iterator or a list shows in a small call's cost.

template <class T>
PerAxis<T> per_axis(nb::handle sequence) {
  const auto items =
      nb::isinstance<nb::tuple>(sequence) ? nb::borrow<nb::tuple>(sequence) : nb::tuple(sequence);
  const auto count = static_cast<Py_ssize_t>(items.size());
  PerAxis<T> values;
  for (Py_ssize_t i = 0; i < count; ++i)
    values.push_back(nb::cast<T>(nb::handle(PyTuple_GetItem(items.ptr(), i))));
  return values;
}

template <class Range>
nb::tuple to_tuple(const Range& values) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(values.size())));
  if (!tuple.is_valid()) throw nb::python_error();
  Py_ssize_t i = 0;
  for (const auto& value : values)
    PyTuple_SetItem(tuple.ptr(), i++, nb::cast(value).release().ptr());
  return tuple;
}

/// A NumPy array's memory, for as long as this lives.
class Buffer {
 public:
  explicit Buffer(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  ~Buffer() { PyBuffer_Release(&buffer_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] void* data() const { return buffer_.buf; }
  [[nodiscard]] Shape shape() const { return std::span(buffer_.shape, buffer_.ndim); }

 private:
  Py_buffer buffer_{};
};

}  // namespace batten::python
