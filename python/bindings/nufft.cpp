#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <batten/core/detail/nvidia_packages.hpp>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::ElementType;
using detail::Loan;
using detail::nufft::Direction;
using detail::nufft::Nufft;
using detail::nufft::SenseMap;
using detail::nufft::SenseOperator;
using detail::nufft::Side;

Direction direction(bool adjoint) { return adjoint ? Direction::adjoint : Direction::forward; }

/// Each call writes the plan's scratch, and so follows the one before, on whichever stream.
class Plan {
 public:
  Plan(nb::handle dtype, nb::handle modes, double eps, int sign, bool fft_order, Index batch)
      : without_points_(element_type_of(dtype),
                        modes.is_none() ? std::nullopt : std::optional(per_axis<Index>(modes)),
                        {eps, sign, fft_order ? ModeOrder::fft : ModeOrder::ascending, batch}) {}

  /// It only spreads and interpolates.
  Plan(nb::handle dtype, nb::handle grid, double eps, double oversampling, Index batch)
      : without_points_(element_type_of(dtype), per_axis<Index>(grid),
                        GriddingOptions{eps, oversampling, batch}) {}

  [[nodiscard]] const Nufft& nufft() const {
    return with_points_ ? **with_points_ : without_points_;
  }

  /// The executor is on the same device each time.
  void set_points(const Executor& executor, const std::vector<AnyView>& points,
                  const std::vector<AnyView>& targets) {
    detail::refuse_capture(executor, "the setting of a NUFFT's points, which waits");
    const Loan loan(executor, residences());
    with_points_ = detail::Resident<Nufft>(executor, [&](const Executor& builder) {
      return std::make_shared<Nufft>(nufft().with_points(builder, points, targets));
    });
  }

  void run(const Executor& executor, const AnyView& input, const AnyView& output, bool adjoint) {
    const Loan loan(executor, residences(), Loan::Access::write);
    changeable().run(executor, direction(adjoint), input, output);
  }

  void gradient(const Executor& executor, bool of_targets, const AnyView& at_points,
                const AnyView& at_targets, const AnyView& output) {
    const Loan loan(executor, residences(), Loan::Access::write);
    changeable().gradient(executor, of_targets ? Side::targets : Side::points, at_points,
                          at_targets, output);
  }

  void tangent(const Executor& executor, bool adjoint, const AnyView& input,
               const std::optional<AnyView>& points, const std::optional<AnyView>& targets,
               const AnyView& output) {
    const Loan loan(executor, residences(), Loan::Access::write);
    changeable().tangent(executor, direction(adjoint), input, {points, targets}, output);
  }

 private:
  [[nodiscard]] Nufft& changeable() { return with_points_ ? **with_points_ : without_points_; }

  [[nodiscard]] std::vector<detail::SharedResidence> residences() const {
    if (!with_points_) return {};
    return {with_points_->residence()};
  }

  Nufft without_points_;
  std::optional<detail::Resident<Nufft>> with_points_;
};

/// Its calls follow each other as a Plan's do.
class ResidentSense {
 public:
  ResidentSense(const Executor& executor, ElementType type, const std::vector<AnyView>& points,
                const Shape& shape, const SenseOptions& options)
      : sense_(executor, [&](const Executor& builder) {
          return std::make_shared<SenseOperator>(builder, type, points, shape, options);
        }) {}

  [[nodiscard]] const SenseOperator& sense() const { return *sense_; }

  void run(const Executor& executor, const AnyView& input, const AnyView& output, SenseMap map) {
    const Loan loan = sense_.lend(executor, Loan::Access::write);
    sense_->run(executor, map, input, output);
  }

  void set_maps(const Executor& executor, const AnyView& maps) {
    const Loan loan = sense_.lend(executor, Loan::Access::write);
    sense_->set_maps(executor, maps);
  }

  void set_weights(const Executor& executor, const AnyView& weights) {
    const Loan loan = sense_.lend(executor, Loan::Access::write);
    sense_->set_weights(executor, weights);
  }

 private:
  detail::Resident<SenseOperator> sense_;
};

ResidentSense make_sense(const Executor& executor, bool is_double,
                         const std::vector<AnyView>& points, const std::vector<Index>& shape,
                         const std::optional<AnyView>& maps, const std::optional<AnyView>& weights,
                         double eps, bool toeplitz, Index batch) {
  SenseOptions options{.eps = eps, .toeplitz = toeplitz, .batch = batch};
  options.maps.array = maps;
  options.weights.array = weights;
  return {executor, is_double ? ElementType::complex128 : ElementType::complex64, points, shape,
          options};
}

void bind_sense(nb::module_& module) {
  nb::enum_<SenseMap>(module, "SenseMap")
      .value("forward", SenseMap::forward)
      .value("adjoint", SenseMap::adjoint)
      .value("normal", SenseMap::normal)
      .value("unweighted_adjoint", SenseMap::unweighted_adjoint)
      .value("weighted_forward", SenseMap::weighted_forward);
  nb::class_<ResidentSense>(module, "Sense")
      .def_prop_ro("eps", [](const ResidentSense& own) { return own.sense().eps(); })
      .def_prop_ro("samples_shape",
                   [](const ResidentSense& own) { return to_tuple(own.sense().samples_shape()); })
      .def("output_shape",
           [](const ResidentSense& own, SenseMap map, const AnyView& input) {
             return to_tuple(own.sense().output_shape(map, input.shape));
           })
      .def("run", &ResidentSense::run, Released())
      .def("set_maps", &ResidentSense::set_maps, Released())
      .def("set_weights", &ResidentSense::set_weights, Released());
  module.def("make_sense", &make_sense, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), Released());
  module.def(
      "density",
      [](const Executor& executor, const std::vector<AnyView>& points,
         const std::vector<Index>& shape, int rounds, double oversampling, bool normalize,
         const AnyView& output) {
        detail::nufft::density(executor, points, shape, output, {rounds, oversampling, normalize});
      },
      Released());
}

}  // namespace

void bind_nufft(nb::module_& module) {
  nb::class_<Plan>(module, "Nufft")
      .def(nb::init<nb::handle, nb::handle, double, int, bool, Index>(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg())
      .def(nb::init<nb::handle, nb::handle, double, double, Index>())
      .def_prop_ro("eps", [](const Plan& plan) { return plan.nufft().eps(); })
      .def("output_shape",
           [](const Plan& plan, bool adjoint, const AnyView& input) {
             return to_tuple(plan.nufft().output_shape(direction(adjoint), input.shape));
           })
      .def("set_points", &Plan::set_points, Released())
      .def("run", &Plan::run, Released())
      .def("gradient", &Plan::gradient, Released())
      .def("tangent", &Plan::tangent, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg(), Released());
  bind_sense(module);
  module.def("set_nvidia_packages", &detail::set_nvidia_packages);
}

}  // namespace batten::python
