// Choosing the kernel's width and the fine grid.
#pragma once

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

/// How many vectors of a batch to interpolate together.
[[nodiscard]] int vectors_at_once(const Executor& executor, const GridLayout& layout);

}  // namespace batten::detail::nufft
