// Prefiltering planes that are small enough for a block to hold a few of them whole. A thread
// filters a whole column, and then a whole row, so no window has margins.
//
// A block loads, filters and stores in turn, so its memory traffic and its arithmetic do not
// overlap. That bounds arrays of short axes, such as 48^4 in float64, which does not fit the card's
// shared memory at once.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "kernels/core/async_copy.cuh"
#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/line_tile.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::short_lines;

/// A line in shared memory.
template <class Real>
struct SharedLine {
  Real* first;
  int pitch;
  int length;

  BATTEN_DEVICE Real& operator[](int i) const {
    expect(i >= 0 && i < length);
    const int offset = i * pitch;
    return first[offset];
  }
};

/// Filters whole lines in place, but for the gain.
template <class Real>
class LineFilter {
 public:
  LineFilter() = default;
  LineFilter(SharedLayout& layout, const Interpolation& how)
      : prefilter_(prefilter_for<Real>(how.order)),
        extension_(prefilter_extension(how.mode)),
        before_start_(layout.add<int>(prefilter_.reach)) {
    const double share = std::log(std::fabs(prefilter_.poles[0])) /
                         std::log(std::fmax(std::fabs(prefilter_.poles[1]), 1e-9));
    fast_reach_ = static_cast<int>(std::ceil(prefilter_.reach * share));
  }

  [[nodiscard]] Real gain() const { return prefilter_.gain; }

  /// The whole block calls it, and then passes a barrier.
  BATTEN_DEVICE void prepare(int length) const {
    for (int k = thread_index(); k < prefilter_.reach; k += block_size())
      before_start_[k] = extend(-1 - k, length, extension_);
  }

  BATTEN_DEVICE void apply(const SharedLine<Real>& line) const {
    BATTEN_NO_UNROLL
    for (int pole = 0; pole < prefilter_.pole_count; ++pole) {
      const Real z = pole == 0 ? prefilter_.poles[0] : prefilter_.poles[1];
      const int reach = pole == 0 ? prefilter_.reach : fast_reach_;
      recurse(line, 0, 1, z, warm_up(z, reach, [&](int k) { return line[before_start_[k]]; }));
      recurse(line, line.length - 1, -1, z, state_past_end(line, z, reach));
    }
  }

 private:
  /// The state after the values from value_of(reach - 1) to value_of(0).
  template <class ValueOf>
  BATTEN_DEVICE static Real warm_up(Real z, int reach, ValueOf value_of) {
    Real state = 0;
    BATTEN_UNROLL_BY(tuned::kStepsAtOnce)
    for (int k = reach - 1; k >= 0; --k) state = value_of(k) + z * state;
    return state;
  }

  /// The result just past the end of a line that has been filtered forwards. The result has the
  /// symmetry of the extension, which gives it from the last two values.
  [[nodiscard]] BATTEN_DEVICE Real state_past_end(const SharedLine<Real>& line, Real z,
                                                  int reach) const {
    const int last = line.length - 1;
    if (extension_ == Extension::periodic)
      return warm_up(z, reach, [&](int k) { return line[last - before_start_[k]]; });
    if (extension_ == Extension::half_sample) return line[last] / (1 - z);
    return (line[last - 1] + z * line[last]) / (1 - z * z);
  }

  /// A store would hold back the next load, so it reads a few values before it writes any.
  BATTEN_DEVICE static void recurse(const SharedLine<Real>& line, int start, int direction, Real z,
                                    Real state) {
    constexpr int kAtOnce = tuned::kStepsAtOnce;
    const SharedLine<Real> onwards{&line[start], direction * line.pitch, line.length};
    int i = 0;
    BATTEN_NO_UNROLL
    for (; i + kAtOnce <= line.length; i += kAtOnce) {
      std::array<Real*, kAtOnce> places;
      std::array<Real, kAtOnce> values;
      BATTEN_UNROLL
      for (int k = 0; k < kAtOnce; ++k) {
        places[k] = k == 0 ? &onwards[i] : places[k - 1] + onwards.pitch;
        values[k] = *places[k];
      }
      BATTEN_UNROLL
      for (int k = 0; k < kAtOnce; ++k) *places[k] = state = values[k] + z * state;
    }
    BATTEN_NO_UNROLL
    for (; i < line.length; ++i) onwards[i] = state = onwards[i] + z * state;
  }

  Prefilter<Real> prefilter_;
  Extension extension_;
  int fast_reach_;                 // That of the second pole.
  SharedArray<int> before_start_;  // The indices behind -1, -2 and so on.
};

/// Numbers the rows or the columns of a block's planes.
struct LineOrder {
  struct Line {
    int plane;
    int index;
  };

  bool are_planes_fastest;
  Divisor fastest;

  [[nodiscard]] BATTEN_DEVICE Line operator()(unsigned number) const {
    const auto inner = static_cast<int>(fastest.divide(number));
    const auto outer = static_cast<int>(number);
    return are_planes_fastest ? Line{inner, outer} : Line{outer, inner};
  }
};

