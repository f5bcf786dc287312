#include <nanobind/stl/vector.h>

#include <optional>
#include <vector>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::Direction;

Direction direction(bool adjoint) { return adjoint ? Direction::adjoint : Direction::forward; }

/// Its memory is freed in the order of stream 0, so work on any other stream must end first.
class Plan {
 public:
  Plan(nb::handle dtype, nb::handle modes, double eps, int sign, bool fft_order)
      : nufft_(element_type_of(dtype),
               modes.is_none() ? std::nullopt : std::optional(per_axis<Index>(modes)),
               {eps, sign, fft_order ? ModeOrder::fft : ModeOrder::ascending}) {}

  ~Plan() {
    try {
      wait_for_other_streams();
    } catch (const CudaError&) {
      return;  // The device is lost or CUDA has shut down.
    }
  }

  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] const detail::Nufft& nufft() const { return nufft_; }

  void set_points(const Executor& executor, const std::vector<AnyView>& points,
                  const std::vector<AnyView>& targets) {
    wait_for_other_streams();
    nufft_.set_points(executor, points, targets);
  }

  void run(const Executor& executor, const AnyView& input, const AnyView& output, bool adjoint) {
    if (executor.stream() != nullptr) other_stream_ = executor;
    nufft_.run(executor, direction(adjoint), input, output);
  }

 private:
  void wait_for_other_streams() {
    if (other_stream_) detail::synchronize_device(*other_stream_);
    other_stream_.reset();
  }

  detail::Nufft nufft_;
  std::optional<Executor> other_stream_;
};

}  // namespace

void bind_nufft(nb::module_& module) {
  nb::class_<Plan>(module, "Nufft")
      .def(nb::init<nb::handle, nb::handle, double, int, bool>(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg(), nb::arg())
      .def_prop_ro("eps", [](const Plan& plan) { return plan.nufft().eps(); })
      .def("output_shape",
           [](const Plan& plan, bool adjoint, const AnyView& input) {
             return to_tuple(plan.nufft().output_shape(direction(adjoint), input.shape));
           })
      .def("set_points", &Plan::set_points, Released())
      .def("run", &Plan::run, Released());
}

}  // namespace batten::python
