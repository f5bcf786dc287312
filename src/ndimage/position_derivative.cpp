#include "src/ndimage/position_derivative.hpp"

#include <algorithm>
#include <complex>
#include <optional>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/map_steps.hpp>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"

namespace batten::detail::ndimage {
namespace {

constexpr Index kSumGrain = 256;

bool is_tangent(const Task& task) { return task.kind == Task::Kind::position_tangent; }

/// Whether every derivative is 0.
bool is_flat(const Operands& operands, const Settings& settings) {
  return settings.order == 0 || operands.input.size() == 0 || operands.output.size() == 0;
}

void write_zeros(const Executor& executor, const AnyView& array) {
  const StagedOutput target(executor, array);
  fill_elements(executor, 0, target.view());
  target.finish(executor);
}

/// Writes the zeros of a task that is_flat.
void write_flat(const Executor& executor, const Operands& operands) {
  if (is_tangent(operands.task)) return write_zeros(executor, operands.output);
  for (const std::optional<AnyView>& gradient : {operands.task.parameter, operands.task.offsets}) {
    if (gradient) write_zeros(executor, *gradient);
  }
}

Settings with_compiled_precision(const Executor& executor, Settings settings) {
  if (!executor.is_cuda() || settings.order > kMostFloatDerivativeOrder) settings.float32 = false;
  return settings;
}

/// Each part of each cval, in the order of Sampler::describe.
std::vector<double> parts_of_cvals(const Settings& settings, int parts) {
  std::vector<double> cvals;
  for (const std::complex<double> cval : settings.cvals()) {
    for (int part = 0; part < parts; ++part) cvals.push_back(part_of(cval, part));
  }
  return cvals;
}

/// Points a job at a dense table of the shape (items, count, points).
void set_components(PositionDerivative& job, const Gather& gather, const Target& table, int count) {
  job.components = table;
  Index stride = size_of(table.type);
  for (int a = kMaxRank - 1; a >= 0; --a) {
    job.point_strides.at(a) = stride;
    stride *= gather.to.at(a).extent;
  }
  job.component_stride = stride;
  job.item_stride = count * stride;
}

void run(const Executor& executor, const Gather& gather, const PositionDerivative& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, gather, job);
  }
  host::run(executor, gather, job);
}

/// Runs a task that is not flat, with a dense table of `count` components in the executor's memory.
void differentiate_points(const Executor& executor, const Operands& operands,
                          const Positions& positions, const OutputLayout& layout,
                          const Settings& settings, const Target& table, int count) {
  const auto run_on = [&](const AnyView& values) {
    const Sampler sampler(
        executor, operands.input, with_compiled_precision(executor, settings),
        is_tangent(operands.task) ? values : AnyView{.shape = {0}, .strides = {0}});
    Gather gather = sampler.describe(positions, layout, values);
    PositionDerivative job{};
    job.is_tangent = is_tangent(operands.task);
    job.follows_torch = operands.task.follows_torch;
    set_components(job, gather, table, count);
    const std::vector<double> cvals = parts_of_cvals(settings, part_count(values));
    Buffer<double> more_cvals;
    if (cvals.size() > kMaxCvals) {
      more_cvals = Buffer<double>::uploaded(executor, cvals);
    } else {
      std::ranges::copy(cvals, gather.cvals.begin());
    }
    job.more_cvals = more_cvals.data();
    run(executor, gather, job);
  };
  if (!is_tangent(operands.task)) return run_on(StagedInput(executor, operands.output).view());
  const StagedOutput target(executor, operands.output);
  run_on(target.view());
  target.finish(executor);
}

/// Derivatives for the entries of each item's map, as float64 matrices with a row for each
/// component, a column for each axis of the points, and a last column for the offsets.
class MapEntries {
 public:
  MapEntries(const Executor& executor, const Operands& operands, const Positions& positions,
             const OutputLayout& layout, const Settings& settings)
      : executor_(executor),
        task_(operands.task),
        extents_(layout.points_of(operands.output.shape)),
        points_(extents_),
        is_batched_(settings.batched),
        is_diagonal_(positions.kind == PositionKind::axis_maps),
        is_homogeneous_(positions.stored.is_homogeneous),
        sign_(positions.stored.negates_offsets ? -1 : 1),
        shape_{settings.batched ? operands.input.shape[0] : 1,
               settings.axes.size() + (positions.kind == PositionKind::projective ? 1 : 0),
               points_.rank() + 1},
        table_(executor, {shape_[0], shape_[1], points_.count().value()},
               with_compiled_precision(executor, settings).working_type()) {}

  /// Of the points' components.
  [[nodiscard]] Target table() const { return target_of(table_.view()); }
  [[nodiscard]] int rows() const { return static_cast<int>(shape_[1]); }

  /// Fills the table from the task's arrays.
  void read_changes() const {
    const Storage entries(executor_, shape_, ElementType::float64);
    fill_elements(executor_, 0, entries.view());
    if (task_.parameter) copy(executor_, used_rows(*task_.parameter), matrix_in(entries.view()));
    if (task_.offsets && !is_homogeneous_)
      copy(executor_, *task_.offsets, offsets_in(entries.view()));
    for_each(executor_, table_.view().size(),
             ApplyRows{reinterpret_cast<const double*>(entries.data()), points_, sign_, table()});
  }