/// A block holds rows in which the columns of its planes lie in the order of memory.
template <class Real>
struct ShortPlan {
  int planes;
  LineOrder columns;
  LineOrder rows;
  int row_pitch;
  int column_pitch;
  int plane_pitch;
  Real gain;
  bool copies_pieces;  ///< See has_whole_pieces.

  SampleTable row_samples;
  LineFilter<Real> down;
  LineFilter<Real> across;
  SharedArray<Real> values;
};

template <class Real>
BATTEN_DEVICE void load_column(const PlanePass& pass, const ShortPlan<Real>& plan,
                               Index plane_offset, int column, const SharedLine<Real>& line) {
  const Index sample = sample_index(column, pass.columns.from, pass.how.mode, true);
  const Index offset = sample == kFilled ? 0 : pass.columns.from.offset_of(sample);
  const Source source{pass.input.data + plane_offset + offset, pass.input.type};
  BATTEN_NO_UNROLL
  for (int first = 0; first < line.length; first += tuned::kLoadsAtOnce) {
    const auto values = source.read<Real, tuned::kLoadsAtOnce>(
        [&](int i) { return plan.row_samples.offset(first + i); });
    BATTEN_UNROLL
    for (int i = 0; i < tuned::kLoadsAtOnce; ++i) {
      if (first + i < line.length) line[first + i] = values[i];
    }
  }
  if (pass.how.mode != Mode::grid_constant) return;
  BATTEN_NO_UNROLL
  for (int i = 0; i < line.length; ++i) {
    if (sample == kFilled || plan.row_samples.is_filled(i))
      line[i] = static_cast<Real>(pass.how.cval);
  }
}

/// The threads whose columns share pieces of kAsyncCopyBytes take those in turn. Scattered sectors
/// would each hold a whole line of the first-level cache, which shared memory leaves small.
template <class Real>
BATTEN_DEVICE void copy_pieces(const PlanePass& pass, Index plane_offset, int column,
                               const SharedLine<Real>& line) {
  constexpr int kShared = kAsyncCopyBytes / sizeof(Real);
  const int place = thread_index() % kShared;
  const std::byte* const first =
      pass.input.data + plane_offset + pass.columns.from.offset_of(column) - place * sizeof(Real);
  BATTEN_UNROLL_BY(4)
  for (int row = place; row < line.length; row += kShared)
    start_copy(&line[row] - place, first + pass.rows.from.offset_of(row));
  finish_copies();
}

template <class Real>
BATTEN_DEVICE void store_column(const PlanePass& pass, Real gain, Index plane_offset, int column,
                                const SharedLine<Real>& line) {
  constexpr int kAtOnce = tuned::kStepsAtOnce;
  const Index place = column - pass.columns.to.origin;
  if (place < 0 || place >= pass.columns.to.extent) return;
  const auto origin = static_cast<int>(pass.rows.to.origin);
  const auto rows = static_cast<int>(pass.rows.to.extent);
  BATTEN_NO_UNROLL
  for (int first = 0; first < rows; first += kAtOnce) {
    std::array<Real, kAtOnce> values;
    BATTEN_UNROLL
    for (int i = 0; i < kAtOnce; ++i)
      values[i] = gain * line[origin + std::min(first + i, rows - 1)];
    const Index offset =
        plane_offset + place * pass.columns.to.stride + first * pass.rows.to.stride;
    pass.output.write(
        values, [&](int i) { return offset + i * pass.rows.to.stride; },
        [&](int i) { return first + i < rows; });
  }
}

template <class Real>
BATTEN_KERNEL(tuned::kMaxThreads, tuned::kBlocks)
short_lines_kernel(const PlanePass pass, const ShortPlan<Real> plan) {
  const auto rows = static_cast<int>(pass.rows.from.length);
  const auto columns = static_cast<int>(pass.columns.from.length);
  for (int i = thread_index(); i < round_up(rows, tuned::kLoadsAtOnce); i += block_size()) {
    const Index sample = sample_index(std::min(i, rows - 1), pass.rows.from, pass.how.mode, true);
    plan.row_samples.set(i, sample, pass.rows.from);
  }
  plan.down.prepare(rows);
  plan.across.prepare(columns);
  const Index first_plane = Index{block_index()} * plan.planes;
  const auto exists = [&](const LineOrder::Line& line, int count) {
    return line.index < count && line.plane < plan.planes &&
           first_plane + line.plane < pass.planes.count();
  };
  const LineOrder::Line column = plan.columns(thread_index());
  const bool has_column = exists(column, columns);
  const auto offsets = pass.planes(first_plane + (has_column ? column.plane : 0));
  const SharedLine<Real> down{&plan.values[has_column ? thread_index() : 0], plan.row_pitch, rows};
  if (plan.copies_pieces && has_column) copy_pieces(pass, offsets[0], column.index, down);
  sync_block();

  if (has_column) {
    if (!plan.copies_pieces) load_column(pass, plan, offsets[0], column.index, down);
    plan.down.apply(down);
  }
  if (columns > 1) {
    sync_block();
    const LineOrder::Line row = plan.rows(thread_index());
    const int first = row.index * plan.row_pitch + row.plane * plan.plane_pitch;
    if (exists(row, rows)) plan.across.apply({&plan.values[first], plan.column_pitch, columns});
    sync_block();
  }
  if (has_column) store_column(pass, plan.gain, offsets[1], column.index, down);
}

