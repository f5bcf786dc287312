// Spreading and interpolation on the CPU. The bits do not depend on the number of threads.
#pragma once

#include <batten/core/detail/buffer.hpp>
#include <batten/nufft/detail/layout.hpp>

#include "src/nufft/cpu_schedule.hpp"

namespace batten::detail::nufft::host {

/// The schedule and the scratch for spreading one Gridding.
template <class Real>
class Spreader {
 public:
  Spreader() = default;
  Spreader(const Executor& executor, const Gridding<Real>& gridding, int most_vectors);

  /// Adds to the grids, which follow each other.
  void run(int threads, const Gridding<Real>& gridding, const Strengths<Real>& strengths,
           Complex<Real>* grids) const;

 private:
  Index window_size_ = 0;
  SpreadSchedule schedule_;
  Buffer<Complex<Real>> part_windows_;
};

template <class Real>
void interpolate(int threads, const Gridding<Real>& gridding, int vectors,
                 const Complex<Real>* grids, Complex<Real>* values);

}  // namespace batten::detail::nufft::host
