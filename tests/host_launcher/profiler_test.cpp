#include "tests/host_launcher/profiler.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/every_call.hpp"

namespace batten::testing {
namespace {

using detail::gpu::recorded_ranges;
using Names = std::vector<std::string>;

TEST(ProfilerRanges, EveryOperationOpensOneAndClosesIt) {
  const Executor executor = cpu(1);
  const Inputs inputs(executor, 1);
  for (const Operation& operation : every_operation()) {
    const Call call = operation.prepare(executor, inputs);
    Outputs outputs(executor, executor);
    recorded_ranges() = {};
    call(outputs);
    Names& names = recorded_ranges().outermost;
    // Outputs makes copies of its own, which must not stand in for the operation's range.
    const bool is_copy = operation.name.starts_with("copy") || operation.name.ends_with("load");
    if (!is_copy) std::erase(names, "copy");
    EXPECT_FALSE(names.empty()) << operation.name;
    EXPECT_EQ(recorded_ranges().depth, 0) << operation.name;
  }
}

TEST(ProfilerRanges, HaveTheNameThatWasCalledAndCloseOnAnError) {
  const std::vector<double> line{1, 2, 3};
  recorded_ranges() = {};
  static_cast<void>(zoom(cpu(), line, 2.0));
  static_cast<void>(shift_adjoint(cpu(), line, 0.5));
  EXPECT_THROW(static_cast<void>(spline_filter(cpu(), line, {.order = 9})), InvalidArgument);
  static_cast<void>(griddata(cpu(), line, line, line));
  EXPECT_EQ(recorded_ranges().outermost,
            (Names{"zoom", "shift_adjoint", "spline_filter", "griddata"}));
  EXPECT_EQ(recorded_ranges().depth, 0);
}

}  // namespace
}  // namespace batten::testing
