// Slabs, and jobs on blocks of larger arrays. Public calls reach these only at great sizes.
#include <vector>

#include <batten/reference.hpp>

#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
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
  const detail::Settings settings = detail::check_call(executor(), as_input(in), options);
  const detail::AxisMap map{.after = -0.25};
  for (const Index limit : {Index{250'000}, Index{20'000}, Index{1'500}}) {
    const auto memory = std::make_shared<CountingMemory>(executor().memory());
    Array<double> out(executor(), input.shape);
    detail::run_passes(executor().with_memory(memory), as_input(in),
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
  const detail::Settings settings =
      detail::check_call(executor(), as_input(in), {.mode = Mode::mirror});
  detail::compute_coefficients(executor(), as_input(in), 0, as_output(out), settings,
                               Index{2} * 70 * 270 * 8);
  EXPECT_TRUE(near(values_of(out), reference::spline_filter(input).values, 255e-12));
}

/// Rows [400, 420) of a shift of 1000 x 20 samples, from an array that holds only rows [300, 520).
TEST_P(Blocks, JobsTakeTheOriginsOfTheirBlocks) {
  const reference::Grid input{{1000, 20}, noise({1000, 20})};
  const Array<double> in = upload(executor(), input.view().slice(0, 300, 520));
  const detail::InputAxis from(1000, 0, 160, detail::ElementType::float64, 300);
  const detail::OutputAxis to{.extent = 20, .origin = 400, .stride = 160};
  const detail::AxisMap map{.after = -0.25};
  const detail::Source source = source_of(as_input(in));
  const auto check = [&](int order, auto make_job) {
    Array<double> out(executor(), {20, 20});
    const detail::Interpolation how{order, Mode::mirror, false, 0};
    detail::run(executor(), make_job(target_of(as_output(out)), how,
                                     index_pairs(as_input(in), as_output(out), {0})));
    const auto whole =
        reference::shift(input, 0.25, {.order = order, .mode = Mode::mirror, .axes = {0}});
    EXPECT_TRUE(near(values_of(out), reference::real_part(whole.view().slice(0, 400, 420)).values,
                     255e-12));
  };
  check(3, [&](auto target, auto how, auto lines) {
    return detail::AxisPass{source, target, how, true, true, from, to, map, lines};
  });
  check(1, [&](auto target, auto how, auto) {
    detail::Sweep sweep{source, target, how, 1, {from}, {to}, {map}, {}, -1};
    sweep.columns.add_outer_axis(20, {8, 8});
    return sweep;
  });
  check(1, [&](auto target, auto how, auto lines) {
    detail::Gather job{source, target, how, 1, {from}, 1, {}, {}, lines};
    job.to.back() = to;
    job.positions.kind = detail::Positions::Kind::maps;
    job.positions.maps.back() = map;
    return job;
  });
}

BATTEN_ON_EVERY_BACKEND(Blocks);

}  // namespace
}  // namespace batten::testing
