// Slabs, which public calls reach only at great sizes or under a budget.
#include <vector>

#include <batten/reference/filter.hpp>
#include <batten/reference/zoom.hpp>

#include "src/core/views.hpp"
#include "src/ndimage/passes.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using Blocks = BackendTest;
using detail::as_input;
using detail::as_output;

TEST_P(Blocks, SlabsKeepTheResultAndTheScratchLimit) {
  const reference::Grid input{{3, 40, 10, 9, 2}, noise({3, 40, 10, 9, 2})};
  const SampleOptions options{.mode = Mode::nearest, .axes = {1, 2, 3}};
  const auto want = reference::shift(input, 0.25, options).values;
  const Array<double> in = upload(executor(), input);
  const detail::ndimage::Settings settings =
      detail::ndimage::check_call(executor(), as_input(in), options);
  const detail::ndimage::AxisMap map{.after = -0.25};
  for (const Index limit : {Index{250'000}, Index{20'000}, Index{1'500}}) {
    const auto memory = std::make_shared<CountingMemory>(executor().memory());
    Array<double> out(executor(), input.shape);
    detail::ndimage::run_passes(executor().with_memory(memory), as_input(in),
                                {{{1, map}, {2, map}, {3, map}}, true, settings.pad(), limit},
                                as_output(out), settings);
    EXPECT_TRUE(near(values_of(out), want, 255e-12)) << limit;
    EXPECT_LE(static_cast<Index>(memory->peak), limit);
  }
}

TEST_P(Blocks, LongSlabsOfAPrefilterKeepTheResult) {
  const reference::Grid input{{5, 70, 270}, noise({5, 70, 270})};
  const Array<double> in = upload(executor(), input);
  Array<double> out(executor(), input.shape);
  const detail::ndimage::Settings settings =
      detail::ndimage::check_call(executor(), as_input(in), {.mode = Mode::mirror});
  detail::ndimage::compute_coefficients(executor(), as_input(in), 0, as_output(out), settings,
                                        Index{2} * 70 * 270 * 8);
  EXPECT_TRUE(near(values_of(out), reference::spline_filter(input).values, 255e-12));
}

BATTEN_ON_EVERY_BACKEND(Blocks);

}  // namespace
}  // namespace batten::testing
