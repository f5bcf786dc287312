// The solver behind every spline that interpolates: one banded matrix, and any number of lines.
#pragma once

#include <functional>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/band_steps.hpp>

namespace batten::detail::interpolate {

struct BandShape {
  int count;  ///< Of unknowns: at least 1.
  int band;   ///< How far an entry may lie from the diagonal: at least 1.

  /// Whether that distance is counted round the ends. Twice the band must then be at most
  /// kWidestBand.
  bool is_cyclic = false;
};

/// It takes no pivots, which suits matrices that are diagonally dominant or totally positive.
class BandSolver {
 public:
  /// Factors the matrix that `assemble` fills in on `home`, and waits for that executor alone.
  /// Where `home` is the host, `executor` may be a GPU.
  BandSolver(const Executor& executor, const Executor& home, const BandShape& shape,
             const std::function<void(const BandMatrix&)>& assemble);

  [[nodiscard]] bool is_singular() const { return faults_.is_singular != 0; }

  /// Replaces each line of sums with the solution. It does not wait.
  void solve(const Lines<double>& lines, const LineLayout& layout) const;

 private:
  template <int Band>
  [[nodiscard]] BandRows<Band> rows() const;

  template <int Band>
  void factor(const Executor& home, const std::function<void(const BandMatrix&)>& assemble,
              bool in_chunks);

  template <int Band>
  void solve_in_chunks(const Lines<double>& lines, const LineLayout& layout) const;

  [[nodiscard]] int chunk_count() const { return ceil_div(order_.count, kChunkRows); }

  Executor executor_;
  int band_;
  BandOrder order_;
  Buffer<double> entries_;
  BandFaults faults_;
};

}  // namespace batten::detail::interpolate
