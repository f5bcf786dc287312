#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "mapping.hpp"
#include "ndimage_arguments.hpp"

namespace batten::python {
namespace {

/// The C signature of a scipy.LowLevelCallable for geometric_transform. It returns 0 on failure.
using CompiledMapping = int(std::intptr_t*, double*, int, int, void*);

/// Copies the first items of a tuple, if they are plain numbers, whose reading runs no Python code.
bool read_plain(nb::handle coordinates, std::span<double> position) {
  if (!PyTuple_CheckExact(coordinates.ptr()) || nb::len(coordinates) < position.size())
    return false;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    PyObject* const item = PyTuple_GetItem(coordinates.ptr(), static_cast<Py_ssize_t>(axis));
    const bool is_plain = nb::isinstance<nb::float_>(item) || PyLong_CheckExact(item);
    if (!is_plain) return false;
    position[axis] = PyFloat_AsDouble(item);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  return true;
}

void call_interpreted(nb::handle mapping, std::span<const Index> index,
                      std::span<double> position) {
  const nb::tuple point = to_tuple(index);
  const nb::object result = call_python(mapping, point);
  if (!read_plain(result, position))
    read_plain(convert_in_python("coordinates_of", result, position.size()), position);
}

void call_compiled(nb::handle capsule, std::span<const Index> index, std::span<double> position) {
  auto* const mapping = reinterpret_cast<CompiledMapping*>(
      PyCapsule_GetPointer(capsule.ptr(), PyCapsule_GetName(capsule.ptr())));
  std::array<std::intptr_t, kMaxRank> own{};
  std::ranges::copy(index, own.begin());
  const int succeeded = or_stop_at_exit([&] {
    return mapping(own.data(), position.data(), static_cast<int>(index.size()),
                   static_cast<int>(position.size()), PyCapsule_GetContext(capsule.ptr()));
  });
  if (succeeded != 0) return;
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  throw InvalidArgument("mapping reported a failure");
}

}  // namespace

detail::ndimage::CoordinateSource coordinates_from(nb::handle mapping) {
  const auto call = nb::isinstance<nb::capsule>(mapping) ? call_compiled : call_interpreted;
  const auto fill = [call, mapping](const detail::ndimage::CoordinateBlock& block) {
    const WithGil taken;
    auto at_point = std::bind_front(call, mapping);
    detail::ndimage::evaluate_mapping(at_point, block);
  };
  return {MemorySpace::host, fill};
}

}  // namespace batten::python
