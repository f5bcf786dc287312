#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <batten/core/detail/indexer.hpp>

namespace batten::detail {

/// Cuts a box into runs of up to Length elements along one axis, and numbers the runs. A step that
/// takes a whole run finds its offsets in N arrays once, and has several loads in flight.
template <int N, int Length>
class Runs {
 public:
  static constexpr int kLength = Length;

  struct Run {
    std::array<Index, N> first;
    std::array<Index, N> step;
    int length;

    /// The offset of element k in one array. Past the end of the run, it is that of the last.
    [[nodiscard]] BATTEN_INLINE Index offset(int array, int k) const {
      return first[array] + std::min(k, length - 1) * step[array];
    }
  };

  /// `fastest` lists the axes of a non-empty box in the order to number them in. The runs lie along
  /// one of the axes that may_run_along(axis). If there is none, each run is one element.
  template <class MayRunAlong>
  Runs(const Shape& shape, const Axes& fastest, const std::array<Strides, N>& strides,
       MayRunAlong may_run_along)
      : axis_(choose_axis(shape, fastest, may_run_along)) {
    for (const int axis : fastest) {
      const Index unit = axis == axis_ ? Length : 1;
      typename Indexer<N + 1>::Offsets moves{};
      for (int i = 0; i < N; ++i) moves[i] = unit * strides[i][axis];
      moves[N] = axis == axis_ ? Length : 0;
      starts_.add_outer_axis(ceil_div(shape[axis], unit), moves);
    }
    if (axis_ < 0) return;
    extent_ = shape[axis_];
    for (int i = 0; i < N; ++i) step_[i] = strides[i][axis_];
  }

  [[nodiscard]] BATTEN_INLINE Index count() const { return starts_.count(); }

  /// The axis that the runs lie along, or -1.
  [[nodiscard]] BATTEN_INLINE int axis() const { return axis_; }

  BATTEN_INLINE Run operator()(Index number) const {
    const auto start = starts_(number);
    Run run{{}, step_, static_cast<int>(std::min<Index>(Length, extent_ - start[N]))};
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) run.first[i] = start[i];
    return run;
  }

 private:
  /// The first axis that holds a whole run, or else the longest. The fastest axis comes last, so
  /// that neighbouring threads take neighbouring elements.
  template <class MayRunAlong>
  static int choose_axis(const Shape& shape, const Axes& fastest, MayRunAlong may_run_along) {
    int best = -1;
    const auto length = [&](int axis) { return std::min<Index>(shape[axis], Length); };
    for (int i = 1; i <= fastest.size(); ++i) {
      const int axis = fastest[i % fastest.size()];
      if (may_run_along(axis) && (best < 0 || length(axis) > length(best))) best = axis;
    }
    return best;
  }

  int axis_;
  Indexer<N + 1> starts_;  // The last offset is the index along the runs' axis.
  std::array<Index, N> step_{};
  Index extent_ = 1;
};

}  // namespace batten::detail
