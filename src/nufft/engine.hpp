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

/// Types 1 and 2. It shares the grid of `earlier`, an engine of this kind or null, if that will do.
template <class Real>
[[nodiscard]] std::unique_ptr<Nufft::Engine> make_mode_engine(
    const Executor& executor, const Shape& modes, const StagedPoints& points,
    const PerSlot<AxisFold>& folds, const NufftOptions& options, const Nufft::Engine* earlier);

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
