#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::ndimage::CoordinateBlock;

/// That of a homogeneous matrix for the greatest rank.
constexpr Index kMatrixSide = kMaxRank + 1;

/// The C signature of a scipy.LowLevelCallable for geometric_transform. It returns 0 on failure.
using CompiledMapping = int(std::intptr_t*, double*, int, int, void*);

void construct_options(SampleOptions* options, int order, std::string_view mode,
                       std::complex<double> cval, bool prefilter, bool allow_float32,
                       nb::handle axes) {
  new (options)
      SampleOptions{order, parse_mode(mode), cval, prefilter, allow_float32, per_axis<int>(axes)};
}

ZoomOptions zoom_options(const SampleOptions& o, bool grid_mode, bool keep_edge) {
  return {o.order, o.mode, o.cval, o.prefilter, grid_mode, keep_edge, o.allow_float32, o.axes};
}

SplineFilterOptions filter_options(const SampleOptions& o) {
  return {o.order, o.mode, o.allow_float32, o.axes};
}

/// As in SciPy, each product is formed and rounded in the factor's own type.
nb::tuple zoomed_shape(const nb::tuple& input, nb::handle axes, nb::handle factors) {
  nb::list shape(input);
  const Axes zoomed = per_axis<int>(axes);
  for (int i = 0; i < zoomed.size(); ++i) {
    const nb::object factor = factors[i];
    const nb::object length = input[zoomed[i]];
    const nb::object extent = or_stop_at_exit([&] { return length * factor; });
    const double value = or_stop_at_exit([&] { return PyFloat_AsDouble(extent.ptr()); });
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    const bool fits = value >= 0 && value < 0x1p56;
    if (!fits) refuse("zoom holds {}, which is negative, too large or not finite", factor);
    shape[zoomed[i]] = nb::isinstance<nb::float_>(extent) ? nb::int_(std::llrint(value))
                                                          : call_python(extent.attr("__round__"));
  }
  return nb::tuple(shape);
}

void zoom_to(const Executor& executor, const AnyView& input, const AnyView& output,
             const SampleOptions& options, bool grid_mode, bool keep_edge) {
  detail::ndimage::zoom_to(executor, input, output, zoom_options(options, grid_mode, keep_edge));
}

void shift(const Executor& executor, const AnyView& input, const AnyView& output,
           const SampleOptions& options, nb::handle shifts) {
  const PerAxis<double> each = per_axis<double>(shifts);
  const WithoutGil released;
  detail::ndimage::shift(executor, input, each, output, options);
}

/// `array` is a dense NumPy array of float64.
void construct_matrix(AffineMap::Matrix* matrix, nb::handle array) {
  const Buffer buffer(array);
  new (matrix) AffineMap::Matrix(View(static_cast<const double*>(buffer.data()), buffer.shape()));
}

/// The matrix that a list of equal lists of Python numbers spells, or else None. NumPy takes a
/// quarter of a launch to read one.
nb::object matrix_from_lists(nb::handle rows) {
  const auto length = [](PyObject* list) {
    return PyList_CheckExact(list) ? PyList_Size(list) : 0;
  };
  const Py_ssize_t height = length(rows.ptr());
  const Py_ssize_t width = height > 0 ? length(PyList_GetItem(rows.ptr(), 0)) : 0;
  if (width == 0 || std::max(height, width) > kMatrixSide) return nb::none();
  std::array<double, kMatrixSide * kMatrixSide> values{};
  for (Py_ssize_t r = 0; r < height; ++r) {
    PyObject* const row = PyList_GetItem(rows.ptr(), r);
    if (length(row) != width) return nb::none();
    for (Py_ssize_t c = 0; c < width; ++c) {
      PyObject* const item = PyList_GetItem(row, c);
      const bool is_plain = PyFloat_CheckExact(item) || PyLong_CheckExact(item);
      if (!is_plain || !nb::try_cast(nb::handle(item), values.at(r * width + c))) return nb::none();
    }
  }
  return nb::cast(AffineMap::Matrix(View(values.data(), {height, width})));
}

