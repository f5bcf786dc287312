#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <batten/core/detail/bits.hpp>

#include "src/core/cpu_sort.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

void expect_stable_sort(int threads, const std::vector<std::uint64_t>& keys, int bits) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::uint64_t> given_keys = keys;
  std::vector<int> given_values = order;
  std::vector<std::uint64_t> sorted_keys(keys.size());
  std::vector<int> values(keys.size());
  detail::sort_on_threads(threads, {given_keys.data(), given_values.data()},
                          {sorted_keys.data(), values.data()}, std::ssize(keys), bits);

  std::ranges::sort(order, {}, [&](int i) { return std::pair(keys[i] << (64 - bits), i); });
  for (std::size_t i = 0; i < order.size(); ++i) {
    ASSERT_EQ(values[i], order[i]) << "at " << i;
    ASSERT_EQ(sorted_keys[i], keys[order[i]]) << "at " << i;
  }
}

TEST(CpuSort, IsStableAndReadsOnlyTheLowestBits) {
  Random random(1);
  const auto word = [&] { return random.integer<std::uint64_t>(1, ~std::uint64_t{0}); };
  const std::vector<std::function<std::uint64_t()>> kinds = {
      word, [] { return 7; }, [&] { return word() & 0x8000'0100'0001'0003U; },
      [&] { return word() >> random.integer(0, 63); },  // Each digit leaves one large bucket.
      [&] { return detail::sort_key(random.real(-2, 2)); }};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (const int count : {1, 2, 24, 25, 1000, 70'001}) {
      std::vector<std::uint64_t> keys(count);
      std::ranges::generate(keys, kinds[kind]);
      for (const int bits : {1, 11, 17, 64}) {
        SCOPED_TRACE(::testing::Message() << "kind " << kind << ", " << count << " of " << bits);
        expect_stable_sort(bits == 17 ? 1 : 5, keys, bits);
      }
    }
  }
}

}  // namespace
}  // namespace batten::testing
