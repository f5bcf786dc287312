#include "src/nufft/gridder.hpp"

#include <batten/core/detail/message.hpp>

#include "kernels/nufft/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/core/views.hpp"
#include "src/nufft/cpu_points.hpp"

namespace batten::detail::nufft {
namespace {

/// `count` is a step that writes each owner's number of shares, and a 0 after them.
template <class Count>
ShareStorage list_shares(const Executor& executor, int owners, Count count) {
  ShareStorage shares{{executor, owners + 1}, {}};
  count.counts = shares.starts.data();
  gpu::for_each(executor, owners + 1, count);
  exclusive_sum(executor, shares.starts.data(), owners + 1);
  shares.owners = {executor, fetch(executor, shares.starts.data() + owners)};
  gpu::for_each(executor, owners, gpu::ListOwners{shares.starts.data(), shares.owners.data()});
  return shares;
}

}  // namespace

StagedPoints::StagedPoints(const Executor& executor, std::string_view name, CoordinateViews axes)
    : name_(name) {
  staged_.reserve(axes.size());
  for (const AnyView& axis : axes) staged_.emplace_back(executor, axis);
  list_coordinates();
}

void StagedPoints::keep(const Executor& executor) {
  for (StagedInput& axis : staged_) axis.separate_from(executor, AnyView(axis.view()));
  list_coordinates();
}

void StagedPoints::list_coordinates() {
  for (int axis = 0; axis < rank(); ++axis) {
    const AnyView& view = staged_[axis].view();
    coordinates_.at(slot_of_axis(rank(), axis)) = {source_of(view), view.strides[0]};
  }
}

void StagedPoints::require_finite(int first_bad) const {
  require(first_bad == count(), name_, " has a coordinate that is not finite, at index ",
          first_bad);
}

template <class Real>
Gridder<Real>::Gridder(const Executor& executor, const GridLayout& layout,
                       const KernelTable<Real>& kernel, const StagedPoints& points,
                       const PerSlot<AxisFold>& folds, int most_vectors)
    : samples_(executor, points.count()),
      starts_(executor, layout.key_count() + 1),
      gridding_{layout, kernel, samples_.data(), starts_.data()} {
  if (executor.is_cuda()) {
    sort_on_gpu(executor, points, folds);
    share_out(executor, most_vectors);
  } else {
    points.require_finite(host::sort_points(executor,
                                            {layout, points.coordinates(), folds, points.count()},
                                            samples_.data(), starts_.data()));
    spreader_ = {executor, gridding_, most_vectors};
  }
}

template <class Real>
void Gridder<Real>::sort_on_gpu(const Executor& executor, const StagedPoints& points,
                                const PerSlot<AxisFold>& folds) {
  const GridLayout& layout = gridding_.layout;
  const int count = points.count();
  const Buffer<Sample<Real>> unsorted(executor, count);
  Buffer<std::uint64_t> keys(executor, count);
  Buffer<int> order(executor, count);
  const auto first_bad = Buffer<int>::holding(executor, count);
  for_each(executor, count,
           FoldPoints<Real>{layout, points.coordinates(), folds, unsorted.data(), keys.data(),
                            order.data(), first_bad.data()});
  sort_by_key(executor, keys, order, bits_below(layout.key_count()));
  for_each(executor, count, GatherSamples<Real>{unsorted.data(), order.data(), samples_.data()});
  for_each(executor, starts_.size(), FindStarts{keys.data(), count, starts_.data()});
  points.require_finite(fetch(executor, first_bad.data()));
}

template <class Real>
void Gridder<Real>::share_out([[maybe_unused]] const Executor& executor,
                              [[maybe_unused]] int most_vectors) {
  if constexpr (kHasCuda) {
    const GridLayout& layout = gridding_.layout;
    segments_ = gpu::choose_segments(executor, layout, samples_.size(), sizeof(Complex<Real>));
    Buffer<std::uint64_t> keys(executor, segments_.count());
    segment_order_ = {executor, segments_.count()};
    extra_parts_ = list_shares(executor, segments_.count(),
                               gpu::CountExtraParts{segments_, starts_.data(), keys.data(),
                                                    segment_order_.data(), nullptr});
    sort_by_key(executor, keys, segment_order_, gpu::CountExtraParts::kKeyBits);
    if (layout.rank > 1)
      chunks_ = list_shares(executor, layout.tile_count(),
                            gpu::CountChunks{layout, starts_.data(), nullptr});
    partial_sums_ = {executor, extra_parts_.owners.size() * most_vectors * segments_.cell_count()};
  }
}

template <class Real>
void Gridder<Real>::spread(const Executor& executor, const Strengths<Real>& strengths,
                           Complex<Real>* grids) const {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) {
      return gpu::run(executor,
                      gpu::SpreadJob<Real>{gridding_,
                                           {segments_, segment_order_.data(), extra_parts_.view(),
                                            partial_sums_.data(), grids},
                                           strengths});
    }
  }
  zero_bytes(executor, grids,
             strengths.vectors * gridding_.layout.cell_count() * sizeof(Complex<Real>));
  spreader_.run(executor.threads(), gridding_, strengths, grids);
}

template <class Real>
void Gridder<Real>::interpolate(const Executor& executor, int vectors, const Complex<Real>* grids,
                                Complex<Real>* values) const {
  const auto points = static_cast<int>(samples_.size());
  if (points == 0) return;
  if constexpr (kHasCuda) {
    if (executor.is_cuda())
      return gpu::run(executor, gpu::InterpolationJob<Real>{gridding_, chunks_.view(), points,
                                                            vectors, grids, values});
  }
  host::interpolate(executor.threads(), gridding_, vectors, grids, values);
}

template class Gridder<float>;
template class Gridder<double>;

}  // namespace batten::detail::nufft
