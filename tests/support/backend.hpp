// One suite for every back end.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <ostream>
#include <string>
#include <vector>

#include <batten/batten.hpp>

namespace batten::testing {

enum class Backend : std::uint8_t { cpu, cuda };

inline std::ostream& operator<<(std::ostream& stream, Backend backend) {
  return stream << (backend == Backend::cpu ? "cpu" : "cuda");
}

class BackendTest : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cpu) return;
    if (!cuda_available()) GTEST_SKIP() << "there is no CUDA device, or no CUDA in this build";
    executor_ = cuda();
  }

  [[nodiscard]] const Executor& executor() const { return executor_; }

  /// Whether the host launcher runs the kernels, which is slow and takes one at a time.
  [[nodiscard]] bool is_emulated() const { return executor_.name() == "host launcher"; }

 private:
  Executor executor_ = cpu(3);
};

#define BATTEN_ON_EVERY_BACKEND(suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(                                                                 \
      On, suite,                                                                            \
      ::testing::Values(::batten::testing::Backend::cpu, ::batten::testing::Backend::cuda), \
      ::testing::PrintToStringParamName())

inline constexpr std::array kEveryMode = {Mode::constant, Mode::grid_constant, Mode::nearest,
                                          Mode::mirror,   Mode::reflect,       Mode::grid_mirror,
                                          Mode::wrap,     Mode::grid_wrap};

/// How many random cases a sweep runs: `usual`, times BATTEN_TEST_SWEEP if that is set.
inline int sweep_length(int usual) {
  const char* const factor = std::getenv("BATTEN_TEST_SWEEP");
  return factor == nullptr ? usual : static_cast<int>(usual * std::stod(factor));
}

/// The elements of an array in any memory, in row-major order.
template <class T>
std::vector<T> values_of(const Array<T>& array) {
  const Array<T> host = download(array);
  return std::vector<T>(host.begin(), host.end());
}

/// NaN is near NaN, and an infinity near itself.
inline ::testing::AssertionResult near(const std::vector<double>& got,
                                       const std::vector<double>& want, double tolerance = 1e-12) {
  if (got.size() != want.size())
    return ::testing::AssertionFailure() << got.size() << " values, not " << want.size();
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] == want[i] || std::abs(got[i] - want[i]) <= tolerance ||
        (std::isnan(got[i]) && std::isnan(want[i])))
      continue;
    return ::testing::AssertionFailure()
           << "value " << i << " is " << got[i] << ", not " << want[i];
  }
  return ::testing::AssertionSuccess();
}

/// Whether `call` throws an Error whose message holds `text`.
template <class Error = InvalidArgument, class Call>
::testing::AssertionResult throws(Call call, const std::string& text) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    if (std::string(error.what()).find(text) != std::string::npos)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the message is: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

#define BATTEN_EXPECT_REFUSED(expression, text) \
  EXPECT_TRUE(::batten::testing::throws([&] { return expression; }, text))

}  // namespace batten::testing
