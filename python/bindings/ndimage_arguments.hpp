// From the forms that SciPy accepts to those that the library takes. Plain Python numbers, tuples
// and lists are read here. Anything else goes to a function of batten._arguments.
#pragma once

#include <complex>
#include <optional>
#include <utility>
#include <vector>

#include "call.hpp"

namespace batten::python {

/// Calls a function of batten._arguments.
template <class... Arguments>
nb::object convert_in_python(const char* function, Arguments&&... arguments) {
  const nb::object module =
      or_stop_at_exit([] { return nb::module_::import_("batten._arguments"); });
  return call_python(module.attr(function), std::forward<Arguments>(arguments)...);
}

/// Whether it is a plain Python float or int.
[[nodiscard]] bool is_number(nb::handle value);
[[nodiscard]] double to_double(nb::handle number);

/// The value of a plain Python int from `low` to `high`.
[[nodiscard]] std::optional<Index> plain_integer(nb::handle value, Index low, Index high);

/// Whether it is a tuple or list of one or more plain ints that name axes.
[[nodiscard]] bool is_plain_axes(nb::handle axes, int rank);

[[nodiscard]] bool flag(const char* name, nb::handle value);

/// `count` Python numbers in their own types, from that many or from one.
[[nodiscard]] nb::tuple numbers_per_axis(const char* name, nb::handle values, int count);
[[nodiscard]] PerAxis<double> floats_per_axis(const char* name, nb::handle values, int count);

[[nodiscard]] Shape checked_shape(const char* name, nb::handle extents);

/// The shape that is asked for, or else that of an output array, or else the input's.
[[nodiscard]] Shape shape_of_output(const CallHandle& call, nb::handle output_shape,
                                    nb::handle output);

/// A real array on the call's device, or a list of numbers.
[[nodiscard]] Operand real_operand(const CallHandle& call, nb::handle name, nb::handle array);

/// A matrix, or the like, and what keeps a borrowed one alive.
struct MatrixArgument {
  AffineMap::Matrix matrix;
  nb::object owner{};
};

/// A copy on the host, from wherever the numbers live.
[[nodiscard]] AffineMap::Matrix host_matrix(const char* name, nb::handle values);

/// The array where it lies, if that is the call's GPU and batten can read it there.
[[nodiscard]] std::optional<MatrixArgument> device_matrix(const CallHandle& call, const char* name,
                                                          nb::handle values);

/// The one or else the other.
[[nodiscard]] MatrixArgument any_matrix(const CallHandle& call, const char* name,
                                        nb::handle values);

/// The options that the sampling functions share, as their caller gave them.
struct GivenOptions {
  nb::handle order;
  nb::handle mode;
  nb::handle cval;
  nb::handle prefilter;
  nb::handle allow_float32;
  nb::handle axes;
  nb::handle keys;
  nb::handle labels;
  nb::handle nan_policy;

  /// The options for an input of that rank. A complex cval needs `is_complex`.
  template <class Options = SampleOptions>
  [[nodiscard]] Options converted(int rank, bool is_complex) const {
    Options options{.order = converted_order(order),
                    .mode = converted_mode(mode),
                    .prefilter = flag("prefilter", prefilter),
                    .allow_float32 = flag("allow_float32", allow_float32),
                    .axes = converted_axes(axes, rank),
                    .keys = converted_keys(),
                    .labels = converted_labels(),
                    .nan_policy = converted_nan_policy()};
    convert_cval(is_complex, options.axes.size() > 0 && options.axes.size() < rank, options.cval,
                 options.channel_cvals);
    return options;
  }

  template <class Options = SampleOptions>
  [[nodiscard]] Options converted(const CallHandle& call) const {
    return converted<Options>(call.input().rank(), is_complex(call.input().type));
  }

  [[nodiscard]] static int converted_order(nb::handle order);
  [[nodiscard]] static Mode converted_mode(nb::handle mode);

  [[nodiscard]] static std::complex<double> one_cval(nb::handle cval, bool is_complex);

  /// Empty for None, and else counted from the front.
  [[nodiscard]] static Axes converted_axes(nb::handle axes, int rank);

 private:
  [[nodiscard]] std::optional<double> converted_keys() const;
  [[nodiscard]] Labels converted_labels() const;
  [[nodiscard]] NanPolicy converted_nan_policy() const;
  void convert_cval(bool is_complex, bool has_channels, std::complex<double>& one,
                    std::vector<std::complex<double>>& each) const;
};

[[nodiscard]] SampleLike converted_like(nb::handle like);

[[nodiscard]] SplineFilterOptions filter_options(nb::handle order, nb::handle mode,
                                                 nb::handle allow_float32, nb::handle axes,
                                                 int rank);

/// How many axes the options interpolate.
template <class Options>
int axis_count(const Options& options, int rank, bool batched = false) {
  return options.axes.empty() ? rank - (batched && rank > 0 ? 1 : 0) : options.axes.size();
}

/// A zoom's options, and the shape that its factors give.
struct ZoomArguments {
  /// Warns, as SciPy does, of a mode that does not suit grid_mode.
  ZoomArguments(const Shape& input, bool is_complex, nb::handle factors, nb::handle grid_mode,
                nb::handle keep_edge, const GivenOptions& given);

  ZoomOptions options;
  detail::ndimage::ZoomedShape zoomed;
};

/// The offset of a map whose matrix is given, unless that is homogeneous. `call` may be null, and
/// then the offset is fetched. Returns what keeps a borrowed offset alive.
nb::object set_offset(AffineMap& map, const CallHandle* call, nb::handle offset, int rank,
                      bool batched);

/// An argument that may be None, which it is by default.
inline auto any(const char* name) { return nb::arg(name).none() = nb::none(); }

/// Binds f(given options, arguments...). In Python the arguments come first, and the options follow
/// as keywords. `names` are those of the arguments.
template <class Result, class... Arguments, class... Names>
void def_sampling(nb::module_& module, const char* name,
                  Result (*f)(const GivenOptions&, Arguments...), const Names&... names) {
  const auto call = [f](Arguments... arguments, nb::handle order, nb::handle mode, nb::handle cval,
                        nb::handle prefilter, nb::handle allow_float32, nb::handle axes,
                        nb::handle keys, nb::handle labels, nb::handle nan_policy) {
    return f({order, mode, cval, prefilter, allow_float32, axes, keys, labels, nan_policy},
             arguments...);
  };
  module.def(name, call, any(names)..., nb::kw_only(), any("order"), any("mode"), any("cval"),
             any("prefilter"), any("allow_float32"), any("axes"), any("keys"), any("labels"),
             any("nan_policy"));
}

}  // namespace batten::python
