// On a CPU, progress is reported and a call can be cancelled while one block is under way.
#include <algorithm>
#include <functional>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

/// One block of 3 million points with 7,776 taps each, which would take minutes.
void run_a_long_block(const Executor& executor) {
  const std::vector<float> ones(Index{8} * 8 * 8 * 8 * 8, 1);
  std::vector<double> matrix(25, 0.01);
  affine_transform(executor, view(ones, Shape::filled(5, 8)), {view(matrix, {5, 5})},
                   Array<float>(cpu(), Shape::filled(5, 20)), {.order = 5, .mode = Mode::mirror});
}

TEST(Progress, MovesWithinABlockAndCanCancelIt) {
  for (const int threads : {1, 3}) {
    std::vector<Index> reports;
    const auto listen = [&](Index done, Index total) {
      EXPECT_LT(done, total);
      reports.push_back(done);
      return reports.size() < 4 || done < 1000;
    };
    EXPECT_THROW(run_a_long_block(cpu(threads).with_streaming({.progress = listen})), Cancelled);
    EXPECT_EQ(std::ranges::adjacent_find(reports, std::greater_equal()), reports.end());
  }
}

TEST(Progress, MayItselfCallBatten) {
  const std::vector<double> line{0, 2};
  const auto listen = [&](Index done, Index /*total*/) {
    EXPECT_TRUE(near(values_of(zoom(cpu(2), line, 1.5, {.order = 1})), {0, 1, 2}));
    return done == 0;
  };
  EXPECT_THROW(run_a_long_block(cpu(2).with_streaming({.progress = listen})), Cancelled);
}

}  // namespace
}  // namespace batten::testing
