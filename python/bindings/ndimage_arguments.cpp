#include <nanobind/stl/complex.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>

#include "ndimage_arguments.hpp"

namespace batten::python {
namespace {

/// That of a homogeneous matrix for the greatest rank.
constexpr Index kMatrixSide = kMaxRank + 1;

/// The items of a tuple or list, if each is_plain.
template <class IsPlain>
std::optional<nb::tuple> plain_items(nb::handle values, IsPlain is_plain) {
  if (!PyTuple_CheckExact(values.ptr()) && !PyList_CheckExact(values.ptr())) return std::nullopt;
  nb::tuple items(values);
  for (const nb::handle item : items) {
    if (!is_plain(item)) return std::nullopt;
  }
  return items;
}

/// The matrix that a list of equal lists of Python numbers spells, or else nothing. NumPy takes a
/// quarter of a launch to read one.
std::optional<AffineMap::Matrix> matrix_from_lists(nb::handle rows) {
  const auto length = [](PyObject* list) {
    return PyList_CheckExact(list) ? PyList_Size(list) : 0;
  };
  const Py_ssize_t height = length(rows.ptr());
  const Py_ssize_t width = height > 0 ? length(PyList_GetItem(rows.ptr(), 0)) : 0;
  if (width == 0 || std::max(height, width) > kMatrixSide) return std::nullopt;
  std::array<double, kMatrixSide * kMatrixSide> values{};
  for (Py_ssize_t r = 0; r < height; ++r) {
    PyObject* const row = PyList_GetItem(rows.ptr(), r);
    if (length(row) != width) return std::nullopt;
    for (Py_ssize_t c = 0; c < width; ++c) {
      PyObject* const item = PyList_GetItem(row, c);
      if (!is_number(item) || !nb::try_cast(nb::handle(item), values.at(r * width + c)))
        return std::nullopt;
    }
  }
  return AffineMap::Matrix(View(values.data(), {height, width}));
}

/// read(), if that gives real numbers.
template <class Read>
std::optional<Operand> readable(Read read) {
  try {
    Operand array = read();
    if (!is_complex(array.type)) return array;
  } catch (const InvalidArgument&) {
    return std::nullopt;  // The slow way converts other types, and puts a name to its errors.
  }
  return std::nullopt;
}

/// As in SciPy, the product is formed and rounded in the factor's own type.
Index zoomed_extent(Index length, nb::handle factor) {
  const nb::int_ boxed(length);
  const nb::object extent = or_stop_at_exit([&] { return boxed * factor; });
  const double value = to_double(extent);
  const bool fits = value >= 0 && value < 0x1p56;
  if (!fits) refuse("zoom holds {}, which is negative, too large or not finite", factor);
  if (nb::isinstance<nb::float_>(extent)) return std::llrint(value);
  return nb::cast<Index>(call_python(extent.attr("__round__"_name)));
}

std::string_view name_in(const char* argument, nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string_view>(value);
  throw InvalidType(nb::str("{} is {!r}, but must be a name").format(argument, value).c_str());
}

/// For an argument that names one of two choices. None names the first.
bool is_second_choice(const char* argument, nb::handle value, const char* first,
                      const char* second) {
  const std::string_view name = value.is_none() ? first : name_in(argument, value);
  if (name != first && name != second)
    refuse("{} is {!r}, but must be {} or {}", argument, value, first, second);
  return name == second;
}

void warn_of_mode(Mode mode) {
  const std::string text = "It is recommended to use mode = grid-" + std::string(to_string(mode)) +
                           " with grid_mode, whose outer positions lie past the end samples";
  if (or_stop_at_exit([&] { return PyErr_WarnEx(PyExc_UserWarning, text.c_str(), 2); }) != 0)
    throw nb::python_error();
}

}  // namespace

bool is_number(nb::handle value) {
  return PyFloat_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr());
}

std::optional<Index> plain_integer(nb::handle value, Index low, Index high) {
  Index number = 0;
  if (!PyLong_CheckExact(value.ptr()) || !nb::try_cast(value, number)) return std::nullopt;
  return number >= low && number <= high ? std::optional(number) : std::nullopt;
}

