// Choosing the kernel's width and the fine grid.
#pragma once

#include <optional>

#include <batten/core/executor.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft {

struct Design {
  GridLayout layout;
  double oversampling;
};

/// The cheapest design that reaches `eps`, or else the most accurate. Throws OutOfMemory if its
/// grid is too large to index.
template <class Real>
[[nodiscard]] Design design_for_modes(const Executor& executor, const Shape& modes, Index points,
                                      double eps);

/// The same for the grid that type 3 spreads onto. With no oversampling, the points would span
/// `spans` of its cells along each axis.
template <class Real>
[[nodiscard]] Design design_for_spans(const Executor& executor, const PerAxis<double>& spans,
                                      Index points, double eps);

/// A grid of at least `least` cells along each axis. With a `greatest_factor` above 0, it suits
/// an FFT. Throws OutOfMemory if it is too large to index.
template <class Real>
[[nodiscard]] GridLayout layout_for(const Executor& executor, const PerAxis<double>& least,
                                    int width, int greatest_factor);

/// How many vectors to transform together, if calls bring `batch` of them.
[[nodiscard]] int vectors_at_once(const Executor& executor, const GridLayout& layout,
                                  int cell_bytes, std::optional<Index> batch);

}  // namespace batten::detail::nufft
