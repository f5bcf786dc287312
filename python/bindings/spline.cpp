#include <memory>
#include <optional>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;

/// A pickle holds the input, which the coefficients do not give back exactly.
struct SplineAndInput {
  SplineAndInput(const Executor& executor, const AnyView& given, const SampleOptions& options)
      : state(detail::ndimage::make_spline(executor, given, options)) {
    if (const std::optional<AnyView> kept = detail::ndimage::kept_input(*state)) {
      input = *kept;
      return;
    }
    copy = detail::Storage(executor, given.shape, given.type);
    input = copy.view();
    detail::copy(executor, given, input);
  }

  std::shared_ptr<const detail::ndimage::SplineState> state;
  detail::Storage copy;
  AnyView input;
};

using Spline = detail::Resident<SplineAndInput>;

Spline make_spline(const Executor& executor, const AnyView& input, const SampleOptions& options) {
  return {executor, [&](const Executor& builder) {
            return std::make_shared<SplineAndInput>(builder, input, options);
          }};
}

template <auto Evaluate>
void evaluate(const Executor& executor, const Spline& spline, const AnyView& coordinates,
              const AnyView& output) {
  const detail::Loan loan = spline.lend(executor);
  Evaluate(executor, *spline->state, coordinates, output);
}

}  // namespace

void bind_spline(nb::module_& module) {
  nb::class_<Spline>(module, "Spline").def_prop_ro("input", [](const Spline& spline) {
    return KeptArray{spline->input, spline.residence()};
  });
  module.def("make_spline", &make_spline, Released());
  module.def("sample_spline", &evaluate<detail::ndimage::sample>, Released());
  module.def("spline_gradient", &evaluate<detail::ndimage::gradient>, Released());
}

}  // namespace batten::python
