// Fails each allocation of each operation in turn.
#include <memory>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/every_call.hpp"

namespace batten::testing {
namespace {

class FailedAllocation : public BackendTest {
 protected:
  /// The inputs and outputs are in `home`'s memory.
  void fail_every_operation(const Executor& home) {
    const Inputs inputs(home, 1);
    for (const Operation& operation : every_operation()) {
      SCOPED_TRACE(operation.name);
      const auto memory = std::make_shared<CountingMemory>(executor().memory());
      fail_each_request(operation, inputs, home, memory);
      EXPECT_EQ(memory->held, 0);
    }
    EXPECT_GT(failures_, std::ssize(every_operation()));
  }

 private:
  /// A GPU's triangulation may ask for more or less on each run, so this goes on until a call ends
  /// before its failing request.
  void fail_each_request(const Operation& operation, const Inputs& inputs, const Executor& home,
                         const std::shared_ptr<CountingMemory>& memory) {
    const auto want = result_of(operation.prepare(executor(), inputs), executor(), home);
    const Call call = operation.prepare(executor().with_memory(memory), inputs);
    for (int request = 0;; ++request, ++failures_) {
      SCOPED_TRACE(::testing::Message() << "request " << request);
      Outputs outputs(executor(), home);
      memory->failing_request = memory->requests + request;
      if (!throws<OutOfMemory>([&] { call(outputs); }, "the test refused")) {
        EXPECT_LE(memory->requests, memory->failing_request) << "the failure was not passed on";
        EXPECT_TRUE(outputs.bytes() == want);
        return;
      }
      ASSERT_TRUE(operation.kind == Operation::Kind::streamed || outputs.are_untouched());
      ASSERT_TRUE(result_of(call, executor(), home) == want);
    }
  }

  int failures_ = 0;
};

TEST_P(FailedAllocation, ThrowsLeaksNothingAndSparesTheNextCall) {
  fail_every_operation(executor());
  if (executor().is_cuda()) fail_every_operation(cpu(1));
}

BATTEN_ON_EVERY_BACKEND(FailedAllocation);

}  // namespace
}  // namespace batten::testing
