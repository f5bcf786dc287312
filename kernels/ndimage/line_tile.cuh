// A block's window of Run lines, and the prefilter along them.
//
// A block has one thread for each cell of the window. A thread holds Run values, in one of two
// arrangements: a run of cells of one line, or one cell of every line.
#pragma once

#include <array>
#include <cmath>
#include <cstdlib>

#include <batten/ndimage/detail/axis_pass.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/gpu.hpp"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

/// Which way neighbouring threads go through an array, so that they touch neighbouring memory.
enum class Walk : bool { across_lines, along_lines };

/// `array` is 0 for the input and 1 for the output.
inline Walk choose_walk(const AxisPass& pass, int array) {
  const Index along = std::abs(array == 0 ? pass.from.stride : pass.to.stride);
  const Index across = std::abs(pass.lines.inner_strides()[array]);
  return pass.lines.count() > 1 && along >= across * tuning::axis_pass::kAdjacentLines
             ? Walk::across_lines
             : Walk::along_lines;
}

/// plan_for(threads), for the most threads up to `threads` whose shared memory the device has.
template <class PlanFor>
auto widest_launch(const DeviceLimits& limits, int threads, PlanFor plan_for) {
  for (;; threads -= kWarpSize) {
    auto planned = plan_for(threads);
    if (planned.shape.shared_bytes <= limits.shared_bytes) return planned;
  }
}

/// The sum of weights[k] times value_of(k).
template <class Real, int N, class ValueOf>
BATTEN_DEVICE Real weighted_sum(const SmallArray<Real, N>& weights, ValueOf value_of) {
  Real sum = weights[0] * value_of(0);
  BATTEN_UNROLL
  for (int k = 1; k < N; ++k) sum += weights[k] * value_of(k);
  return sum;
}

/// The run that this thread holds. Neighbouring threads take the same cells of neighbouring lines.
template <int Run>
struct OwnRun {
  BATTEN_DEVICE static int line() { return static_cast<unsigned>(thread_index()) % Run; }
  BATTEN_DEVICE static int first_cell() { return thread_index() - line(); }
};

/// The window in shared memory. An odd pitch keeps both arrangements free of bank conflicts.
template <class Real, int Run>
class LineTile {
 public:
  using Values = std::array<Real, Run>;

  LineTile() = default;
  LineTile(SharedLayout& layout, int cells) : values_(layout.add<Real>(cells * kPitch)) {}

  BATTEN_DEVICE Real& operator()(int line, int cell) const {
    expect(line >= 0 && line < Run);
    return values_[cell * kPitch + line];
  }

  [[nodiscard]] BATTEN_DEVICE Values get_run() const {
    Values run;
    BATTEN_UNROLL
    for (int i = 0; i < Run; ++i)
      run[i] = (*this)(OwnRun<Run>::line(), OwnRun<Run>::first_cell() + i);
    return run;
  }

  BATTEN_DEVICE void put_run(const Values& run) const {
    BATTEN_UNROLL
    for (int i = 0; i < Run; ++i)
      (*this)(OwnRun<Run>::line(), OwnRun<Run>::first_cell() + i) = run[i];
  }

  /// The lines from `first_line` on, at one cell.
  template <int Count>
  [[nodiscard]] BATTEN_DEVICE std::array<Real, Count> get_cell(int first_line, int cell) const {
    std::array<Real, Count> values;
    BATTEN_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = (*this)(first_line + i, cell);
    return values;
  }

  BATTEN_DEVICE void put_cell(const Values& values) const {
    BATTEN_UNROLL
    for (int line = 0; line < Run; ++line) (*this)(line, thread_index()) = values[line];
  }

 private:
  static constexpr int kPitch = Run + 1;
  SharedArray<Real> values_;
};

/// Prefilters the window while it is held as runs in registers.
///
/// Each recursion first runs from zero to find what a run alone passes on. A thread then gathers
/// its true starting state from the few runs within reach, and runs the recursion again. So no
/// sample is read twice, and the cost is one barrier a recursion.
template <class Real, int Run>
class RunFilter {
 public:
  using Values = std::array<Real, Run>;

  RunFilter() = default;
  RunFilter(SharedLayout& layout, int cells, const Prefilter<Real>& prefilter)
      : prefilter_(prefilter),
        runs_in_reach_(ceil_div(prefilter.reach, Run)),
        forward_(layout.add<Real>(cells)),
        backward_(layout.add<Real>(cells)) {
    for (int pole = 0; pole < prefilter.pole_count; ++pole) {
      decay_[pole] = static_cast<Real>(std::pow(static_cast<double>(prefilter.poles[pole]), Run));
    }
  }

  [[nodiscard]] BATTEN_INLINE int reach() const { return prefilter_.reach; }

  /// The whole block calls it. Cells within reach() of the window's ends come out wrong.
  BATTEN_DEVICE void apply(Values& run) const {
    BATTEN_NO_UNROLL
    for (int pole = 0; pole < prefilter_.pole_count; ++pole) {
      recurse<1>(run, pole, forward_);
      recurse<-1>(run, pole, backward_);
    }
    BATTEN_UNROLL
    for (Real& value : run) value *= prefilter_.gain;
  }

 private:
  template <int Direction>
  BATTEN_DEVICE void recurse(Values& run, int pole, const SharedArray<Real>& passed_on) const {
    constexpr int kFirst = Direction > 0 ? 0 : Run - 1;
    const Real z = pole == 0 ? prefilter_.poles[0] : prefilter_.poles[1];
    const Real decay = pole == 0 ? decay_[0] : decay_[1];
    Real state = run[kFirst];
    BATTEN_UNROLL
    for (int i = 1; i < Run; ++i) state = run[kFirst + Direction * i] + z * state;
    passed_on[thread_index()] = state;
    sync_block();

    state = 0;
    BATTEN_NO_UNROLL
    for (int distance = runs_in_reach_; distance > 0; --distance) {
      const int other = thread_index() - Direction * distance * Run;
      if (other >= 0 && other < block_size()) state = passed_on[other] + decay * state;
    }
    BATTEN_UNROLL
    for (int i = 0; i < Run; ++i) {
      Real& value = run[kFirst + Direction * i];
      value = state = value + z * state;
    }
  }

  Prefilter<Real> prefilter_;
  std::array<Real, 2> decay_{};  // Of each pole, over a whole run.
  int runs_in_reach_;
  SharedArray<Real> forward_;
  SharedArray<Real> backward_;
};

/// Where the samples behind a range of the padded, extended line are, as a table for the block.
class SampleTable {
 public:
  SampleTable() = default;
  SampleTable(SharedLayout& layout, int count)
      : offsets_(layout.add<Index>(count)), filled_(layout.add<bool>(count)) {}

  /// A filled sample gets offset 0, which is safe to read.
  BATTEN_DEVICE void set(int entry, Index sample, const InputAxis& axis) const {
    offsets_[entry] = sample == kFilled ? 0 : axis.offset_of(sample);
    filled_[entry] = sample == kFilled;
  }

  [[nodiscard]] BATTEN_DEVICE Index offset(int entry) const { return offsets_[entry]; }
  [[nodiscard]] BATTEN_DEVICE bool is_filled(int entry) const { return filled_[entry]; }

 private:
  SharedArray<Index> offsets_;
  SharedArray<bool> filled_;
};

}  // namespace batten::detail::ndimage::gpu
