#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/warp.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/ndimage/arguments.hpp"
#include "src/ndimage/task.hpp"

namespace batten {
namespace detail::ndimage {
namespace {

/// The axes of the plane's rows and columns.
Axes plane_axes(const Axes& axes, int rank) {
  require(rank >= 2, "input has rank ", rank, ", but rotate needs rank 2 or more");
  require(axes.size() == 2, "axes is ", axes, ", but rotate needs exactly two");
  const Axes plane = checked_axes(axes, rank);
  return {std::min(plane[0], plane[1]), std::max(plane[0], plane[1])};
}

double centre_of(Index extent) { return static_cast<double>(extent - 1) / 2; }

}  // namespace

// Whole quarter turns are taken out in degrees, where that is exact. Half of one counts as a whole,
// as in SciPy: the sine and cosine of 45 degrees differ in their last bit, and that decides ties.
Turn::Turn(double degrees) {
  const DefaultFloatMode mode;
  require(std::isfinite(degrees), "angle ", degrees, " is not finite");
  const double within_circle = std::fmod(degrees, 360);
  const auto quarters = static_cast<int>(std::lround(within_circle / 90));
  const double radians = (within_circle - 90 * quarters) * (std::numbers::pi / 180);
  cos = std::cos(radians);
  sin = std::sin(radians);
  for (int i = 0; i < (quarters + 4) % 4; ++i) sin = std::exchange(cos, -sin);
}

Shape turned_shape(const Shape& input, const Turn& turn, const RotateOptions& options) {
  const DefaultFloatMode mode;
  const Axes plane = plane_axes(options.axes, input.size());
  static_cast<void>(element_count(input));
  if (!options.reshape) return input;
  const auto height = static_cast<double>(input[plane[0]]);
  const auto width = static_cast<double>(input[plane[1]]);
  const double c = std::fabs(turn.cos);
  const double s = std::fabs(turn.sin);
  Shape shape = input;
  shape[plane[0]] = static_cast<Index>(std::floor(height * c + width * s + 0.5));
  shape[plane[1]] = static_cast<Index>(std::floor(height * s + width * c + 0.5));
  return shape;
}

void rotate(const Executor& executor, const AnyView& input, const Turn& turn, const AnyView& output,
            const RotateOptions& options, const Task& task) {
  const EntryScope scope("rotate", suffix_of(task));
  SampleOptions in_plane = sample_options(options);
  in_plane.axes = plane_axes(options.axes, input.rank());
  const Operands operands{input, output, task};
  const Settings settings = operands.fitted(executor, settings_for(input.shape, in_plane));
  operands.check(executor, turned_shape(input.shape, turn, options));

  const std::array<std::array<double, 2>, 2> matrix{{{turn.cos, turn.sin}, {-turn.sin, turn.cos}}};
  const double u = centre_of(output.shape[settings.axes[0]]);
  const double v = centre_of(output.shape[settings.axes[1]]);
  Positions positions{};
  positions.kind = PositionKind::matrix;
  for (int r = 0; r < 2; ++r) {
    const auto& row = matrix.at(r);
    std::ranges::copy_backward(row, positions.map.rows.at(r).factors.end());
    // SciPy takes this product from the BLAS, which usually fuses it so.
    positions.map.rows.at(r).offset =
        centre_of(input.shape[settings.axes[r]]) - std::fma(row[0], u, row[1] * v);
  }
  run_task(executor, operands, positions, OutputLayout(input.rank(), settings.axes, 2), settings);
}

}  // namespace detail::ndimage

Shape rotate_shape(const Shape& input, double degrees, const RotateOptions& options) {
  return detail::ndimage::turned_shape(input, detail::ndimage::Turn(degrees), options);
}

}  // namespace batten
