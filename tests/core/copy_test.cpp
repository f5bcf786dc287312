#include <utility>
#include <vector>

#include "src/core/views.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {
namespace {

using Copy = BackendTest;

TEST_P(Copy, KeepsValuesBetweenAnyTypesAndLayouts) {
  Random random(1);
  for (int trial = 0; trial < sweep_length(200); ++trial) {
    Shape shape;
    for (int rank = random.integer(0, 4); rank > 0; --rank) shape.push_back(random.integer(1, 9));
    const bool complex = random.chance(0.2);
    const auto type = [&] {
      using enum detail::ElementType;
      if (complex) return random.chance(0.5) ? complex64 : complex128;
      return static_cast<detail::ElementType>(
          random.integer(static_cast<int>(int8), static_cast<int>(bfloat16)));
    };
    TestArray from(executor(), shape, type(), random);
    const TestArray to(executor(), shape, type(), random);
    std::vector<double> values(element_count(shape));
    for (double& value : values) value = random.integer(0, 127);
    from.set(complex ? 1 : 0, values);
    detail::copy(executor(), from.view(), to.view());
    ASSERT_EQ(to.get(complex ? 1 : 0), values) << from.description() << " to " << to.description();
    ASSERT_TRUE(to.gaps_are_untouched());
  }
}

TEST_P(Copy, KeepsEveryBitWithinOneType) {
  const std::vector<std::int64_t> odd{(std::int64_t{1} << 53) + 1, -3};
  const Array<std::int64_t> array = upload(executor(), odd);
  EXPECT_EQ(values_of(upload(executor(), array.view().flip(0))), (std::vector{odd[1], odd[0]}));
}

TEST_P(Copy, RoundsToHalfAlikeOnEveryBackend) {
  const std::vector<double> values{1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 65519.9, 65520, 0x1p-25,
                                   -0x1.8p-24};
  Array<Half> halves(executor(), {6});
  Array<double> back(executor(), {6});
  copy(executor(), values, halves);
  copy(executor(), halves, back);
  EXPECT_EQ(values_of(back), (std::vector<double>{1, 1 + 0x1p-10, 65504, INFINITY, 0, -0x1p-23}));
}

TEST_P(Copy, AMovedArrayKeepsItsMemory) {
  Array<int> first = upload(executor(), std::vector{1, 2});
  const int* const data = first.data();
  const Array<int> second = std::move(first);
  EXPECT_EQ(second.data(), data);
  EXPECT_EQ(values_of(second), (std::vector{1, 2}));
  EXPECT_EQ(Array<int>().size(), 0);
}

BATTEN_ON_EVERY_BACKEND(Copy);

}  // namespace
}  // namespace batten::testing
