// Views, and NumPy's names for their element types.
#include <cstddef>
#include <cstdint>
#include <optional>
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
  nb::handle dtypes;   ///< A tuple, in the order of ElementType.
  nb::handle codes;    ///< A dict from each of those to its place.
  nb::handle scalars;  ///< A tuple of their scalar types, such as numpy.float32.
};

/// A record with one field, named bfloat16, stands in for that type.
nb::list stand_in_fields() { return nb::list(nb::make_tuple(nb::make_tuple("bfloat16", "u2"))); }

/// The dtype that ml_dtypes adds to NumPy, as JAX and CuPy use it, or else null.
nb::object imported_bfloat16() {
  const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "ml_dtypes");
  if (!module.is_valid() || !nb::hasattr(module, "bfloat16")) return {};
  return nb::module_::import_("numpy").attr("dtype")(module.attr("bfloat16"));
}

const Types& types() {
  static const Types made = [] {
    const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
    nb::list dtypes;
    nb::dict codes;
    nb::list scalars;
    for (int code = 0; code < kTypeCount; ++code) {
      const auto type = static_cast<ElementType>(code);
      dtypes.append(type == ElementType::bfloat16 ? dtype(stand_in_fields())
                                                  : dtype(name_of(type)));
      codes[nb::object(dtypes[code])] = code;
      scalars.append(dtypes[code].attr("type"));
    }
    return Types{nb::tuple(dtypes).release(), codes.release(), nb::tuple(scalars).release()};
  }();
  return made;
}

Operand operand_of(const AnyView& view, nb::object owner) {
  return {view, std::move(owner), dtype_of(view.type)};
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
  if (code.is_valid()) return static_cast<ElementType>(nb::cast<int>(code));
  const nb::object imported = imported_bfloat16();
  if (!imported.is_valid() || !imported.equal(dtype)) refuse_type(dtype);
  return ElementType::bfloat16;
}

std::optional<ElementType> plain_type(nb::handle request) {
  for (int code = 0; code < kTypeCount; ++code) {
    const auto type = static_cast<ElementType>(code);
    const auto is_in = [&](nb::handle all) {
      return PyTuple_GetItem(all.ptr(), code) == request.ptr();
    };
    if (type != ElementType::bfloat16 && (is_in(types().dtypes) || is_in(types().scalars)))
      return type;
  }
  return std::nullopt;
}

nb::object listed_dtype(ElementType type) { return types().dtypes[static_cast<int>(type)]; }

nb::object dtype_of(ElementType type) {
  const nb::object imported = type == ElementType::bfloat16 ? imported_bfloat16() : nb::object();
  return imported.is_valid() ? imported : listed_dtype(type);
}

nb::object widened(ElementType type) {
  return listed_dtype(is_complex(type) ? ElementType::complex128 : ElementType::float64);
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
      .def_prop_ro("dtype", [](const AnyView& view) { return dtype_of(view.type); })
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
