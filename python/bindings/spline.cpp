#include <memory>
#include <optional>
#include <utility>

#include "ndimage_arguments.hpp"

namespace batten::python {
namespace {

namespace ndimage = detail::ndimage;
using detail::AnyView;

/// A pickle holds the input, which the coefficients do not give back exactly.
struct SplineAndInput {
  SplineAndInput(const Executor& executor, const AnyView& given, const SampleOptions& options)
      : state(ndimage::make_spline(executor, given, options)) {
    if (const std::optional<AnyView> kept = ndimage::kept_input(*state)) {
      input = *kept;
      return;
    }
    copy = detail::Storage(executor, given.shape, given.type);
    input = copy.view();
    detail::copy(executor, given, input);
  }

  std::shared_ptr<const ndimage::SplineState> state;
  detail::Storage copy;
  AnyView input;
};

using Spline = detail::Resident<SplineAndInput>;

/// `input` is on the call's device, or on the host.
Spline make_spline(const GivenOptions& given, nb::handle earlier, const Operand& input) {
  const CallHandle call(nb::borrow(earlier));
  const SampleOptions options = given.converted(input.rank(), is_complex(input.type));
  std::optional<Spline> spline;
  call.execute([&](const Executor& executor) {
    spline.emplace(executor, [&](const Executor& builder) {
      return std::make_shared<SplineAndInput>(builder, input, options);
    });
  });
  return *std::move(spline);  // NOLINT(bugprone-unchecked-optional-access)
}

// In these, `home` is a Call on the spline's device.

template <auto Evaluate, auto ShapeOf, bool Widens>
nb::object evaluate(const Spline& spline, nb::handle home, nb::handle coordinates,
                    nb::handle output) {
  const CallHandle call = CallHandle::again(home);
  const Operand table = real_operand(call, "coordinates"_name, coordinates);
  const auto work = [&](const Executor& executor, const AnyView& /*home*/, const AnyView& to) {
    const detail::Loan loan = spline.lend(executor);
    Evaluate(executor, *spline->state, table, to);
  };
  const detail::ElementType type = spline->input.type;
  return call.run(output, ShapeOf(*spline->state, table.shape), work,
                  Widens ? widened(type) : dtype_of(type));
}

nb::tuple sample_with_gradient(const Spline& spline, nb::handle home, nb::handle coordinates) {
  const CallHandle call = CallHandle::again(home);
  const Operand table = real_operand(call, "coordinates"_name, coordinates);
  const ndimage::SplineState& state = *spline->state;
  const nb::object dtype = dtype_of(ndimage::working_type(state));
  const Operand values = call.empty(to_tuple(sample_shape(state, table.shape)), dtype);
  const Operand gradient = call.empty(to_tuple(gradient_shape(state, table.shape)), dtype);
  call.execute([&](const Executor& executor) {
    const detail::Loan loan = spline.lend(executor);
    ndimage::sample_with_gradient(executor, state, table, values, gradient);
  });
  return nb::make_tuple(call.result(values), call.result(gradient));
}

}  // namespace

void bind_spline(nb::module_& module) {
  nb::class_<Spline>(module, "Spline")
      .def_prop_ro(
          "input",
          [](const Spline& spline) { return KeptArray{spline->input, spline.residence()}; })
      .def("sample", &evaluate<ndimage::sample, ndimage::sample_shape, false>, any("home"),
           any("coordinates"), any("output"))
      .def("gradient", &evaluate<ndimage::gradient, ndimage::gradient_shape, true>, any("home"),
           any("coordinates"), any("output"))
      .def("sample_with_gradient", &sample_with_gradient, any("home"), any("coordinates"));
  def_sampling(module, "make_spline", &make_spline, "call", "input");
}

}  // namespace batten::python
