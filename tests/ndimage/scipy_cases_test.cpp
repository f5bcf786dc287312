// The library against SciPy's stored results, with no reference in between.
#include "tests/support/scipy_cases.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <type_traits>
#include <vector>

#include <batten/batten.hpp>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

template <class Result, class T>
Array<Result> run(const Executor& executor, const ScipyCase& call, const View<const T>& input,
                  bool allow_float32) {
  const auto allowing = [&](auto options) {
    options.allow_float32 = allow_float32;
    return options;
  };
  const SampleOptions options = allowing(call.sample_options());
  if (call.function == "spline_filter") {
    return spline_filter<Result>(executor, input, allowing(call.filter_options()));
  }
  if (call.function == "spline_filter1d") {
    return spline_filter1d<Result>(executor, input, static_cast<int>(call.number("axis")),
                                   allowing(call.filter_options()));
  }
  if (call.function == "zoom") {
    return zoom<Result>(executor, input, call.array("zoom").values, allowing(call.zoom_options()));
  }
  if (call.function == "shift") {
    return shift<Result>(executor, input, call.array("shift").values, options);
  }
  if (call.function == "affine_transform") {
    return affine_transform<Result>(executor, input, call.affine_map(), options);
  }
  if (call.function == "rotate") {
    return rotate<Result>(executor, input, call.number("angle"), allowing(call.rotate_options()));
  }
  if (call.function == "map_coordinates") {
    return map_coordinates<Result>(executor, input, call.array("coordinates"), options);
  }
  if (call.function == "geometric_transform") {
    return geometric_transform<Result>(executor, input, call.mapping(), call.points(), options);
  }
  throw std::runtime_error(call.description() + ": unknown function");
}

/// Runs the case from an input of type T into an output of type Result.
template <class Result, class T>
void expect_scipys_result(const Executor& executor, const ScipyCase& call, bool allow_float32) {
  SCOPED_TRACE(call.description());
  const std::vector<T> samples = call.elements<T>("input");
  const auto got = download(
      run<Result>(executor, call, view(samples, call.array("input").shape), allow_float32));
  const auto comparison =
      reference::compare(got, call.array("result"), call.tolerance(allow_float32));
  EXPECT_TRUE(comparison.ok()) << comparison;
}

void expect_integer_results(const Executor& executor, bool allow_float32) {
  for (const ScipyCase& call : scipy_cases()) {
    call.visit_type([&]<class T>(T /*zero*/) {
      if constexpr (std::is_integral_v<T>)
        expect_scipys_result<T, T>(executor, call, allow_float32);
    });
  }
}

using ScipyCases = BackendTest;

TEST_P(ScipyCases, Float64OutputsMatch) {
  for (const ScipyCase& call : scipy_cases()) {
    call.visit_type(
        [&]<class T>(T /*zero*/) { expect_scipys_result<double, T>(executor(), call, false); });
  }
}

TEST_P(ScipyCases, IntegerOutputsMatch) { expect_integer_results(executor(), false); }

TEST_P(ScipyCases, IntegerOutputsAreCloseWithAllowFloat32) {
  expect_integer_results(executor(), true);
}

BATTEN_ON_EVERY_BACKEND(ScipyCases);

}  // namespace
}  // namespace batten::testing
