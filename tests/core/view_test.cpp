#include <Eigen/Core>

#include <array>
#include <numeric>
#include <span>
#include <sstream>
#include <type_traits>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using Ints = std::vector<int>;

Ints elements(const View<const int>& array) { return values_of(upload(cpu(1), array)); }

TEST(View, IsTriviallyCopyable) { EXPECT_TRUE(std::is_trivially_copyable_v<View<float>>); }

TEST(View, RangesBecomeViewsWithoutACopy) {
  Ints vector{1, 2, 3, 4, 5, 6};
  const std::array<float, 2> array{};
  EXPECT_EQ(view(vector).data(), vector.data());
  EXPECT_EQ(view(std::span(vector).subspan(1, 2)).shape(), Shape{2});
  EXPECT_EQ(view(vector, {2, 3}).strides(), (Strides{3, 1}));
  static_assert(std::is_same_v<decltype(view(array)), View<const float>>);
  static_assert(!ArrayLike<int> && !ArrayLike<std::vector<bool>> && !ArrayLike<ZoomOptions>);
}

TEST(View, EigenMatricesKeepTheirRowsAndColumns) {
  Eigen::Matrix<int, 2, 3> matrix{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(view(matrix).data(), matrix.data());
  EXPECT_EQ(elements(view(matrix)), (Ints{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(elements(view(matrix.transpose())), (Ints{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(elements(view(matrix.block(0, 1, 2, 2))), (Ints{2, 3, 5, 6}));
  EXPECT_EQ(elements(view(matrix.row(1))), (Ints{4, 5, 6}));
  EXPECT_EQ(AffineMap{matrix}.matrix.values(), (std::vector<double>{1, 2, 3, 4, 5, 6}));
}

TEST(View, SlicesFlipsAndTransposes) {
  const Ints values{1, 2, 3, 4, 5, 6};
  const auto grid = view(values, {2, 3});
  EXPECT_EQ(grid(1, 2), 6);
  EXPECT_EQ(elements(grid.slice(1, 0, 3, 2)), (Ints{1, 3, 4, 6}));
  EXPECT_EQ(elements(grid.select(-1, 1)), (Ints{2, 5}));
  EXPECT_EQ(elements(grid.flip(0)), (Ints{4, 5, 6, 1, 2, 3}));
  EXPECT_EQ(elements(grid.transpose({1, 0})), (Ints{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(grid.slice(0, 2, 2).size(), 0);
}

TEST(View, ADenseOneIsARange) {
  Ints values{1, 2, 3, 4, 5, 6};
  const auto grid = view(values, {2, 3});
  for (int& value : grid.select(0, 1)) value = -value;
  EXPECT_EQ(Ints(grid.begin(), grid.end()), (Ints{1, 2, 3, -4, -5, -6}));
  static_assert(std::ranges::random_access_range<View<int>> &&
                std::ranges::contiguous_range<Array<int>>);
  static_assert(!std::is_convertible_v<View<const int>, std::span<const int>>);
  EXPECT_NO_THROW(::testing::PrintToString(grid.flip(0)));
  BATTEN_EXPECT_REFUSED(grid.select(1, 0).begin(), "strides (3) is not dense");
  BATTEN_EXPECT_REFUSED(view(values.data(), {6}, MemorySpace::device).begin(), "download it");
}

TEST(View, AListOfPointsHasARowForEach) {
  std::vector<std::array<int, 3>> points{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(view(points).shape(), (Shape{2, 3}));
  EXPECT_EQ(&view(points)(1, 2), &points[1][2]);
  static_assert(std::is_same_v<decltype(view(std::as_const(points))), View<const int>>);
  EXPECT_EQ(view(std::vector<std::array<float, 2>>()).shape(), (Shape{0, 2}));
  EXPECT_EQ(view(std::vector<std::array<std::array<int, 4>, 3>>(2)).shape(), (Shape{2, 3, 4}));
}

TEST(Shape, TakesIntegersOfAnyTypeAndPrints) {
  const Ints values(6);
  const std::size_t rows = 2;
  const unsigned columns = 3;
  std::ostringstream text;
  text << view(values, {rows, columns}).shape() << Shape{values.size(), 1} << Shape{} << Axes{-1};
  EXPECT_EQ(text.str(), "(2, 3)(6, 1)()(-1)");
  EXPECT_EQ((TargetSize{rows, columns}).of({9, 9}), (ImageSize{2, 3}));
  static_assert(std::is_same_v<decltype(PerAxis{0.5, 1.5}), PerAxis<double>>);
  BATTEN_EXPECT_REFUSED(view(values, {rows - 3}), "negative extent");
}

// Otherwise an output, or shifts on a device, could be taken for parameters.
static_assert(!std::is_convertible_v<Array<Index>, Shape> &&
              !std::is_convertible_v<View<double>, PerAxis<double>>);

class Arrays : public BackendTest {};

TEST_P(Arrays, AreIndexedAndIteratedOnTheHost) {
  Array<int> host(cpu(), {2, 3, 4});
  std::iota(host.begin(), host.end(), 0);
  host(1, 0, std::size_t{2}) = -1;
  const Array<int> array = upload(executor(), host);
  const Array<int> copy = download(array);
  EXPECT_EQ(copy(0, 2, 3), 11);
  EXPECT_EQ(copy.data()[14], -1);
  EXPECT_EQ(std::accumulate(copy.begin(), copy.end(), 0), 23 * 12 - 15);
  BATTEN_EXPECT_REFUSED(copy(1, 2), "shape (2, 3, 4) needs 3 indices, but got 2");
  if (!executor().is_cuda()) return;
  BATTEN_EXPECT_REFUSED(array(0, 0, 0), "download it");
  BATTEN_EXPECT_REFUSED(array.begin(), "download it");
}

BATTEN_ON_EVERY_BACKEND(Arrays);

TEST(View, MistakesAreNamed) {
  Ints values(6);
  const auto grid = view(values, {2, 3});
  BATTEN_EXPECT_REFUSED(view(values, {4, 2}), "shape (4, 2) does not fit an array of 6");
  BATTEN_EXPECT_REFUSED(view(grid.flip(1), {6}), "not dense");
  BATTEN_EXPECT_REFUSED(view(values, {1, 1, 1, 1, 1, 1, 1, 1, 6}), "above 8");
  BATTEN_EXPECT_REFUSED(View<int>(nullptr, {2}), "null");
  BATTEN_EXPECT_REFUSED(View(values.data(), {2, 3}, Strides{1}), "strides (1)");
  BATTEN_EXPECT_REFUSED(View(values.data(), {4}, Strides{Index{1} << 62}), "overflow");
  BATTEN_EXPECT_REFUSED(view(values.data(), {Index{1} << 32, Index{1} << 32}), "overflow");
  BATTEN_EXPECT_REFUSED(grid.slice(0, 1, 3), "[1, 3)");
  BATTEN_EXPECT_REFUSED(grid.select(0, 2), "index 2");
  BATTEN_EXPECT_REFUSED(grid.transpose({1, 1}), "twice");
}

}  // namespace
}  // namespace batten::testing
