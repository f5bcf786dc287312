// A Gather at order 0 from a table. Its points share no taps, so they are taken in the order of
// memory, and it does so little for each that a thread needs several in flight.
#include <array>
#include <optional>

#include <batten/ndimage/detail/stencil.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::nearest_gather;

/// In place of a byte offset. It is still one after any others have been added.
constexpr double kGivesCval = 0x1p100;

/// The byte offset along axis r of the sample that is nearest to x.
BATTEN_DEVICE double offset_along(const Gather& job, const Interior& interior, int r, double x) {
  if (x >= interior.begin[r] && x < interior.end[r]) [[likely]]
    return interior.origins[r] + knot_of<0>(x) * interior.strides[r];
  const InputAxis& axis = job.from[r];
  const Mode mode = job.how.mode;
  if (axis.gives_cval(x, mode)) return kGivesCval;
  const Index i = extend(first_tap<0>(axis.locate(x, mode)), axis.length, tap_extension(mode));
  return i == kFilled ? kGivesCval : static_cast<double>(axis.offset_of(i));
}

/// Axes is the rank, whose coordinates are then all read at once, or 1 for any rank.
template <int Axes>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
nearest_gather_kernel(const Gather job, const Interior interior, const PointLine line) {
  constexpr int kCount = tuned::points_at_once(Axes);
  const Index first = Index{block_index()} * kCount * tuned::kThreads + thread_index();
  const auto later = [](int i) { return Index{i} * tuned::kThreads; };
  const auto exists = [&](int i) { return first + later(i) < line.count; };
  if (!exists(0)) return;

  const Source table{job.positions.table.data + first * line.table_stride,
                     job.positions.table.type};
  std::array<double, kCount> offsets{};
  BATTEN_NO_UNROLL
  for (int r = 0; r < (Axes > 1 ? Axes : job.rank); r += Axes) {
    const auto x = table.read<double, kCount * Axes>([&](int j) {
      const int i = j % kCount;
      return (exists(i) ? later(i) * line.table_stride : 0) +
             (r + j / kCount) * job.positions.coordinate_stride;
    });
    BATTEN_UNROLL
    for (int j = 0; j < kCount * Axes; ++j)
      offsets[j % kCount] += offset_along(job, interior, r + j / kCount, x[j]);
  }

  const auto gives_cval = [&](int i) { return offsets[i] >= kGivesCval; };
  BATTEN_NO_UNROLL
  for (int array = 0; array < job.batch.inner_extent(); ++array) {
    const Source input{job.input.data + array * job.batch.inner_strides()[0], job.input.type};
    auto values = input.read<double, kCount>(
        [&](int i) { return gives_cval(i) ? 0 : static_cast<Index>(offsets[i]); });
    BATTEN_UNROLL
    for (int i = 0; i < kCount; ++i)  // SciPy's sum turns -0 into +0.
      values[i] = gives_cval(i) ? job.how.cval : 0 + values[i];
    const Index to = array * job.batch.inner_strides()[1] + first * line.output_stride;
    job.output.write(values, [&](int i) { return to + later(i) * line.output_stride; }, exists);
  }
}

}  // namespace

bool try_nearest_gather(const Executor& executor, const Gather& job) {
  if (job.how.order != 0 || job.kind() != Positions::Kind::table) return false;
  const std::optional<PointLine> line = points_as_line(job);
  const Index arrays = job.batch.count();
  if (!line || arrays != job.batch.inner_extent() || arrays > tuned::kMostArrays) return false;
  visit_constant<1, tuned::kMostAxes>(job.rank <= tuned::kMostAxes ? job.rank : 1, [&](auto axes) {
    const Index per_block = Index{tuned::kThreads} * tuned::points_at_once(axes);
    launch(executor, nearest_gather_kernel<decltype(axes)::value>,
           {ceil_div(line->count, per_block), tuned::kThreads}, job, Interior(job), *line);
  });
  return true;
}

}  // namespace batten::detail::ndimage::gpu
