// Views, and NumPy's names for their element types.
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::ElementType;

constexpr int kTypeCount = static_cast<int>(ElementType::complex128) + 1;

/// Made at import and never freed, since a static's destructor would run after Python's end.
struct Types {
  nb::handle dtypes;  ///< A tuple, in the order of ElementType.
  nb::handle codes;   ///< A dict from each of those to its place.
};

const Types& types() {
  static const Types made = [] {
    const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
    nb::list dtypes;
    nb::dict codes;
    for (int code = 0; code < kTypeCount; ++code) {
      dtypes.append(dtype(name_of(static_cast<ElementType>(code))));
      codes[nb::object(dtypes[code])] = code;
    }
    return Types{nb::tuple(dtypes).release(), codes.release()};
  }();
  return made;
}

nb::object dtype_of(const AnyView& view) { return types().dtypes[static_cast<int>(view.type)]; }

Operand operand_of(const AnyView& view, nb::object owner) {
  return {view, std::move(owner), dtype_of(view)};
}

}  // namespace

void refuse_type(nb::handle type) {
  std::string text = "data type {} is not supported; batten takes ";
  for (int code = 0; code < kTypeCount; ++code)
    text.append(code > 0 ? ", " : "").append(name_of(static_cast<ElementType>(code)));
  throw InvalidType(nb::str(text.c_str()).format(type).c_str());
}

ElementType element_type_of(nb::handle dtype) {
  const nb::handle code = PyDict_GetItem(types().codes.ptr(), dtype.ptr());
  if (!code.is_valid()) refuse_type(dtype);
  return static_cast<ElementType>(nb::cast<int>(code));
}

Operand make_operand(nb::object owner, std::uintptr_t data, nb::object dtype, nb::handle shape,
                     nb::handle strides, Index unit, bool on_device) {
  AnyView view{reinterpret_cast<std::byte*>(data),  // NOLINT(performance-no-int-to-ptr)
               element_type_of(dtype), per_axis<Index>(shape), per_axis<Index>(strides),
               on_device ? MemorySpace::device : MemorySpace::host};
  if (view.strides.empty()) {
    view.strides = detail::row_major_strides(view.shape, size_of(view.type));
  } else {
    detail::check_layout(view.data, view.shape, view.strides);
    for (Index& stride : view.strides) stride *= unit;
  }
  return {view, std::move(owner), std::move(dtype)};
}

void bind_operands(nb::module_& module) {
  module.attr("DTYPES") = types().dtypes;
  nb::class_<AnyView>(module, "View")
      .def_prop_ro("data",
                   [](const AnyView& view) { return reinterpret_cast<std::uintptr_t>(view.data); })
      .def_prop_ro("dtype", &dtype_of)
      .def_prop_ro("shape", [](const AnyView& view) { return to_tuple(view.shape); })
      .def_prop_ro("strides", [](const AnyView& view) { return to_tuple(view.strides); })
      .def_prop_ro("on_device",
                   [](const AnyView& view) { return view.space == MemorySpace::device; });
  nb::class_<Operand, AnyView>(module, "Operand")
      .def_ro("owner", &Operand::owner)
      .def_ro("dtype", &Operand::dtype);
  module.def("make_operand", &make_operand);
  module.def("operand_of", &operand_of);
}

}  // namespace batten::python