/// The matrix in a small, dense array of float32 or float64, or else nothing. It waits for the
/// executor.
std::optional<AffineMap::Matrix> fetch_matrix(const Executor& executor, const AnyView& array) {
  const auto fetch = [&]<class Real>(Real) {
    std::array<Real, kMatrixSide * kMatrixSide> values{};
    const View on_host(values.data(), array.shape);
    detail::copy(executor, array, detail::as_output(on_host));
    return AffineMap::Matrix(on_host);
  };
  if (array.size() > kMatrixSide * kMatrixSide ||
      array.strides != detail::row_major_strides(array.shape, size_of(array.type)))
    return std::nullopt;
  if (array.type == detail::ElementType::float32) return fetch(float{});
  if (array.type == detail::ElementType::float64) return fetch(double{});
  return std::nullopt;
}

void affine_transform(const Executor& executor, const AnyView& input, const AnyView& output,
                      const SampleOptions& options, const AffineMap::Matrix& matrix,
                      nb::handle offset) {
  const AffineMap map{matrix, per_axis<double>(offset)};
  const WithoutGil released;
  detail::ndimage::affine_transform(executor, input, map, output, options);
}

detail::ndimage::Turn turn_by(double degrees, bool in_float32) {
  detail::ndimage::Turn turn(degrees);
  if (in_float32) {
    turn.cos = detail::rounded_to_float(turn.cos);
    turn.sin = detail::rounded_to_float(turn.sin);
  }
  return turn;
}

void rotate(const Executor& executor, const AnyView& input, const AnyView& output,
            const SampleOptions& o, double degrees, bool in_float32, bool reshape) {
  detail::ndimage::rotate(executor, input, turn_by(degrees, in_float32), output,
                          {o.order, o.mode, o.cval, o.prefilter, reshape, o.allow_float32, o.axes});
}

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

void call_interpreted(nb::handle mapping, nb::handle to_floats, std::span<const Index> index,
                      std::span<double> position) {
  const nb::tuple point = to_tuple(index);
  const nb::object result = call_python(mapping, point);
  if (!read_plain(result, position))
    read_plain(call_python(to_floats, result, position.size()), position);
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

/// `mapping` is a callable, or a capsule that holds a CompiledMapping. to_floats(result, count)
/// gives a tuple of that many floats from any other result of the callable.
void geometric_transform(const Executor& executor, const AnyView& input, const AnyView& output,
                         const SampleOptions& options, nb::handle mapping, nb::handle to_floats) {
  const bool is_compiled = nb::isinstance<nb::capsule>(mapping);
  auto at_point = [&](std::span<const Index> index, std::span<double> position) {
    if (is_compiled) return call_compiled(mapping, index, position);
    call_interpreted(mapping, to_floats, index, position);
  };
  const auto fill = [&](const CoordinateBlock& block) {
    const WithGil taken;
    detail::ndimage::evaluate_mapping(at_point, block);
  };
  const WithoutGil released;
  detail::ndimage::geometric_transform(executor, input, {MemorySpace::host, fill}, output, options);
}

/// A function from an input's shape, its axes and a table's shape to an output's shape.
template <auto Rule>
void bind_shape_rule(nb::module_& module, const char* name) {
  module.def(name, [](nb::handle input, nb::handle axes, nb::handle table) {
    return to_tuple(Rule(per_axis<Index>(input), per_axis<int>(axes), per_axis<Index>(table)));
  });
}

struct Operation {
  detail::ndimage::SharedOperation shared;
};

nb::list input_region(const Operation& operation, nb::handle origin, nb::handle shape) {
  const Region region{per_axis<Index>(origin), per_axis<Index>(shape)};
  nb::list ranges;
  for (const AxisRange& axis : detail::ndimage::input_region(*operation.shared, region).axes)
    ranges.append(nb::make_tuple(axis.begin, axis.gap_begin, axis.gap_end, axis.end));
  return ranges;
}

void bind_regions(nb::module_& module) {
  nb::class_<Operation>(module, "Operation")
      .def_prop_ro("input_shape",
                   [](const Operation& o) { return to_tuple(input_shape(*o.shared)); })
      .def_prop_ro("output_shape",
                   [](const Operation& o) { return to_tuple(output_shape(*o.shared)); })
      .def("input_region", &input_region);
  module.def("plan_zoom", [](nb::handle input, nb::handle output, const SampleOptions& options,
                             bool grid_mode, bool keep_edge) {
    return Operation{detail::ndimage::plan_zoom_to(per_axis<Index>(input), per_axis<Index>(output),
                                                   zoom_options(options, grid_mode, keep_edge))};
  });
  module.def("plan_shift", [](nb::handle input, const SampleOptions& options, nb::handle shifts) {
    return Operation{
        detail::ndimage::plan_shift(per_axis<Index>(input), per_axis<double>(shifts), options)};
  });
  module.def("plan_affine", [](nb::handle input, nb::handle output, const SampleOptions& options,
                               const AffineMap::Matrix& matrix, nb::handle offset) {
    return Operation{detail::ndimage::plan_affine(per_axis<Index>(input),
                                                  {matrix, per_axis<double>(offset)},
                                                  per_axis<Index>(output), options)};
  });
  module.def("plan_filter", [](nb::handle input, const SampleOptions& options) {
    return Operation{detail::ndimage::plan_filter(per_axis<Index>(input), filter_options(options))};
  });
  module.def("compute_region",
             [](const Operation& operation, nb::handle origin, const Executor& executor,
                const AnyView& block, const AnyView& output) {
               const Region region{per_axis<Index>(origin), output.shape};
               const WithoutGil released;
               detail::ndimage::compute_region(executor, *operation.shared, block, region, output);
             });
}

void bind_physical_space(nb::module_& module) {
  nb::class_<Placement>(module, "Placement")
      .def(
          "__init__",
          [](Placement* placement, nb::handle spacing, nb::handle origin,
             const std::optional<AffineMap::Matrix>& direction) {
            new (placement) Placement{per_axis<double>(spacing), per_axis<double>(origin),
                                      direction.value_or(AffineMap::Matrix())};
          },
          nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "resample",
      [](const Executor& executor, const AnyView& input, const AnyView& output,
         const SampleOptions& options, const Placement& from, const Placement& to) {
        detail::ndimage::resample(executor, input, from, to, output, options);
      },
      Released());
  module.def(
      "warp",
      [](const Executor& executor, const AnyView& input, const AnyView& output,
         const SampleOptions& options, const AnyView& displacement, const Placement& from,
         const Placement& to) {
        detail::ndimage::warp(executor, input, displacement, from, to, output, options);
      },
      Released());
}

}  // namespace

