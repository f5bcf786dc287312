// What the tests of long runs share.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "tests/support/every_call.hpp"

namespace batten::testing {

/// A round makes every call once.
inline int rounds_of_a_long_soak() {
  return static_cast<int>(10'000 / every_operation().size()) + 1;
}

/// How many bytes used() gains over a long soak, once pools and caches have filled. It compares the
/// medians of the first and the last third, which a passing spike does not move.
inline Index growth_in_a_long_soak(const Executor& executor, const std::function<Index()>& used) {
  constexpr int kWarmingRounds = 10;
  const Inputs inputs(executor, 2);
  std::vector<Index> readings;
  for (int round = -kWarmingRounds; round < rounds_of_a_long_soak(); ++round) {
    static_cast<void>(every_result(executor, inputs));
    executor.synchronize();
    if (round >= 0) readings.push_back(used());
  }
  const Index third = std::ssize(readings) / 3;
  const auto median_from = [&](auto first) {
    std::nth_element(first, first + third / 2, first + third);
    return first[third / 2];
  };
  return median_from(readings.end() - third) - median_from(readings.begin());
}

}  // namespace batten::testing
