#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

#include <batten/core/shape.hpp>

namespace batten::testing {

/// Gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From low to high, both included.
  template <class Int>
  Int integer(Int low, Int high) {
    return low + static_cast<Int>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }

  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }

  bool chance(double probability) { return real(0, 1) < probability; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[integer<std::size_t>(0, choices.size() - 1)];
  }

  Axes permutation(int size) {
    Axes axes;
    for (int i = 0; i < size; ++i) {
      axes.push_back(i);
      std::swap(axes[i], axes[integer(0, i)]);
    }
    return axes;
  }

 private:
  std::mt19937_64 engine_;
};

/// Seeded values from 0 to 255.
template <class T = double>
std::vector<T> noise(const Shape& shape, std::uint64_t seed = 0) {
  Random random(seed);
  std::vector<T> values(static_cast<std::size_t>(element_count(shape)));
  for (T& value : values) value = static_cast<T>(random.real(0, 255));
  return values;
}

}  // namespace batten::testing