  /// Sums the table into the task's arrays. An entry that no position depends on gets 0.
  void write_gradients() const {
    const Buffer<double> sums = sum_table();
    const AnyView entries = as_input(View(sums.data(), shape_, executor_.space()));
    std::optional<StagedOutput> matrix;
    std::optional<StagedOutput> offsets;
    if (task_.parameter) matrix.emplace(executor_, *task_.parameter);
    if (task_.offsets) offsets.emplace(executor_, *task_.offsets);
    if (matrix) {
      const AnyView used = used_rows(matrix->view());
      if (used.shape != matrix->view().shape) fill_elements(executor_, 0, matrix->view());
      copy_elements(executor_, matrix_in(entries), used);
      matrix->finish(executor_);
    }
    if (!offsets) return;
    is_homogeneous_ ? fill_elements(executor_, 0, offsets->view())
                    : copy_elements(executor_, offsets_in(entries), offsets->view());
    offsets->finish(executor_);
  }

 private:
  /// Each level of partial sums is made in a fixed order.
  [[nodiscard]] Buffer<double> sum_table() const {
    const Index lines = element_count(shape_);
    const AnyView numbers{.shape = extents_, .strides = row_major_strides(extents_)};
    const SumMoments::Points runs(extents_, fastest_first(numbers), {numbers.strides},
                                  [](int) { return true; });
    Buffer<double> sums(executor_, lines * runs.count());
    for_each(executor_, lines / shape_[2] * runs.count(),
             SumMoments{source_of(table_.view()), points_, runs, Divisor(runs.count()), sign_,
                        sums.data()},
             kSumGrain);
    for (Index length = runs.count(); length > 1;) {
      const Index count = ceil_div(length, SumInterleaved::kMostTerms);
      Buffer<double> fewer(executor_, lines * count);
      for_each(executor_, lines * count,
               SumInterleaved{sums.data(), length, Divisor(count), fewer.data()}, kSumGrain);
      sums = std::move(fewer);
      length = count;
    }
    return sums;
  }

  [[nodiscard]] int row_axis() const { return is_batched_ ? 1 : 0; }

  /// Without the constant bottom row of a homogeneous affine matrix.
  [[nodiscard]] AnyView used_rows(const AnyView& matrix) const {
    return slice_of(matrix, row_axis(), 0, shape_[1]);
  }

  /// The part of the entries that has the shape of the used rows of the task's matrix.
  [[nodiscard]] AnyView matrix_in(const AnyView& entries) const {
    if (!is_diagonal_)
      return for_caller(slice_of(entries, 2, 0, is_homogeneous_ ? shape_[2] : shape_[2] - 1));
    AnyView diagonal = column_of(entries, 0);
    diagonal.strides[1] += entries.strides[2];
    return for_caller(diagonal);
  }

  [[nodiscard]] AnyView offsets_in(const AnyView& entries) const {
    return for_caller(column_of(entries, shape_[2] - 1));
  }

  [[nodiscard]] static AnyView column_of(const AnyView& entries, Index column) {
    AnyView line = slice_of(entries, 2, column, 1);
    line.shape = {line.shape[0], line.shape[1]};
    line.strides = {line.strides[0], line.strides[1]};
    return line;
  }

  [[nodiscard]] AnyView for_caller(const AnyView& items) const {
    return is_batched_ ? items : without_first_axis(items);
  }

  const Executor& executor_;
  const Task& task_;
  Shape extents_;
  PointNumbers points_;
  bool is_batched_;
  bool is_diagonal_;
  bool is_homogeneous_;
  double sign_;
  Shape shape_;
  Storage table_;
};

}  // namespace

void check_derivative(const Executor& executor, const Task& task, std::string_view name,
                      const AnyView& array, const Shape& shape) {
  const std::string_view kind = is_tangent(task) ? "the tangent of " : "the gradient of ";
  require(array.shape == shape, kind, name, " has shape ", array.shape, ", but must have shape ",
          shape);
  require(!is_complex(array.type), kind, name, " is ", name_of(array.type), ", but must be real");
  is_tangent(task) ? check_input(executor, name, array)
                   : check_output(executor, array, shape, array.type);
}

void differentiate_table(const Executor& executor, const Operands& operands, Positions positions,
                         const AnyView& table, const OutputLayout& layout,
                         const Settings& settings) {
  const char* const name = positions.kind == PositionKind::table ? "coordinates" : "displacement";
  const AnyView derivative = operands.task.parameter.value_or(AnyView{});
  check_derivative(executor, operands.task, name, derivative, table.shape);
  if (is_flat(operands, settings)) return write_flat(executor, operands);
  const StagedInput staged(executor, table);
  set_table(positions, staged.view(), settings.batched);
  const auto run_with = [&](std::byte* dense) {
    differentiate_points(executor, operands, positions, layout, settings, {dense, derivative.type},
                         settings.axes.size());
  };
  if (is_tangent(operands.task))
    return run_with(DenseInput(executor, derivative, derivative.type).view().data);
  const DenseOutput target(executor, derivative, derivative.type,
                           {operands.input, operands.output, table});
  run_with(target.data<std::byte>());
  target.finish(executor);
}

void differentiate_map(const Executor& executor, const Operands& operands,
                       const Positions& positions, const OutputLayout& layout,
                       const Settings& settings) {
  if (is_flat(operands, settings)) return write_flat(executor, operands);
  const MapEntries entries(executor, operands, positions, layout, settings);
  if (is_tangent(operands.task)) entries.read_changes();
  differentiate_points(executor, operands, positions, layout, settings, entries.table(),
                       entries.rows());
  if (!is_tangent(operands.task)) entries.write_gradients();
}

}  // namespace batten::detail::ndimage
