// Type 1 spreads, takes an FFT and undoes the blur. Type 2 is each stage's transpose, backwards.
#pragma once

#include <memory>

#include <batten/nufft/detail/mode_batch.hpp>

#include "src/nufft/engine.hpp"

namespace batten::detail::nufft {

template <class Real>
class ModeEngine final : public Nufft::Engine {
 public:
  /// It shares the grids of `earlier`, which may be null, if those will do. Waits.
  ModeEngine(const Executor& executor, const Shape& modes, const StagedPoints& points,
             const PerSlot<AxisFold>& folds, const NufftOptions& options,
             const ModeEngine* earlier = nullptr);

  [[nodiscard]] Index mode_count() const { return mode_count_; }
  [[nodiscard]] Index point_count() const { return gridder_.point_count(); }

  /// How many vectors of a batch are transformed together.
  [[nodiscard]] int group_size() const;

  /// `weights` is null, or has a factor for each point's strengths.
  void type1(const Executor& executor, const Complex<Real>* strengths, const Real* weights,
             const ModeOutput<Real>& output) const;

  void type2(const Executor& executor, const ModeInput<Real>& input, Complex<Real>* values) const;

  void run(const Executor& executor, Direction direction, Index vectors, const void* input,
           void* output) override;

 private:
  struct FineGrid;

  static std::shared_ptr<const FineGrid> grid_for(const Executor& executor, const Shape& modes,
                                                  Index points, const NufftOptions& options,
                                                  const ModeEngine* earlier);

  Index mode_count_;
  int sign_;
  std::shared_ptr<const FineGrid> grid_;
  Gridder<Real> gridder_;
};

}  // namespace batten::detail::nufft
