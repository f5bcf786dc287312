// The module batten._core. The Python layer has turned arrays into views before they get here, and
// keeps their owners alive during a call.
#pragma once

#include <nanobind/nanobind.h>

#include <batten/batten.hpp>

namespace batten::python {

namespace nb = nanobind;

void bind_core(nb::module_& module);
void bind_exchange(nb::module_& module);
void bind_ndimage(nb::module_& module);

template <class T>
PerAxis<T> per_axis(nb::handle sequence) {
  PerAxis<T> values;
  for (const nb::handle item : sequence) values.push_back(nb::cast<T>(item));
  return values;
}

template <class Range>
nb::tuple to_tuple(const Range& values) {
  nb::list list;
  for (const auto& value : values) list.append(value);
  return nb::tuple(list);
}

}  // namespace batten::python
