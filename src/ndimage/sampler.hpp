// Sampling an array at arbitrary positions: the prefilter, and then gathers.
#pragma once

#include <cstddef>
#include <string_view>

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

  /// The output axis that repeats an input axis which is not interpolated.
  [[nodiscard]] int repeating(int input_axis) const;
};

/// The layout of an output of that rank. Throws InvalidArgument if it has no axis of points.
[[nodiscard]] OutputLayout layout_of(int input_rank, const Axes& axes, int output_rank);

/// The shape that an output must have to hold samples of `input` at points of its own shape.
[[nodiscard]] Shape shape_for_points_of(const Shape& output, const Shape& input, const Axes& axes);

/// The shape of the points in a table, whose first axes hold the items, if batched, and then one
/// component for each interpolated axis. Throws InvalidArgument.
[[nodiscard]] Shape points_of_table(std::string_view name, const Shape& table, const Shape& input,
                                    int rank, bool batched);

/// Checks a table of coordinates or displacements. Returns the layout of the samples at its points.
[[nodiscard]] OutputLayout check_table(const Executor& executor, std::string_view name,
                                       const AnyView& table, const Shape& input,
                                       const Settings& settings);

/// Points the positions at a table that check_table has passed.
void set_table(Positions& positions, const AnyView& table, bool batched);

/// The positions that a table of coordinates holds.
[[nodiscard]] Positions table_positions(const AnyView& table, bool batched);

/// `shape` with `pad` more samples at each end of those axes.
[[nodiscard]] Shape padded_shape(Shape shape, const Axes& axes, int pad);

/// What a stencil needs to know of `samples`, which an input of that shape has become.
/// `may_skip_filled` is as for a GatherAxis.
[[nodiscard]] SampleSpace space_of(const Shape& input, const AnyView& samples,
                                   const Settings& settings, bool may_skip_filled);

/// A job with only its precision, its positions and the axes of its points.
[[nodiscard]] Gather plan_points(const Positions& positions, const OutputLayout& layout,
                                 const AnyView& output, const Settings& settings);

/// The axes of an output that hold neither points nor items, from the fastest.
[[nodiscard]] Axes channel_axes(const OutputLayout& layout, const AnyView& output,
                                const Settings& settings);

/// Runs f(table, output) with both arrays in the executor's memory and apart.
template <class F>
void with_table(const Executor& executor, const AnyView& table, const AnyView& output, F f) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput staged(executor, table);
  staged.separate_from(executor, target.view());
  f(staged.view(), target.view());
  target.finish(executor);
}

/// An array in the form that gathers read: from order 2 up its coefficients, and else itself.
class Sampler {
 public:
  /// It may borrow `input`, but then not memory that `output` overlaps.
  Sampler(const Executor& executor, const AnyView& input, Settings settings, const AnyView& output);

  /// It owns all that it reads.
  Sampler(const Executor& executor, const AnyView& input, Settings settings);

  /// `output` is in the executor's memory and is not empty. It allocates nothing.
  void sample(const Executor& executor, const Positions& positions, const OutputLayout& layout,
              const AnyView& output) const;

  /// The same for the derivatives along each interpolated axis, which make a first axis of
  /// `gradient`. The order is 1 or more, and the input is not empty. `values` is null, or the start
  /// of an array for the values that is laid out like one of those derivatives.
  void differentiate(const Executor& executor, const Positions& positions,
                     const OutputLayout& layout, const AnyView& gradient, std::byte* values) const;

  /// The job of sample(), without its cvals. Its channels number every part of every cval.
  [[nodiscard]] Gather describe(const Positions& positions, const OutputLayout& layout,
                                const AnyView& output) const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const AnyView& samples() const { return samples_; }

  /// What a stencil needs to know of samples(). `may_skip_filled` is as for a GatherAxis.
  [[nodiscard]] SampleSpace space(bool may_skip_filled) const;

 private:
  /// A job with all but its channels, cvals and outputs' addresses.
  [[nodiscard]] Gather plan(const Positions& positions, const OutputLayout& layout,
                            const AnyView& output) const;

  /// The channels that have the first `cvals` of the cvals.
  [[nodiscard]] Indexer<3> channels(const OutputLayout& layout, const AnyView& output,
                                    Index cvals) const;

  /// Completes and runs a planned job, once for each group of channels whose cvals it can hold.
  void run_channels(const Executor& executor, Gather job, const OutputLayout& layout,
                    const AnyView& output) const;

  void prepare(const Executor& executor, bool must_own);
  void keep_holes_local(const Executor& executor, const AnyView& input);

  /// `filter` is the settings, or those with another mode that pads as far.
  void make_coefficients(const Executor& executor, const AnyView& input, const Settings& filter);

  Settings settings_;
  Shape shape_;
  Storage storage_;
  AnyView samples_;
};

/// Samples a caller's input into a caller's output, once. Both have been checked.
void gather(const Executor& executor, const AnyView& input, const Positions& positions,
            const OutputLayout& layout, const AnyView& output, const Settings& settings);

}  // namespace batten::detail::ndimage
