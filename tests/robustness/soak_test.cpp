// Many calls leave memory where it was.
#include "tests/support/soak.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"

namespace batten::testing {
namespace {

class Soak : public BackendTest {};

Index resident_bytes() {
  Index mapped_pages = 0;
  Index resident_pages = 0;
  EXPECT_TRUE(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages);
  return resident_pages * sysconf(_SC_PAGESIZE);
}

TEST_P(Soak, ObjectsDoNotGrowAndResultsDoNotDrift) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const Inputs inputs(executor(), 1);
  for (const Operation& operation : every_operation()) {
    SCOPED_TRACE(operation.name);
    Call call = operation.prepare(executor().with_memory(memory), inputs);
    const auto first = result_of(call, executor(), executor());
    const std::size_t held = memory->held;
    for (int round = 0; round < std::max(1, sweep_length(3)); ++round) {
      EXPECT_TRUE(result_of(call, executor(), executor()) == first);
      EXPECT_EQ(memory->held, held);
    }
    call = nullptr;
    ASSERT_EQ(memory->held, 0);
  }
}

TEST_P(Soak, LargeRunLeavesResidentMemoryWhereItWas) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr) GTEST_SKIP() << "BATTEN_TEST_LARGE is not set";
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  EXPECT_LE(growth_in_a_long_soak(executor().with_memory(memory), resident_bytes), 1 << 20);
  EXPECT_EQ(memory->held, 0);
}

BATTEN_ON_EVERY_BACKEND(Soak);

}  // namespace
}  // namespace batten::testing
