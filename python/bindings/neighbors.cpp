// KDTree and RBFInterpolator. Outputs come last.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "bindings.hpp"
#include "variants.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::Loan;
using namespace detail::interpolate;

using ResidentTree = detail::Resident<const SearchTree>;
using ResidentRbf = detail::Resident<const FittedRbf>;

ResidentTree make_tree(const Executor& executor, const AnyView& points,
                       const std::vector<double>& box) {
  return {executor, [&](const Executor& builder) { return build_tree(builder, points, {box}); }};
}

void nearest(const Executor& executor, const ResidentTree& tree, const AnyView& queries, double p,
             double upper_bound, const AnyView& distances, const AnyView& indices) {
  const Loan loan = tree.lend(executor);
  query_nearest(executor, *tree, queries, distances, indices, {p, upper_bound});
}

void count(const Executor& executor, const ResidentTree& tree, const AnyView& queries,
           const ArrayOrNumber& radius, double p, const AnyView& output) {
  const Loan loan = tree.lend(executor);
  count_within(executor, *tree, queries, numbers_of(radius), p, output);
}

/// The offsets and the indices.
std::vector<KeptArray> within(const Executor& executor, const ResidentTree& tree,
                              const AnyView& queries, const ArrayOrNumber& radius, double p) {
  const Loan loan = tree.lend(executor);
  const detail::Resident<const NeighborLists> lists(executor, [&](const Executor& builder) {
    return std::make_shared<NeighborLists>(
        list_within(builder, *tree, queries, numbers_of(radius), p));
  });
  return {{detail::as_input(lists->offsets), lists.residence()},
          {detail::as_input(lists->indices), lists.residence()}};
}

KeptArray pairs(const Executor& executor, const ResidentTree& tree, double radius, double p) {
  const Loan loan = tree.lend(executor);
  const detail::Resident<const Array<Index>> rows(executor, [&](const Executor& builder) {
    return std::make_shared<Array<Index>>(list_pairs(builder, *tree, radius, p));
  });
  return {detail::as_input(*rows), rows.residence()};
}

ResidentRbf make_rbf(const Executor& executor, const AnyView& points, const AnyView& values,
                     const ArrayOrNumber& smoothing, std::string_view kernel,
                     std::optional<Index> neighbors, std::optional<double> epsilon,
                     std::optional<int> degree) {
  const RbfOptions options{parse_rbf_kernel(kernel), neighbors, numbers_of(smoothing), epsilon,
                           degree};
  return {executor,
          [&](const Executor& builder) { return fit_rbf(builder, points, values, options); }};
}

void evaluate_rbf(const Executor& executor, const ResidentRbf& fit, const ArrayOrAxes& queries,
                  const AnyView& output) {
  const Loan loan = fit.lend(executor);
  evaluate(executor, *fit, queries_of(queries), output);
}

template <AnyView RbfSamples::* Which>
KeptArray sample(const ResidentRbf& fit) {
  return {samples_of(*fit).*Which, fit.residence()};
}

}  // namespace

void bind_neighbors(nb::module_& module) {
  const nb::class_<ResidentTree> registered(module, "SearchTree");
  module.def("build_tree", &make_tree, Released());
  module.def("query_nearest", &nearest, Released());
  module.def("count_within", &count, Released());
  module.def("list_within", &within, Released());
  module.def("list_pairs", &pairs, Released());

  const nb::exception<SingularSystem> singular(
      module, "SingularSystem",
      nb::make_tuple(module.attr("InvalidArgument"),
                     nb::module_::import_("numpy.linalg").attr("LinAlgError")));
  nb::class_<ResidentRbf>(module, "FittedRbf")
      .def_prop_ro("points", &sample<&RbfSamples::points>)
      .def_prop_ro("values", &sample<&RbfSamples::values>)
      .def_prop_ro("smoothing", &sample<&RbfSamples::smoothing>);
  const auto optional = nb::arg().none();
  module.def("fit_rbf", &make_rbf, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), optional,
             optional, optional, Released());
  module.def("evaluate_rbf", &evaluate_rbf, Released());
}

}  // namespace batten::python
