// The transforms of dense vectors in the executor's memory. Nothing here is checked.
#pragma once

#include <memory>

#include <batten/nufft/detail/api.hpp>

#include "src/nufft/gridder.hpp"

namespace batten::detail::nufft {

class Nufft::Engine {
 public:
  virtual ~Engine() = default;

  virtual void run(const Executor& executor, Direction direction, Index vectors, const void* input,
                   void* output) = 0;
};

/// For coordinates in radians.
inline constexpr PerSlot<AxisFold> kRadianFolds{kRadians, kRadians, kRadians};

/// Calls f.template operator()<Real>() with the precision of complex64 or complex128.
template <class F>
auto visit_precision(ElementType type, F f) {
  return type == ElementType::complex64 ? f.template operator()<float>()
                                        : f.template operator()<double>();
}

/// The type in which to spread data of `type`. Only double has the widest kernels.
[[nodiscard]] ElementType gridding_type(ElementType type, int rank, const GriddingOptions& options);

/// Spreading and interpolation alone. Real is gridding_type's.
template <class Real>
[[nodiscard]] std::unique_ptr<Nufft::Engine> make_gridding_engine(const Executor& executor,
                                                                  const Shape& grid,
                                                                  const StagedPoints& points,
                                                                  const GriddingOptions& options);

template <class Real>
[[nodiscard]] std::unique_ptr<Nufft::Engine> make_type3_engine(const Executor& executor,
                                                               const StagedPoints& points,
                                                               const StagedPoints& targets,
                                                               const NufftOptions& options);

/// x goes (x - centre) * turns_per_unit times round the grid.
[[nodiscard]] inline AxisFold axis_fold(double centre, long double turns_per_unit) {
  const auto high = static_cast<double>(turns_per_unit);
  return {centre, high, static_cast<double>(turns_per_unit - high)};
}

}  // namespace batten::detail::nufft
