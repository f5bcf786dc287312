// Arrays of more than 2^31 elements, and the full-size scan. They need 12 GB and some minutes on a
// CPU, so they run only if BATTEN_TEST_LARGE is set.
#include <cstdlib>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using Byte = std::uint8_t;

class Large : public BackendTest {
 protected:
  void SetUp() override {
    if (std::getenv("BATTEN_TEST_LARGE") == nullptr) GTEST_SKIP() << "BATTEN_TEST_LARGE is not set";
    BackendTest::SetUp();
  }

  void TearDown() override { executor().trim(); }

  /// Every element along axis 0 repeats `tile` with a period of `tile`'s own extent.
  [[nodiscard]] Array<Byte> repeated(const View<const Byte>& tile, Index times) const {
    const Array<Byte> one = upload(executor(), tile);
    Shape shape = tile.shape();
    shape[0] *= times;
    Array<Byte> all(executor(), shape);
    copy(executor(), View(one.data(), {times, one.size()}, {0, 1}, one.space()),
         view(all, {times, one.size()}));
    return all;
  }

  /// The last repeat of a periodic result must equal the result for one period.
  void expect_last_repeat(const Array<Byte>& got, const reference::Grid& want, int order) const {
    const Index end = got.shape()[0];
    const auto last = download(executor(), got.view().slice(0, end - want.shape[0], end));
    const auto comparison =
        reference::compare(last, want, reference::ndimage_tolerance(255, order, got.rank(), false));
    EXPECT_TRUE(comparison.ok()) << "order " << order << ": " << comparison;
  }
};

TEST_P(Large, MoreThan2To32Voxels) {
  const Shape shape{7, 150, 170};
  const auto bytes = noise<Byte>(shape);
  const auto tile = view(bytes, shape);
  const Array<Byte> in = repeated(tile, 24100);
  ASSERT_GT(in.size(), Index{1} << 32);
  Array<Byte> out(executor(), in.shape());
  for (const int order : {1, 3}) {
    const SampleOptions options{.order = order, .mode = Mode::grid_wrap};
    shift(executor(), in, {0.25, 1.3, -0.7}, out, options);
    expect_last_repeat(
        out, reference::shift(reference::real_part(tile), {0.25, 1.3, -0.7}, options), order);
  }
  const SampleOptions options{.order = 1, .mode = Mode::grid_wrap};
  const AffineMap shear{{{1, 0.25, 0}, {0, 1, 0.1}, {0, 0, 1}}};
  affine_transform(executor(), in, shear, out, options);
  expect_last_repeat(out, reference::affine_transform(reference::real_part(tile), shear, options),
                     1);
}

TEST_P(Large, OneAxisOfMoreThan2To31Samples) {
  const auto bytes = noise<Byte>({1001});
  const Array<Byte> in = repeated(view(bytes), 2'200'000);
  ASSERT_GT(in.size(), Index{1} << 31);
  Array<Byte> out(executor(), in.shape());
  spline_filter(executor(), in, out, {.mode = Mode::grid_wrap});
  expect_last_repeat(
      out, reference::spline_filter(reference::real_part(bytes), {.mode = Mode::grid_wrap}), 3);
  const SampleOptions options{.order = 1, .mode = Mode::grid_wrap};
  shift(executor(), in, -0.25, out, options);
  expect_last_repeat(out, reference::shift(reference::real_part(bytes), -0.25, options), 1);
}

TEST_P(Large, ScatteredPointsInAVolumeThatOutgrowsTheCache) {
  const reference::Grid input{{200, 210, 220}, noise({200, 210, 220})};
  const reference::Grid at{{3, 3'000'000}, noise({3, 3'000'000}, 1)};
  for (const SampleOptions& options :
       {SampleOptions{.order = 1}, SampleOptions{.order = 2, .mode = Mode::mirror}}) {
    EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, at, options)),
                     reference::map_coordinates(input, at, options).values, 255e-12));
  }
}

TEST_P(Large, TheScanNeedsUnder1GiBOfScratch) {
  const Shape shape{208, 208, 224, 21};
  const auto bytes = noise<Byte>(shape);
  const Array<Byte> in = upload(executor(), view(bytes, shape));
  Array<Byte> out(executor(), {202, 286, 258, 21});
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  zoom(executor().with_memory(memory), in, {0.97212501, 1.37501857, 1.15326139, 1}, out);
  EXPECT_LT(memory->peak, std::size_t{1} << 30U);

  const auto want =
      reference::zoom_to(reference::real_part(view(bytes, shape).select(3, 20)), {202, 286, 258});
  const auto comparison = reference::compare(download(executor(), out.view().select(3, 20)), want);
  EXPECT_TRUE(comparison.ok()) << comparison;
}

BATTEN_ON_EVERY_BACKEND(Large);

}  // namespace
}  // namespace batten::testing