void bind_ndimage(nb::module_& module) {
  nb::class_<SampleOptions>(module, "SampleOptions").def("__init__", &construct_options);
  nb::class_<AffineMap::Matrix>(module, "Matrix")
      .def("__init__", &construct_matrix)
      .def_prop_ro("shape", [](const AffineMap::Matrix& m) { return to_tuple(m.shape()); });
  bind_regions(module);
  bind_physical_space(module);
  module.def("matrix_from_lists", &matrix_from_lists, nb::arg().none());
  module.def("fetch_matrix", &fetch_matrix, Released());
  module.def("zoomed_shape", &zoomed_shape);
  module.def(
      "spline_filter",
      [](const Executor& executor, const AnyView& input, const AnyView& output,
         const SampleOptions& o) {
        detail::ndimage::spline_filter(executor, input, output, filter_options(o));
      },
      Released());
  module.def(
      "spline_filter1d",
      [](const Executor& executor, const AnyView& input, const AnyView& output,
         const SampleOptions& o, int axis) {
        detail::ndimage::spline_filter1d(executor, input, axis, output,
                                         {o.order, o.mode, o.allow_float32});
      },
      Released());
  module.def(
      "map_coordinates",
      [](const Executor& executor, const AnyView& input, const AnyView& output,
         const SampleOptions& options, const AnyView& coordinates) {
        detail::ndimage::map_coordinates(executor, input, coordinates, output, options);
      },
      Released());
  module.def("zoom_to", &zoom_to, Released());
  module.def("rotate", &rotate, Released());
  module.def("shift", &shift);
  module.def("affine_transform", &affine_transform);
  module.def("geometric_transform", &geometric_transform);

  bind_shape_rule<detail::ndimage::gradient_shape>(module, "gradient_shape");
  bind_shape_rule<detail::ndimage::mapped_shape>(module, "mapped_shape");
  bind_shape_rule<detail::ndimage::warped_shape>(module, "warped_shape");
  module.def("rotate_shape",
             [](nb::handle input, nb::handle axes, double degrees, bool in_float32, bool reshape) {
               return to_tuple(detail::ndimage::turned_shape(
                   per_axis<Index>(input), turn_by(degrees, in_float32),
                   {.reshape = reshape, .axes = per_axis<int>(axes)}));
             });
}

}  // namespace batten::python
