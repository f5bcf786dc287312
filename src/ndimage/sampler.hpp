// Sampling an array at arbitrary positions: the prefilter, and then gathers.
#pragma once

#include <batten/core/detail/storage.hpp>
#include <batten/ndimage/detail/gather.hpp>

#include "src/core/staging.hpp"
#include "src/ndimage/arguments.hpp"

namespace batten::detail {

/// Which of an output's axes run over the points, and which of the input's the others repeat.
struct OutputLayout {
  Axes point_axes;
  Axes input_axes;  ///< For each output axis; -1 for an axis of the points.

  /// `axes` are the input's interpolated axes, spelt out.
  OutputLayout(int input_rank, const Axes& axes, int point_rank);

  [[nodiscard]] Shape shape(const Shape& input, const Shape& points) const;
  [[nodiscard]] Shape points_of(const Shape& output) const;
};

/// The layout of an output whose points may have any shape. Throws InvalidArgument unless it can
/// receive samples of `input`.
[[nodiscard]] OutputLayout check_sampled_output(const Executor& executor, const AnyView& input,
                                                const Settings& settings, const AnyView& output);

/// A point's coordinates lie `step` bytes apart, and `strides` are the points' own.
[[nodiscard]] Positions table_positions(const Source& table, Index step, const Strides& strides);

/// An array in the form that gathers read: from order 2 up its coefficients, and else itself.
class Sampler {
 public:
  /// It may borrow `input`, but then not memory that `output` overlaps.
  Sampler(Executor executor, const AnyView& input, const Settings& settings, const AnyView& output);

  /// It owns all that it reads.
  Sampler(Executor executor, const AnyView& input, const Settings& settings);

  /// `output` is in the executor's memory and is not empty. It allocates nothing.
  void sample(const Positions& positions, const OutputLayout& layout, const AnyView& output) const;

 private:
  void prepare(bool must_own);
  void make_coefficients(const AnyView& input);

  Executor executor_;
  Settings settings_;
  Shape shape_;
  Storage storage_;
  AnyView samples_;
};

/// Samples a caller's input into a caller's output, once. Both have been checked.
void gather(const Executor& executor, const AnyView& input, const Positions& positions,
            const OutputLayout& layout, const AnyView& output, const Settings& settings);

}  // namespace batten::detail
