// Sampling an array at arbitrary positions: the prefilter, and then gathers.
#pragma once

#include <batten/core/detail/storage.hpp>
#include <batten/ndimage/detail/gather.hpp>

#include "src/core/staging.hpp"
#include "src/ndimage/arguments.hpp"

namespace batten::detail::ndimage {

/// Which of an output's axes run over the points, and which of the input's the others repeat.
struct OutputLayout {
  Axes point_axes;
  Axes input_axes;  ///< For each output axis; -1 for an axis of the points.

  /// `axes` are the input's interpolated axes, spelt out.
  OutputLayout(int input_rank, const Axes& axes, int point_rank);

  [[nodiscard]] Shape shape(const Shape& input, const Shape& points) const;
  [[nodiscard]] Shape points_of(const Shape& output) const;
};

/// The layout of an output of that rank. Throws InvalidArgument if it has no axis of points.
[[nodiscard]] OutputLayout layout_of(int input_rank, const Axes& axes, int output_rank);

/// The shape that an output must have to hold samples of `input` at points of its own shape.
[[nodiscard]] Shape shape_for_points_of(const Shape& output, const Shape& input, const Axes& axes);

/// Checks a table of coordinates, and returns the layout of the samples at them.
[[nodiscard]] OutputLayout check_table(const Executor& executor, const Shape& input,
                                       const Axes& axes, const AnyView& coordinates);

/// A point's coordinates lie `step` bytes apart, and `strides` are the points' own.
[[nodiscard]] Positions table_positions(const Source& table, Index step, const Strides& strides);
[[nodiscard]] Positions table_positions(const AnyView& coordinates);

/// Runs f(coordinates, output) with both arrays in the executor's memory and apart.
template <class F>
void with_table(const Executor& executor, const AnyView& coordinates, const AnyView& output, F f) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput table(executor, coordinates);
  table.separate_from(executor, target.view());
  f(table.view(), target.view());
  target.finish(executor);
}

/// An array in the form that gathers read: from order 2 up its coefficients, and else itself.
class Sampler {
 public:
  /// It may borrow `input`, but then not memory that `output` overlaps.
  Sampler(const Executor& executor, const AnyView& input, const Settings& settings,
          const AnyView& output);

  /// It owns all that it reads.
  Sampler(const Executor& executor, const AnyView& input, const Settings& settings);

  /// `output` is in the executor's memory and is not empty. It allocates nothing.
  void sample(const Executor& executor, const Positions& positions, const OutputLayout& layout,
              const AnyView& output) const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const AnyView& samples() const { return samples_; }

  /// The r-th interpolated axis of samples().
  [[nodiscard]] InputAxis axis(int r) const;

 private:
  void prepare(const Executor& executor, bool must_own);
  void make_coefficients(const Executor& executor, const AnyView& input);

  Settings settings_;
  Shape shape_;
  Storage storage_;
  AnyView samples_;
};

/// Samples a caller's input into a caller's output, once. Both have been checked.
void gather(const Executor& executor, const AnyView& input, const Positions& positions,
            const OutputLayout& layout, const AnyView& output, const Settings& settings);

}  // namespace batten::detail::ndimage
