// The steps that fit and evaluate curves, columns and surfaces.
#include <batten/interpolate/detail/calculus_steps.hpp>
#include <batten/interpolate/detail/column_steps.hpp>
#include <batten/interpolate/detail/fit_steps.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

using AnySpline = SplineBasis<kHighestSplineDegree>;

// These hold many weights or terms at once.
template <>
inline constexpr int kStepBlocks<EvaluateCurve<AnySpline>> = 4;
template <>
inline constexpr int kStepBlocks<ExpandPieces<AnySpline>> = 4;
template <>
inline constexpr int kStepBlocks<EvaluateSurface> = 4;
template <>
inline constexpr int kStepBlocks<FindRoots> = 4;

template void for_each(const Executor&, Index, const ScalePoints&);
template void for_each(const Executor&, Index, const ListPoints&);
template void for_each(const Executor&, Index, const TakeRows&);
template void for_each(const Executor&, Index, const RepeatRows&);
template void for_each(const Executor&, Index, const WeighAkimaChords&);
template void for_each(const Executor&, Index, const ChooseSlopes<PchipRule>&);
template void for_each(const Executor&, Index, const ChooseSlopes<AkimaRule>&);
template void for_each(const Executor&, Index, const ChooseSlopes<CubicRule>&);
template void for_each(const Executor&, Index, const AssembleCubic&);
template void for_each(const Executor&, Index, const AssembleSpline&);
template void for_each(const Executor&, Index, const ListSplineSums&);
template void for_each(const Executor&, Index, const FindQueriesOutside&);
template void for_each(const Executor&, Index, const EvaluateCurve<HermiteBasis>&);
template void for_each(const Executor&, Index, const EvaluateCurve<PowerBasis>&);
template void for_each(const Executor&, Index, const EvaluateCurve<SplineBasis<1>>&);
template void for_each(const Executor&, Index, const EvaluateCurve<SplineBasis<3>>&);
template void for_each(const Executor&, Index, const EvaluateCurve<SplineBasis<5>>&);
template void for_each(const Executor&, Index, const EvaluateCurve<AnySpline>&);
template void for_each(const Executor&, Index, const EvaluateSurface&);
template void for_each(const Executor&, Index, const ExpandPieces<HermiteBasis>&);
template void for_each(const Executor&, Index, const ExpandPieces<PowerBasis>&);
template void for_each(const Executor&, Index, const ExpandPieces<AnySpline>&);
template void for_each(const Executor&, Index, const StepSplineDegree&);
template void for_each(const Executor&, Index, const SumRowsBefore&);
template void for_each(const Executor&, Index, const FinishIntegrals&);
template void for_each(const Executor&, Index, const FindRoots&);
template void for_each(const Executor&, Index, const SurveyColumns&);
template void for_each(const Executor&, Index, const SolveColumns&);
template void for_each(const Executor&, Index, const InterpolateColumns<ColumnRule::linear>&);
template void for_each(const Executor&, Index, const InterpolateColumns<ColumnRule::pchip>&);
template void for_each(const Executor&, Index, const InterpolateColumns<ColumnRule::given_slopes>&);

}  // namespace batten::detail::gpu
