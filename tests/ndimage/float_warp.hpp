// A smooth warp in float32, of the kind that training takes.
#pragma once

#include <cmath>

#include <batten/batten.hpp>

namespace batten::testing {

/// The input and the output have one shape, with an axis of channels in front. Some points leave
/// the input, and a few jump far from their neighbours.
struct FloatWarp {
  Shape shape;
  Array<float> coordinates;
  Array<float> displacement;

  FloatWarp(const Executor& executor, const Shape& points, Index channels)
      : shape(after(channels, points)),
        coordinates(field(executor, points, 1)),
        displacement(field(executor, points, 0)) {}

  [[nodiscard]] SampleOptions options(bool float32) const {
    SampleOptions options{.order = 1, .mode = Mode::grid_constant, .allow_float32 = float32};
    for (int axis = 1; axis < shape.size(); ++axis) options.axes.push_back(axis);
    return options;
  }

 private:
  static Shape after(Index first, const Shape& rest) {
    Shape joined{first};
    for (const Index extent : rest) joined.push_back(extent);
    return joined;
  }

  /// Waves, plus `share` times each point's own indices.
  static Array<float> field(const Executor& executor, const Shape& points, double share) {
    const int rank = points.size();
    const auto component = [&](const Shape& at) {
      const auto axis = static_cast<int>(at[0]);
      const bool jumps = at[1] == 3 && at[2] == 5;
      return share * static_cast<double>(at[1 + axis]) + (jumps ? 11.5 : 0.1) +
             3 * std::sin(static_cast<double>(at[1 + (axis + 1) % rank]) / 10);
    };
    return zoom<float>(executor, reference::detail::tabulate(after(rank, points), component).view(),
                       1);
  }
};

}  // namespace batten::testing
