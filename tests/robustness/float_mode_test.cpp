// The caller's floating-point mode changes no result, and no call changes the mode.
#include <cfenv>
#include <cmath>
#include <limits>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "tests/support/backend.hpp"
#include "tests/support/every_call.hpp"

namespace batten::testing {
namespace {

bool flushes() {
  const volatile double least = std::numeric_limits<double>::min();
  const volatile double half = least / 2;
  return half == 0;
}

/// Flushes subnormal numbers to zero for as long as it lives, as -ffast-math does.
class FlushToZero {
 public:
  FlushToZero() {
    std::fegetenv(&before_);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#elif defined(__aarch64__)
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | (1U << 24U));
#endif
  }
  ~FlushToZero() { std::fesetenv(&before_); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
  std::fenv_t before_{};
};

/// Makes every value of a real or complex array subnormal.
template <class Real, class T>
void shrink(Array<T>& array) {
  auto* const numbers = reinterpret_cast<Real*>(array.data());
  for (std::size_t i = 0; i < array.size() * sizeof(T) / sizeof(Real); ++i)
    numbers[i] *= std::numeric_limits<Real>::min() / 1024;
}

using CallersFloatMode = BackendTest;

TEST_P(CallersFloatMode, ChangesNoResult) {
  Inputs inputs(cpu(1), executor().is_cuda() ? 1 : 4);
  shrink<float>(inputs.volume);
  shrink<float>(inputs.waves);
  shrink<float>(inputs.values);
  shrink<float>(inputs.strengths);
  const std::vector<Outputs::Bytes> want = every_result(executor(), inputs);
  const FlushToZero flushing;
  const std::vector<Outputs::Bytes> got = every_result(executor(), inputs);
  EXPECT_TRUE(flushes());
  for (std::size_t i = 0; i < want.size(); ++i)
    EXPECT_TRUE(got[i] == want[i]) << every_operation()[i].name;
}

TEST_P(CallersFloatMode, LeavesAMeshOfSubnormalPointsExact) {
  const double unit = std::numeric_limits<double>::denorm_min();
  const std::vector<double> points{0, 0, 4 * unit, 0, 0, 4 * unit, 5 * unit, 5 * unit, unit, unit};
  const auto simplices = [&] {
    return values_of(Delaunay(executor(), view(points, {5, 2})).simplices());
  };
  const auto want = simplices();
  const FlushToZero flushing;
  EXPECT_EQ(simplices(), want);
}

BATTEN_ON_EVERY_BACKEND(CallersFloatMode);

}  // namespace
}  // namespace batten::testing
