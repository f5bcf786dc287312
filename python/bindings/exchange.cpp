// Arrays that come in or go out through DLPack and the buffer protocol.
#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::ElementType;

nb::dlpack::dtype dlpack_type(ElementType type) {
  using nb::dlpack::dtype_code;
  dtype_code code = is_complex(type) ? dtype_code::Complex : dtype_code::Float;
  if (is_integer(type)) code = type < ElementType::uint8 ? dtype_code::Int : dtype_code::UInt;
  if (type == ElementType::bfloat16) code = dtype_code::Bfloat;
  if (type == ElementType::boolean) code = dtype_code::Bool;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

ElementType element_type(nb::dlpack::dtype wanted) {
  for (int i = 0; i <= static_cast<int>(ElementType::complex128); ++i) {
    if (dlpack_type(static_cast<ElementType>(i)) == wanted) return static_cast<ElementType>(i);
  }
  throw InvalidType("an array of DLPack type code " + std::to_string(wanted.code) + " with " +
                    std::to_string(wanted.bits) + " bits is not supported");
}

/// A view of another library's array, which it keeps alive.
struct Imported {
  nb::ndarray<nb::ro> owner;
  AnyView view;
};

Imported import_array(nb::handle source, bool on_device, bool writable) {
  Imported imported;
  nb::ndarray<> mutable_array;
  if (writable ? !nb::try_cast(source, mutable_array, false)
               : !nb::try_cast(source, imported.owner, false)) {
    throw InvalidArgument(writable ? "output is read-only, or cannot be taken through DLPack"
                                   : "an array cannot be taken through DLPack");
  }
  if (writable) imported.owner = nb::ndarray<nb::ro>(mutable_array);
  const nb::ndarray<nb::ro>& array = imported.owner;
  AnyView& view = imported.view;
  view.data = static_cast<std::byte*>(const_cast<void*>(array.data()));
  view.type = element_type(array.dtype());
  view.space = on_device ? MemorySpace::device : MemorySpace::host;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    view.shape.push_back(static_cast<Index>(array.shape(axis)));
    view.strides.push_back(array.stride(axis) * size_of(view.type));
  }
  return imported;
}

/// An object with __dlpack__, which keeps `self`, a KeptArray, alive.
nb::ndarray<nb::array_api> export_array(nb::handle self, int device) {
  const AnyView& view = nb::cast<const KeptArray&>(self);
  std::array<std::size_t, kMaxRank> shape{};
  std::ranges::copy(view.shape, shape.begin());
  return {view.data,
          static_cast<std::size_t>(view.rank()),
          shape.data(),
          self,
          nullptr,
          dlpack_type(view.type),
          device < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(device, 0)};
}

}  // namespace

// NumPy's own ways to say where an array's memory is cost as much as a launch.
Operand numpy_operand(nb::handle array) {
  nb::object dtype = array.attr("dtype");
  const ElementType type = element_type_of(dtype);
  const Buffer buffer(array);
  const AnyView view{static_cast<std::byte*>(buffer.data()), type, buffer.shape(),
                     per_axis<Index>(array.attr("strides"))};
  detail::check_layout(view.data, view.shape, view.strides);
  return {view, nb::borrow(array), std::move(dtype)};
}

void bind_exchange(nb::module_& module) {
  nb::class_<Imported>(module, "Imported").def_ro("view", &Imported::view);
  module.def("numpy_operand", &numpy_operand);
  module.def("import_array", &import_array);
  module.def("export_array", &export_array, nb::rv_policy::reference);
}

}  // namespace batten::python
