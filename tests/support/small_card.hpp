// For tests of the CUDA back end that need arrays which are large for the card.
#pragma once

#include "kernels/core/runtime.hpp"
#include "tests/support/backend.hpp"

namespace batten::testing {

/// Gives the device one multiprocessor and a tiny cache, as the host launcher has, so that small
/// arrays take the paths of large ones.
class SmallCardTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!cuda_available()) GTEST_SKIP() << "there is no CUDA device";
    own_ = detail::gpu::device_limits(cuda().device());
    detail::gpu::pretend_limits(cuda().device(), {1, own_.shared_bytes, 3072, own_.memory_bytes});
  }

  void TearDown() override {
    if (cuda_available()) detail::gpu::pretend_limits(cuda().device(), own_);
  }

 private:
  detail::gpu::DeviceLimits own_{};
};

}  // namespace batten::testing
