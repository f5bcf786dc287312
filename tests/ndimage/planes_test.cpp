// The ways in which a GPU takes two axes in one pass, each at a size that brings it into play.
#include <algorithm>
#include <cstdint>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using reference::Grid;

class Planes : public BackendTest {
 protected:
  template <class T>
  static void expect_like_reference(const Array<T>& got, const Grid& want, double scale, int order,
                                    int rank, bool allow_float32) {
    const auto comparison = reference::compare(
        download(got), want, reference::ndimage_tolerance(scale, order, rank, allow_float32));
    EXPECT_TRUE(comparison.ok()) << comparison
                                 << detail::message(" for ", want.shape, ", order ", order);
  }
};

TEST_P(Planes, AreZoomedAtEveryOrderInEveryMode) {
  const std::vector<PerAxis<double>> factors{{2, 2}, {0.3, 1.1}, {3.7, 0.45}, {1.2, 9.1}};
  int trial = 0;
  for (const Mode mode : kEveryMode) {
    SCOPED_TRACE(to_string(mode));
    const Shape shape{70 + trial, trial % 4 == 1 ? 400 : 133};
    const Grid input{shape, noise(shape)};
    const ZoomOptions options{.order = 2 + trial % 4,
                              .mode = mode,
                              .cval = 3,
                              .grid_mode = trial % 3 != 0,
                              .allow_float32 = trial >= 4};
    const PerAxis<double>& factor = factors[trial++ % 4];
    expect_like_reference(zoom(executor(), input, factor, options),
                          reference::zoom(input, factor, options), 400, options.order, 2,
                          options.allow_float32);
  }
}

TEST_P(Planes, OfSixteenBitVolumesAreShiftedExactly) {
  const Shape shape{3, 66, 130};
  const std::vector<double> levels = noise(shape);
  std::vector<std::uint16_t> samples;
  samples.reserve(levels.size());
  for (const double level : levels) samples.push_back(static_cast<std::uint16_t>(257 * level));
  const Grid input = reference::real_part(view(samples, shape));
  for (const Mode mode : {Mode::reflect, Mode::mirror, Mode::nearest}) {
    const PerAxis<double> by{0.4, mode == Mode::nearest ? 3.3 : 40.3, -2.8};
    expect_like_reference(shift(executor(), view(samples, shape), by, {.mode = mode}),
                          reference::shift(input, by, {.mode = mode}), 65535, 3, 3, false);
  }
}

TEST_P(Planes, OfShortAxesAreFilteredWhole) {
  int trial = 0;
  for (const Shape& shape : {Shape{11, 12, 13, 10}, Shape{48, 47, 5}, Shape{2, 3, 90, 2, 4},
                             Shape{140, 33, 3}, Shape{96, 50}}) {
    const Grid input{shape, noise(shape)};
    for (const Mode mode : {Mode::mirror, Mode::reflect, Mode::grid_wrap}) {
      SCOPED_TRACE(to_string(mode));
      const SplineFilterOptions options{
          .order = 2 + trial % 4, .mode = mode, .allow_float32 = trial % 5 == 4};
      ++trial;
      const Grid want = reference::spline_filter(input, options);
      const double scale = std::max(std::ranges::max(want.values), -std::ranges::min(want.values));
      expect_like_reference(spline_filter(executor(), input, options), want, scale, options.order,
                            shape.size(), options.allow_float32);
    }
  }
}

BATTEN_ON_EVERY_BACKEND(Planes);

}  // namespace
}  // namespace batten::testing
