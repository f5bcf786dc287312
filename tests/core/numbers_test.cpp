#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include <batten/core/detail/indexer.hpp>
#include <batten/core/half.hpp>

#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

double value_of(int bits) {
  return static_cast<double>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}
int bits_of(double value) { return std::bit_cast<std::uint16_t>(Half(value)); }

TEST(Half, EveryValueRoundTripsAndEveryMidpointGoesToEven) {
  constexpr int kLargest = 0x7bff;
  EXPECT_EQ(value_of(1), 0x1p-24);
  EXPECT_EQ(value_of(0x3c00), 1);
  EXPECT_EQ(value_of(kLargest), 65504);
  for (int bits = 0; bits < kLargest; ++bits) {
    const double midpoint = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(bits_of(-value_of(bits)), bits + 0x8000);
    ASSERT_EQ(bits_of(midpoint), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(midpoint, 0)), bits);
    ASSERT_EQ(bits_of(std::nextafter(midpoint, 1e9)), bits + 1);
  }
  EXPECT_EQ(value_of(bits_of(-1e300)), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of(bits_of(NAN))));
}

TEST(Divisor, AgreesWithDivisionOnBothSidesOf2To32) {
  Random random(0);
  const auto any = [&] {
    const Index power = Index{1} << random.integer(0, 40);
    return std::max<Index>(
        1, random.chance(0.5) ? power + random.integer(-1, 1) : random.integer<Index>(1, power));
  };
  for (int trial = 0; trial < 100000; ++trial) {
    const Index divisor = any();
    const Index number = any() - 1;
    Index quotient = number;
    ASSERT_EQ(detail::Divisor(divisor).divide(quotient), number % divisor);
    ASSERT_EQ(quotient, number / divisor);
  }
}

TEST(Indexer, MergesOnlyAxesThatContinueInEveryArray) {
  detail::Indexer<2> indexer;
  indexer.add_outer_axis(3, {1, -2});
  indexer.add_outer_axis(4, {3, -6});
  indexer.add_outer_axis(5, {12, 100});
  EXPECT_EQ(indexer.inner_extent(), 12);
  EXPECT_EQ(indexer.count(), 60);
  EXPECT_EQ(indexer(59), (std::array<Index, 2>{59, 400 - 22}));
}

}  // namespace
}  // namespace batten::testing
