#include <Eigen/Core>

#include <array>
#include <span>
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
