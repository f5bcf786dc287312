// Arrays in batten's own memory: the copies that objects keep, and scratch.
#include <memory>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::Storage;

/// fill(builder, view) may write the new array.
template <class Fill>
KeptArray make_kept(const Executor& executor, const Shape& shape, detail::ElementType type,
                    Fill fill) {
  const WithoutGil released;
  const detail::Resident<Storage> storage(executor, [&](const Executor& builder) {
    auto made = std::make_shared<Storage>(builder, shape, type);
    fill(builder, made->view());
    return made;
  });
  return {storage->view(), storage.residence()};
}

KeptArray allocate(const Executor& executor, nb::handle shape, nb::handle dtype) {
  {
    const WithoutGil released;
    detail::reclaim_from_unknown_streams(executor);
  }
  return make_kept(executor, per_axis<Index>(shape), element_type_of(dtype),
                   [](const Executor& /*builder*/, const AnyView& /*array*/) {});
}

KeptArray keep_copy(const Executor& executor, const AnyView& source, nb::handle dtype) {
  return make_kept(
      executor, source.shape, element_type_of(dtype),
      [&](const Executor& builder, const AnyView& array) { detail::copy(builder, source, array); });
}

void copy_kept(const Executor& executor, const KeptArray& source, const AnyView& output) {
  const detail::Loan loan(executor, {source.residence});
  detail::copy(executor, source, output);
}

/// The last argument is kept alive with the storage, which is freed on the executor's stream.
void construct_scratch(Storage* storage, const Executor& executor, nb::handle shape,
                       nb::handle dtype, nb::handle /*stream_owner*/) {
  const Shape extents = per_axis<Index>(shape);
  const detail::ElementType type = element_type_of(dtype);
  const WithoutGil released;
  new (storage) Storage(executor, extents, type);
}

}  // namespace

void bind_kept_arrays(nb::module_& module) {
  nb::class_<KeptArray, AnyView>(module, "KeptArray")
      .def("lend_to_unknown_streams",
           [](const KeptArray& array) { detail::lend_to_unknown_streams(*array.residence); });
  module.def("allocate", &allocate);
  module.def("keep_copy", &keep_copy);
  module.def("copy_kept", &copy_kept, Released());
  nb::class_<Storage>(module, "Scratch")
      .def("__init__", &construct_scratch, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::keep_alive<1, 5>())
      .def_prop_ro("view", &Storage::view, nb::rv_policy::copy);
}

}  // namespace batten::python