/// Whether the input holds the planes side by side in aligned pieces of kAsyncCopyBytes, as a block
/// wants them.
template <class Real>
bool has_whole_pieces(const PlanePass& pass) {
  constexpr Index kShared = kAsyncCopyBytes / sizeof(Real);
  const auto bits = reinterpret_cast<std::intptr_t>(pass.input.data) | pass.rows.from.stride |
                    pass.columns.from.stride;
  return pass.input.type == (sizeof(Real) == 4 ? ElementType::float32 : ElementType::float64) &&
         pass.planes.inner_strides()[0] == sizeof(Real) &&
         pass.planes.inner_extent() == pass.planes.count() && pass.planes.count() % kShared == 0 &&
         pass.rows.from.pad == 0 && bits % kAsyncCopyBytes == 0;
}

/// A pass whose planes have one column filters only that.
template <class Real>
struct ShortLaunch {
  explicit ShortLaunch(const PlanePass& pass) {
    const auto rows = static_cast<int>(pass.rows.from.length);
    const auto columns = static_cast<int>(pass.columns.from.length);
    const int lines = columns == 1 ? 1 : std::max(rows, columns);
    const bool are_planes_fastest =
        columns == 1 || (pass.planes.count() > 1 && std::abs(pass.planes.inner_strides()[0]) <
                                                        std::abs(pass.columns.from.stride));
    const int sector = are_planes_fastest ? tuned::kSectorBytes / int{sizeof(Real)} : 1;
    plan.planes = round_up(std::max(1, tuned::kWantedThreads / lines), sector);
    plan.columns = {are_planes_fastest, Divisor(are_planes_fastest ? plan.planes : columns)};
    plan.rows = {are_planes_fastest, Divisor(are_planes_fastest ? plan.planes : rows)};
    // The odd factor keeps the threads that filter rows in different banks.
    plan.row_pitch = are_planes_fastest ? (columns | 1) * plan.planes : (columns * plan.planes) | 1;
    plan.column_pitch = are_planes_fastest ? plan.planes : 1;
    plan.plane_pitch = are_planes_fastest ? 1 : columns;

    plan.copies_pieces = are_planes_fastest && has_whole_pieces<Real>(pass);

    SharedLayout layout;
    plan.row_samples = SampleTable(layout, round_up(rows, tuned::kLoadsAtOnce));
    plan.down = {layout, pass.how};
    plan.across = {layout, pass.how};
    plan.values = layout.add<Real>(rows * plan.row_pitch);
    plan.gain = plan.down.gain() * (columns > 1 ? plan.across.gain() : 1);
    shape = {ceil_div<Index>(pass.planes.count(), plan.planes),
             round_up(lines * plan.planes, kWarpSize), layout.bytes()};
  }

  ShortPlan<Real> plan{};
  Launch shape{};
};

/// Calls f(the launch) if the kernel can take the pass, and returns whether it can.
template <class F>
bool visit_launch(const Executor& executor, const PlanePass& pass, F f) {
  if (pass.resample || pass.rows.from.length < 2 ||
      std::max(pass.rows.from.length, pass.columns.from.length) > tuned::kLongest) {
    return false;
  }
  const int most_bytes = std::min(tuned::kMostBytes, device_limits(executor.device()).shared_bytes);
  bool fits = false;
  visit_precision(pass.how.float32, [&]<class Real>(Real) {
    const ShortLaunch<Real> planned(pass);
    fits = planned.shape.shared_bytes <= most_bytes && planned.shape.threads <= tuned::kMaxThreads;
    if (fits) f(planned, Real{});
  });
  return fits;
}

}  // namespace

bool has_short_lines(const Executor& executor, const PlanePass& pass) {
  return visit_launch(executor, pass, [](const auto&, auto) {});
}

bool try_short_lines(const Executor& executor, const PlanePass& pass) {
  return visit_launch(executor, pass, [&]<class Real>(const ShortLaunch<Real>& planned, Real) {
    launch(executor, short_lines_kernel<Real>, planned.shape, pass, planned.plan);
  });
}

bool try_short_lines(const Executor& executor, const AxisPass& pass) {
  const bool is_coalesced =
      choose_walk(pass, 0) == Walk::across_lines && choose_walk(pass, 1) == Walk::across_lines;
  if (!pass.prefilter || (!is_coalesced && pass.from.length > tuned::kLongestAlongMemory))
    return false;
  const PlanePass::Axis lone{InputAxis(1, 0, 0, pass.input.type), {}, {}};
  return try_short_lines(executor, PlanePass{pass.input,
                                             pass.output,
                                             pass.how,
                                             pass.resample,
                                             {pass.from, pass.to, pass.map},
                                             lone,
                                             pass.lines});
}

}  // namespace batten::detail::ndimage::gpu
