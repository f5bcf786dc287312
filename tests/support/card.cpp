// With BATTEN_TEST_CARD set, the whole suite runs within the limits of that card.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string_view>

#include "kernels/core/runtime.hpp"

namespace batten::testing {
namespace {

namespace gpu = detail::gpu;

struct Card : ::testing::Environment {
  void SetUp() override {
    constexpr int kKib = 1024;
    constexpr Index kGib = Index{1} << 30;
    const std::map<std::string_view, gpu::DeviceLimits> cards = {
        {"least", {1, 48 * kKib, 3 * kKib, kGib}},               // Less than any has.
        {"sm_60", {56, 48 * kKib, 4096 * kKib, 16 * kGib}},      // P100
        {"sm_75", {40, 64 * kKib, 4096 * kKib, 15 * kGib}},      // T4
        {"sm_90", {132, 227 * kKib, 51200 * kKib, 80 * kGib}}};  // H100
    const char* const name = std::getenv("BATTEN_TEST_CARD");
    if (name == nullptr || !cuda_available()) return;
    ASSERT_TRUE(cards.contains(name)) << "BATTEN_TEST_CARD is " << name << ", an unknown card";
    gpu::pretend_limits(gpu::current_device(), cards.at(name));
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const auto* const registered = ::testing::AddGlobalTestEnvironment(new Card);

}  // namespace
}  // namespace batten::testing
