// Many calls leave a GPU's free memory where it was, with all that cuFFT and the driver hold.
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdlib>

#include "tests/support/soak.hpp"

namespace batten::testing {
namespace {

Index used_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return static_cast<Index>(total - free);
}

TEST(DeviceSoak, LargeRunLeavesFreeMemoryWhereItWas) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr || !cuda_available())
    GTEST_SKIP() << "it needs BATTEN_TEST_LARGE, and a GPU that no other process is using";
  EXPECT_LE(growth_in_a_long_soak(cuda(), used_device_bytes), 0);
}

}  // namespace
}  // namespace batten::testing