double to_double(nb::handle number) {
  const double value = or_stop_at_exit([&] { return PyFloat_AsDouble(number.ptr()); });
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

bool is_plain_axes(nb::handle axes, int rank) {
  const std::optional<nb::tuple> items = plain_items(
      axes, [rank](nb::handle item) { return plain_integer(item, -rank, rank - 1).has_value(); });
  return items && nb::len(*items) > 0;
}

bool flag(const char* name, nb::handle value) {
  if (PyBool_Check(value.ptr())) return value.is(Py_True);
  return nb::cast<bool>(convert_in_python("flag", name, value));
}

nb::tuple numbers_per_axis(const char* name, nb::handle values, int count) {
  if (is_number(values)) return nb::tuple(nb::make_tuple(values) * nb::int_(count));
  const std::optional<nb::tuple> items = plain_items(values, is_number);
  if (items && items->size() == static_cast<std::size_t>(count)) return *items;
  return nb::tuple(convert_in_python("per_axis", name, values, count));
}

PerAxis<double> floats_per_axis(const char* name, nb::handle values, int count) {
  if (is_number(values)) return PerAxis<double>::filled(count, to_double(values));
  PerAxis<double> floats;
  for (const nb::handle number : numbers_per_axis(name, values, count))
    floats.push_back(to_double(number));
  return floats;
}

Shape checked_shape(const char* name, nb::handle extents) {
  const std::optional<nb::tuple> items = plain_items(extents, [](nb::handle item) {
    return plain_integer(item, 0, std::numeric_limits<Index>::max()).has_value();
  });
  if (items) return per_axis<Index>(*items);
  return per_axis<Index>(convert_in_python("checked_shape", extents, name));
}

Shape shape_of_output(const CallHandle& call, nb::handle output_shape, nb::handle output) {
  if (!output_shape.is_none()) return checked_shape("output_shape", output_shape);
  if (output.is_none() || plain_type(output)) return call.input().shape;
  const nb::object shape = call->library->owns(output)
                               ? output.attr("shape"_name)
                               : convert_in_python("shape_if_array", output);
  return shape.is_none() ? call.input().shape : per_axis<Index>(shape);
}

Operand real_operand(const CallHandle& call, nb::handle name, nb::handle array) {
  Operand operand = call.second_input(name, array);
  if (is_complex(operand.type))
    throw InvalidType(nb::str("{} is {}, but must be real").format(name, operand.dtype).c_str());
  return operand;
}

AffineMap::Matrix host_matrix(const char* name, nb::handle values) {
  if (std::optional<AffineMap::Matrix> matrix = matrix_from_lists(values)) return *matrix;
  std::optional<Operand> array;
  if (numpy().owns(values)) array = readable([&] { return numpy().read(values, kCpu, 0); });
  if (!array) array = numpy().read(convert_in_python("real_array", name, values), kCpu, 0);
  return AffineMap::Matrix(static_cast<const detail::AnyView&>(*array));
}

std::optional<MatrixArgument> device_matrix(const CallHandle& call, const char* name,
                                            nb::handle values) {
  if (call->device == kCpu || library_of(values).device(values) == kCpu) return std::nullopt;
  std::optional<Operand> array = readable([&] { return call.second_input(nb::str(name), values); });
  if (!array) {
    // The caller will fetch the array, and a graph would keep today's numbers.
    detail::refuse_capture(executor_for(call->device, call->stream), "a map that must be fetched");
    return std::nullopt;
  }
  return MatrixArgument{AffineMap::Matrix(static_cast<const detail::AnyView&>(*array)),
                        array->owner};
}

MatrixArgument any_matrix(const CallHandle& call, const char* name, nb::handle values) {
  if (std::optional<MatrixArgument> borrowed = device_matrix(call, name, values)) return *borrowed;
  return {host_matrix(name, values)};
}

int GivenOptions::converted_order(nb::handle order) {
  if (const std::optional<Index> plain = plain_integer(order, 0, 5))
    return static_cast<int>(*plain);
  return nb::cast<int>(convert_in_python("checked_order", order));
}

Mode GivenOptions::converted_mode(nb::handle mode) {
  if (!nb::isinstance<nb::str>(mode)) convert_in_python("refuse_mode", mode);
  return parse_mode(nb::cast<std::string_view>(mode));
}

Axes GivenOptions::converted_axes(nb::handle axes, int rank) {
  if (axes.is_none()) return {};
  if (!is_plain_axes(axes, rank))
    return per_axis<int>(convert_in_python("checked_axes", axes, rank));
  Axes listed = per_axis<int>(axes);
  for (int& axis : listed) axis = (axis + rank) % rank;
  return listed;
}

std::optional<double> GivenOptions::converted_keys() const {
  if (keys.is_none()) return std::nullopt;
  return is_number(keys) ? to_double(keys) : to_double(convert_in_python("keys_parameter", keys));
}

Labels GivenOptions::converted_labels() const {
  return labels.is_none() ? Labels::none : parse_labels(name_in("labels", labels));
}

NanPolicy GivenOptions::converted_nan_policy() const {
  return is_second_choice("nan_policy", nan_policy, "propagate", "local") ? NanPolicy::local
                                                                          : NanPolicy::propagate;
}

SampleLike converted_like(nb::handle like) {
  return is_second_choice("like", like, "scipy", "itk") ? SampleLike::itk : SampleLike::scipy;
}

std::complex<double> GivenOptions::one_cval(nb::handle cval, bool is_complex) {
  if (is_number(cval)) return to_double(cval);
  return nb::cast<std::complex<double>>(convert_in_python("one_cval", cval, is_complex));
}

void GivenOptions::convert_cval(bool is_complex, bool has_channels, std::complex<double>& one,
                                std::vector<std::complex<double>>& each) const {
  if (is_number(cval)) {
    one = to_double(cval);
    return;
  }
  each = nb::cast<std::vector<std::complex<double>>>(
      convert_in_python("cvals_of", cval, is_complex, has_channels));
  if (each.size() == 1) one = std::exchange(each, {})[0];
}

SplineFilterOptions filter_options(nb::handle order, nb::handle mode, nb::handle allow_float32,
                                   nb::handle axes, int rank) {
  return {.order = GivenOptions::converted_order(order),
          .mode = GivenOptions::converted_mode(mode),
          .allow_float32 = flag("allow_float32", allow_float32),
          .axes = GivenOptions::converted_axes(axes, rank)};
}

ZoomArguments::ZoomArguments(const Shape& input, bool is_complex, nb::handle factors,
                             nb::handle grid_mode, nb::handle keep_edge, const GivenOptions& given)
    : options(given.converted<ZoomOptions>(input.size(), is_complex)), zoomed{input, true} {
  options.grid_mode = flag("grid_mode", grid_mode);
  options.keep_edge = flag("keep_edge", keep_edge);
  const int count = axis_count(options, input.size());
  const nb::tuple each = numbers_per_axis("zoom", factors, count);
  for (int i = 0; i < count; ++i) {
    const int axis = options.axes.empty() ? i : options.axes[i];
    zoomed.shape[axis] = zoomed_extent(input[axis], each[i]);
    zoomed.every_factor_is_1 = zoomed.every_factor_is_1 && to_double(each[i]) == 1;
  }
  const bool copies = zoomed.every_factor_is_1 && options.prefilter;
  if (options.grid_mode && !copies &&
      (options.mode == Mode::constant || options.mode == Mode::wrap))
    warn_of_mode(options.mode);
}

nb::object set_offset(AffineMap& map, const CallHandle* call, nb::handle offset, int rank,
                      bool batched) {
  const Shape& shape = map.matrix.shape();
  const bool is_homogeneous =
      shape.size() == (batched ? 3 : 2) && shape[shape.size() - 1] == rank + 1;
  if (is_homogeneous) return {};
  if (call != nullptr && !is_number(offset)) {
    if (std::optional<MatrixArgument> borrowed = device_matrix(*call, "offset", offset)) {
      map.offsets = borrowed->matrix;
      return borrowed->owner;
    }
  }
  if (batched && !is_number(offset)) {
    map.offsets = host_matrix("offset", offset);
  } else {
    map.offset = floats_per_axis("offset", offset, rank);
  }
  return {};
}

}  // namespace batten::python
