// Order 0 keeps every bit of a 64-bit integer, on each path that a call can take.
#include <cstdint>
#include <numeric>
#include <vector>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

class WideLabels : public BackendTest {
 protected:
  /// move(array, cval) must move labels as it moves their small numbers, of which -1 is outside.
  template <class T, class Move>
  void expect_moved_whole(const Shape& shape, Move move) {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    const auto label_of = [](int number) { return static_cast<T>((number + 1) * kOdd); };
    std::vector<int> numbers(element_count(shape));
    std::iota(numbers.begin(), numbers.end(), 0);
    std::vector<T> labels(numbers.size());
    std::ranges::transform(numbers, labels.begin(), label_of);
    const std::vector<int> moved = values_of(move(upload(executor(), view(numbers, shape)), -1));
    // The two words of cval are equal in the first case only.
    for (const double cval : {0.0, 0x1p40 + 5}) {
      std::vector<T> want(moved.size());
      std::ranges::transform(moved, want.begin(),
                             [&](int n) { return n < 0 ? static_cast<T>(cval) : label_of(n); });
      EXPECT_TRUE(values_of(move(upload(executor(), view(labels, shape)), cval)) == want)
          << "cval " << cval;
    }
  }

  template <class Move>
  void expect_moved_whole(const Shape& shape, Move move) {
    expect_moved_whole<std::int64_t>(shape, move);
    expect_moved_whole<std::uint64_t>(shape, move);
  }
};

TEST_P(WideLabels, SurviveZoomsAndShifts) {
  for (const Mode mode : {Mode::constant, Mode::grid_constant, Mode::reflect}) {
    for (const Shape& shape :
         {Shape{9}, Shape{40, 70}, Shape{9, 8, 20}, Shape::filled(kMaxRank, 2)}) {
      expect_moved_whole(shape, [&](const auto& array, double cval) {
        return zoom(executor(), array, 1.4, {.order = 0, .mode = mode, .cval = cval});
      });
      expect_moved_whole(shape, [&](const auto& array, double cval) {
        return shift(executor(), array, 0.7, {.order = 0, .mode = mode, .cval = cval, .axes = {0}});
      });
    }
  }
}

TEST_P(WideLabels, SurviveGathers) {
  const Shape shape{20, 30, 3};
  Random random(0);
  std::vector<double> positions(400);
  for (double& x : positions) x = random.real(-3, 32);
  const auto table = view(positions, {2, 200});
  expect_moved_whole(shape, [&](const auto& array, double cval) {
    return map_coordinates(executor(), array, table, {.order = 0, .cval = cval, .axes = {0, 1}});
  });
  expect_moved_whole(shape, [&](const auto& array, double cval) {
    return Spline(executor(), array, {.order = 0, .cval = cval, .axes = {0, 1}}).sample(table);
  });
  expect_moved_whole(shape, [&](const auto& array, double cval) {
    return rotate(executor(), array, 25, {.order = 0, .cval = cval});
  });
}

TEST_P(WideLabels, SurviveBlocks) {
  expect_moved_whole({60, 50}, [&](const auto& array, double cval) {
    return shift(executor().with_streaming({20'000}), download(array), 3.2,
                 {.order = 0, .cval = cval});
  });
}

BATTEN_ON_EVERY_BACKEND(WideLabels);

}  // namespace
}  // namespace batten::testing
