// The steps that build a tree of points.
#include <batten/core/detail/fill_step.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

template void for_each(const Executor&, Index, const Fill<int>&);
template void for_each(const Executor&, Index, const Fill<std::uint32_t>&);
template void for_each(const Executor&, Index, const SurveyPoints&);
template void for_each(const Executor&, Index, const MapPoints&);
template void for_each(const Executor&, Index, const KeyByAxis&);
template void for_each(const Executor&, Index, const MarkDistinct&);
template void for_each(const Executor&, Index, const ListMarks&);
template void for_each(const Executor&, Index, const KeepMarked&);
template void for_each(const Executor&, Index, const PairDuplicates&);
template void for_each(const Executor&, Index, const ChooseSplits&);
template void for_each(const Executor&, Index, const MarkRight&);
template void for_each(const Executor&, Index, const PartitionLists&);
template void for_each(const Executor&, Index, const GatherPoints&);
template void for_each(const Executor&, Index, const BoundPoints&);
template void for_each(const Executor&, Index, const MergeBoxes&);

}  // namespace batten::detail::gpu
