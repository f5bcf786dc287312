#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include <batten/core/detail/indexer.hpp>
#include <batten/core/half.hpp>
#include <batten/ndimage/detail/boundary.hpp>

#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

/// `largest` is the bits of the greatest finite value.
template <class T>
void expect_rounds_to_nearest_even(int largest) {
  const auto value_of = [](int bits) {
    return static_cast<double>(std::bit_cast<T>(static_cast<std::uint16_t>(bits)));
  };
  const auto bits_of = [](double value) { return int{std::bit_cast<std::uint16_t>(T(value))}; };
  for (int bits = 0; bits < largest; ++bits) {
    const double midpoint = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(bits_of(-value_of(bits)), bits + 0x8000);
    ASSERT_EQ(bits_of(midpoint), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(midpoint, 0)), bits);
    ASSERT_EQ(bits_of(std::nextafter(midpoint, 1e300)), bits + 1);
  }
  const double past_largest = 1.5 * value_of(largest) - 0.5 * value_of(largest - 1);
  EXPECT_EQ(bits_of(std::nextafter(past_largest, 0)), largest);
  EXPECT_EQ(value_of(bits_of(past_largest)), INFINITY);
  EXPECT_EQ(value_of(bits_of(-1e300)), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of(bits_of(NAN))));
}

template <class T>
double value_with(std::uint16_t bits) {
  return static_cast<double>(std::bit_cast<T>(bits));
}

TEST(Half, EveryValueRoundTripsAndEveryMidpointGoesToEven) {
  EXPECT_EQ(value_with<Half>(1), 0x1p-24);
  EXPECT_EQ(value_with<Half>(0x3c00), 1);
  EXPECT_EQ(value_with<Half>(0x7bff), 65504);
  expect_rounds_to_nearest_even<Half>(0x7bff);
}

TEST(BFloat16, EveryValueRoundTripsAndEveryMidpointGoesToEven) {
  EXPECT_EQ(value_with<BFloat16>(1), 0x1p-133);
  EXPECT_EQ(value_with<BFloat16>(0x3f80), 1);
  EXPECT_EQ(value_with<BFloat16>(0x7f7f), 0x1.fep127);
  expect_rounds_to_nearest_even<BFloat16>(0x7f7f);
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

TEST(Period, CountsAsADivisionDoesOnAndBesideEveryMultiple) {
  Random random(0);
  for (int trial = 0; trial < 100000; ++trial) {
    const auto length =
        static_cast<double>(random.integer<Index>(1, Index{1} << random.integer(0, 31)));
    const double multiple =
        length * std::floor(std::ldexp(random.real(0, 1), random.integer(0, 40)) / length);
    for (const double x : {std::nextafter(multiple, -1), multiple, multiple + 0.5, -0.5}) {
      ASSERT_EQ(detail::ndimage::Period(length).count_in(x), std::trunc(x / length))
          << x << " / " << length;
    }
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
