#include "src/core/caches.hpp"

#include <memory>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using Cache = detail::PlanCache<int, int, 3>;

std::shared_ptr<int> plan(Cache& cache, int key, Index cost = 1, int device = -1) {
  return cache.get(device, key, cost, [&] { return std::make_shared<int>(key); });
}

TEST(PlanCache, SharesAPlanForEachKeyAndDevice) {
  Cache cache;
  EXPECT_EQ(plan(cache, 1), plan(cache, 1));
  EXPECT_NE(plan(cache, 1), plan(cache, 2));
  EXPECT_NE(plan(cache, 1), plan(cache, 1, 1, 0));
}

TEST(PlanCache, MakesRoomFromTheIdlePlansThatWereUsedLongestAgo) {
  Cache cache;
  const std::shared_ptr<int> in_use = plan(cache, 0);
  const std::weak_ptr<int> used_again = plan(cache, 1);
  const std::weak_ptr<int> oldest = plan(cache, 2);
  const std::weak_ptr<int> newest = plan(cache, 3);
  static_cast<void>(plan(cache, 1));
  static_cast<void>(plan(cache, 4));
  EXPECT_TRUE(oldest.expired());
  EXPECT_FALSE(used_again.expired() || newest.expired());
  EXPECT_EQ(plan(cache, 0), in_use);
}

TEST(PlanCache, DoesNotKeepAPlanThatIsTooLarge) {
  Cache cache;
  const std::weak_ptr<int> large = plan(cache, 1, 4);
  EXPECT_TRUE(large.expired());
}

TEST(PlanCache, IsTrimmedWithItsExecutor) {
  auto& cache = detail::trimmed_cache<Cache>();
  const std::weak_ptr<int> on_cpu = plan(cache, 1);
  const std::weak_ptr<int> elsewhere = plan(cache, 1, 1, 99);
  cpu().trim();
  EXPECT_TRUE(on_cpu.expired());
  EXPECT_FALSE(elsewhere.expired());
}

}  // namespace
}  // namespace batten::testing
