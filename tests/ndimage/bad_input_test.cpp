#include <complex>
#include <limits>
#include <span>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using Doubles = std::vector<double>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// After each test, the output is untouched and the executor still works.
class BadInput : public BackendTest {
 protected:
  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(output_values, Doubles(12, -1));
    EXPECT_EQ(values_of(zoom(executor(), Doubles{0, 2}, 1.5, {.order = 1})), (Doubles{0, 1, 2}));
  }

  Doubles input_values = Doubles(12, 1);
  Doubles output_values = Doubles(12, -1);
  View<double> in = view(input_values, {3, 4});
  View<double> out = view(output_values, {3, 4});
};

TEST_P(BadInput, Options) {
  BATTEN_EXPECT_REFUSED(shift(executor(), in, 1, out, {.order = 6}), "order is 6");
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, 1, out, {.order = -1}), "order is -1");
  BATTEN_EXPECT_REFUSED(spline_filter(executor(), in, out, {.order = 1}), "order is 1");
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, 1, out, {.mode = static_cast<Mode>(8)}), "mode is 8");
  BATTEN_EXPECT_REFUSED(parse_mode("periodic"), "'periodic', but must be one of constant");
  BATTEN_EXPECT_REFUSED(shift(executor(), in, 1, out, {.cval = {0, 1}}), "cval is (0,1)");
}

TEST_P(BadInput, Axes) {
  BATTEN_EXPECT_REFUSED(shift(executor(), in, 1, out, {.axes = {2}}),
                        "axis 2 is out of range for rank 2");
  BATTEN_EXPECT_REFUSED(shift(executor(), in, 1, out, {.axes = {0, -2}}), "name axis 0 twice");
  BATTEN_EXPECT_REFUSED(spline_filter1d(executor(), in, -3, out), "axis -3");
  BATTEN_EXPECT_REFUSED(spline_filter1d(executor(), in, 0, out, {.axes = {1}}), "axes is (1)");
  BATTEN_EXPECT_REFUSED(rotate(executor(), in, 0, out, {.axes = {0}}), "exactly two");
}

TEST_P(BadInput, Ranks) {
  BATTEN_EXPECT_REFUSED(zoom(executor(), view(in.data(), {}), 2), "rank 0");
  BATTEN_EXPECT_REFUSED(rotate(executor(), input_values, 10), "rank 1");
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, {1, 1, 1}, out), "factor (1, 1, 1) has 3 values");
  BATTEN_EXPECT_REFUSED(zoom_to(executor(), in, {5}), "shape (5)");
  BATTEN_EXPECT_REFUSED(zoom_to(executor(), in, view(output_values)), "rank 2");
  BATTEN_EXPECT_REFUSED(map_coordinates(executor(), in, Doubles{1, 1}),
                        "coordinates has shape (2)");
  BATTEN_EXPECT_REFUSED(map_coordinates(executor(), in, in, out), "coordinates has shape (3, 4)");
  BATTEN_EXPECT_REFUSED(Spline(executor(), in).sample(in, out), "coordinates has shape (3, 4)");
}

TEST_P(BadInput, NonFiniteParameters) {
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, {1, kNan}, out), "factor (1, nan) is not finite");
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, -1, out), "factor (-1) is negative");
  BATTEN_EXPECT_REFUSED(shift(executor(), in, kInfinity, out), "shift (inf) is not finite");
  BATTEN_EXPECT_REFUSED(rotate(executor(), in, kNan, out), "angle nan");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{1, kInfinity}}, out),
                        "matrix holds inf");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{1, 1}, kNan}, out), "offset (nan)");
}

TEST_P(BadInput, Matrices) {
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{1, 1, 1}}, out), "diagonal of 3");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{{1, 0}, {0, 1}, {0, 0}}}, out),
                        "shape (3, 2)");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{{1, 0}, {0, 1, 2}}}, out),
                        "rows of 2 and of 3");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{{1, 0, 0}, {0, 1, 0}, {0, 2, 1}}}, out),
                        "bottom row");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), in, {{1, 1}, 0, {4, 3}}, out),
                        "must have shape (4, 3)");
}

TEST_P(BadInput, Outputs) {
  const std::vector<std::complex<double>> waves(12);
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, 2, out), "shape (3, 4), but must have shape (6, 8)");
  BATTEN_EXPECT_REFUSED(zoom_to(executor(), in, view(output_values, {4, 3}), {.axes = {0}}),
                        "shape (4, 4)");
  BATTEN_EXPECT_REFUSED(shift(executor(), view(waves, {3, 4}), 1, out), "input is complex128");
  BATTEN_EXPECT_REFUSED(map_coordinates(executor(), in, view(waves, {2, 6})),
                        "coordinates is complex128");
  BATTEN_EXPECT_REFUSED(shift(executor(), in, 1, View(out.data(), {3, 4}, {0, 1})), "overlap");
}

TEST_P(BadInput, SizesThatOverflowOrDoNotFit) {
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, 1e300), "overflow");
  BATTEN_EXPECT_REFUSED(zoom(executor(), in, 1e10), "overflow");
  BATTEN_EXPECT_REFUSED(zoom_to(executor(), in, {-1, 2}), "negative");
  EXPECT_TRUE(throws<OutOfMemory>([&] { return zoom_to(executor(), in, {1 << 25, 1 << 25}); },
                                  "memory for 9007199254740992 bytes"));
}

TEST_P(BadInput, DeviceMemoryOnTheCpu) {
  const View on_device(in.data(), in.shape(), MemorySpace::device);
  BATTEN_EXPECT_REFUSED(shift(cpu(), on_device, 1, out), "input is in device memory");
  BATTEN_EXPECT_REFUSED(shift(cpu(), in, 1, on_device), "output is in device memory");
}

BATTEN_ON_EVERY_BACKEND(BadInput);

}  // namespace
}  // namespace batten::testing
