#pragma once

#include "src/ndimage/operation.hpp"

namespace batten::detail::ndimage {

/// A checked Gaussian. If `radius` is not given, it is `truncate` times sigma, rounded.
[[nodiscard]] Smoothing smoothing_for(double sigma, Mode mode, double truncate = 4,
                                      std::optional<Index> radius = {}, int derivative = 0);

/// One sigma that is finite and not negative for each of `count` axes.
[[nodiscard]] PerAxis<double> checked_sigmas(const PerAxis<double>& sigma, int count);

}  // namespace batten::detail::ndimage
