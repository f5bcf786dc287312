// The steps of the NUFFT.
#include <batten/core/detail/fill_step.hpp>
#include <batten/nufft/detail/derivative_steps.hpp>
#include <batten/nufft/detail/gridding_steps.hpp>
#include <batten/nufft/detail/mode_steps.hpp>
#include <batten/nufft/detail/point_steps.hpp>
#include <batten/nufft/detail/sense_steps.hpp>
#include <batten/nufft/detail/type3_steps.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/convolution_job.hpp"
#include "kernels/nufft/fft_check.hpp"
#include "kernels/nufft/jobs.hpp"

namespace batten::detail::gpu {

using namespace detail::nufft;
using namespace detail::nufft::gpu;

// These only move memory, and need every thread that a multiprocessor can hold.
template <class Real>
inline constexpr int kStepBlocks<ExtractModes<Real>> = 16;
template <>
inline constexpr int kStepBlocks<FillGrid<float>> = 16;

template void for_each(const Executor&, Index, const FindStarts&);
template void for_each(const Executor&, Index, const FindRange&);
template void for_each(const Executor&, Index, const CountExtraParts&);
template void for_each(const Executor&, Index, const CountChunks&);
template void for_each(const Executor&, Index, const ListOwners&);
template void for_each(const Executor&, Index, const FoldPoints<float>&);
template void for_each(const Executor&, Index, const FoldPoints<double>&);
template void for_each(const Executor&, Index, const GatherSamples<float>&);
template void for_each(const Executor&, Index, const GatherSamples<double>&);
template void for_each(const Executor&, Index, const TabulateCorrections<float>&);
template void for_each(const Executor&, Index, const TabulateCorrections<double>&);
template void for_each(const Executor&, Index, const ExtractModes<float>&);
template void for_each(const Executor&, Index, const ExtractModes<double>&);
template void for_each(const Executor&, Index, const FillGrid<float>&);
template void for_each(const Executor&, Index, const FillGrid<double>&);
template void for_each(const Executor&, Index, const TabulateFactors<float>&);
template void for_each(const Executor&, Index, const TabulateFactors<double>&);
template void for_each(const Executor&, Index, const ApplyFactors<float>&);
template void for_each(const Executor&, Index, const ApplyFactors<double>&);
template void for_each(const Executor&, Index, const WeighVectors<float>&);
template void for_each(const Executor&, Index, const WeighVectors<double>&);
template void for_each(const Executor&, Index, const SumTurnedProducts<float>&);
template void for_each(const Executor&, Index, const SumTurnedProducts<double>&);
template void for_each(const Executor&, Index, const WrapGrids<float>&);
template void for_each(const Executor&, Index, const WrapGrids<double>&);
template void for_each(const Executor&, Index, const UnwrapGrids<float>&);
template void for_each(const Executor&, Index, const UnwrapGrids<double>&);
template void for_each(const Executor&, Index, const DivideByBlur<float>&);
template void for_each(const Executor&, Index, const DivideByBlur<double>&);
template void for_each(const Executor&, Index, const SumMagnitudes<float>&);
template void for_each(const Executor&, Index, const SumMagnitudes<double>&);
template void for_each(const Executor&, Index, const ScaleRealParts<float>&);
template void for_each(const Executor&, Index, const ScaleRealParts<double>&);
template void for_each(const Executor&, Index, const FindBadWeight<float>&);
template void for_each(const Executor&, Index, const FindBadWeight<double>&);
template void for_each(const Executor&, Index, const ScaleVectors<float>&);
template void for_each(const Executor&, Index, const ScaleVectors<double>&);
template void for_each(const Executor&, Index, const ModulateWeights<float>&);
template void for_each(const Executor&, Index, const ModulateWeights<double>&);
template void for_each(const Executor&, Index, const Halve<float>&);
template void for_each(const Executor&, Index, const Halve<double>&);
template void for_each(const Executor&, Index, const AddToResponse<float>&);
template void for_each(const Executor&, Index, const AddToResponse<double>&);
template void for_each(const Executor&, Index, const ArrangeResponse<float>&);
template void for_each(const Executor&, Index, const ArrangeResponse<double>&);
template void for_each(const Executor&, Index, const FillWithNoise<float>&);
template void for_each(const Executor&, Index, const FillWithNoise<double>&);
template void for_each(const Executor&, Index, const CompareWithFirst<float>&);
template void for_each(const Executor&, Index, const CompareWithFirst<double>&);
template void for_each(const Executor&, Index, const Fill<Complex<float>>&);
template void for_each(const Executor&, Index, const Fill<Complex<double>>&);

}  // namespace batten::detail::gpu
