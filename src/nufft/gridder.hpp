#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/nufft/detail/api.hpp>
#include <batten/nufft/detail/point_steps.hpp>

#include "kernels/nufft/jobs.hpp"
#include "src/core/staging.hpp"
#include "src/nufft/cpu_gridding.hpp"

namespace batten::detail::nufft {

/// Checked coordinates, in the executor's memory.
class StagedPoints {
 public:
  /// The caller knows them as `name`.
  StagedPoints(const Executor& executor, std::string_view name, CoordinateViews axes);

  [[nodiscard]] int rank() const { return static_cast<int>(staged_.size()); }
  [[nodiscard]] int count() const { return static_cast<int>(staged_[0].view().size()); }
  [[nodiscard]] const PerSlot<Coordinate>& coordinates() const { return coordinates_; }

  /// Makes sure that the coordinates no longer depend on the caller's arrays.
  void keep(const Executor& executor);

  /// Throws InvalidArgument unless `first_bad` is count().
  void require_finite(int first_bad) const;

 private:
  void list_coordinates();

  std::string_view name_;
  std::vector<StagedInput> staged_;
  PerSlot<Coordinate> coordinates_{};
};

/// The memory of a gpu::Shares.
struct ShareStorage {
  Buffer<std::uint32_t> starts;
  Buffer<int> owners;

  [[nodiscard]] gpu::Shares view() const {
    return {starts.data(), owners.data(), static_cast<int>(owners.size())};
  }
};

/// Moves data between sorted points and a grid. Each way is the other's exact transpose.
template <class Real>
class Gridder {
 public:
  /// A call takes at most `most_vectors`. Throws InvalidArgument if a point is not finite. Waits.
  Gridder(const Executor& executor, const GridLayout& layout, const KernelTable<Real>& kernel,
          const StagedPoints& points, const PerSlot<AxisFold>& folds, int most_vectors);

  [[nodiscard]] Index point_count() const { return samples_.size(); }

  /// Overwrites the vectors' grids, which follow each other.
  void spread(const Executor& executor, const Strengths<Real>& strengths,
              Complex<Real>* grids) const;

  /// The vectors' grids follow each other, and so do their values.
  void interpolate(const Executor& executor, int vectors, const Complex<Real>* grids,
                   Complex<Real>* values) const;

 private:
  void sort_on_gpu(const Executor& executor, const StagedPoints& points,
                   const PerSlot<AxisFold>& folds);
  void share_out(const Executor& executor, int most_vectors);

  Buffer<Sample<Real>> samples_;
  Buffer<int> starts_;
  Gridding<Real> gridding_;

  host::Spreader<Real> spreader_;  // For a CPU.

  // For a GPU.
  gpu::Segments segments_{};
  Buffer<int> segment_order_;
  ShareStorage extra_parts_;
  ShareStorage chunks_;
  Buffer<Complex<Real>> partial_sums_;
};

}  // namespace batten::detail::nufft
