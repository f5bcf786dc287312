// The steps that work on values.
#include <batten/core/detail/fill_step.hpp>
#include <batten/interpolate/detail/clough_tocher.hpp>
#include <batten/interpolate/detail/gradients.hpp>
#include <batten/interpolate/detail/line.hpp>
#include <batten/interpolate/detail/raster_points.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

template void for_each(const Executor&, Index, const Fill<Point<2>>&);
template void for_each(const Executor&, Index, const WeighNearest&);
template void for_each(const Executor&, Index, const ApplyWeights<kAnyWidth>&);
template void for_each(const Executor&, Index, const ApplyWeights<1>&);
template void for_each(const Executor&, Index, const ApplyWeights<2>&);
template void for_each(const Executor&, Index, const ApplyWeights<3>&);
template void for_each(const Executor&, Index, const ApplyWeights<4>&);
template void for_each(const Executor&, Index, const ListRasterPoints&);
template void for_each(const Executor&, Index, const FindSpoiltFields&);
template void for_each(const Executor&, Index, const AssembleMoments&);
template void for_each(const Executor&, Index, const ListMomentSums&);
template void for_each(const Executor&, Index, const FinishMoments&);
template void for_each(const Executor&, Index, const EvaluateSpline&);
template void for_each(const Executor&, Index, const ListEdges&);
template void for_each(const Executor&, Index, const SetUpGradients&);
template void for_each(const Executor&, Index, const RelaxGradients&);
template void for_each(const Executor&, Index, const EvaluatePatches&);

}  // namespace batten::detail::gpu
