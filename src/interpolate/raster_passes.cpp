#include "src/interpolate/raster_passes.hpp"

#include <utility>

#include "src/core/views.hpp"

namespace batten::detail::interpolate {

void run_passes(const Executor& executor, const AnyView& coefficients,
                std::span<const AnyView> queries, const AnyView& output, PassOrder order,
                const RasterPass& pass) {
  Axes axes;
  const auto rank = static_cast<int>(queries.size());
  for (int axis = 0; axis < rank; ++axis) {
    insert_sorted(axes, axis, [&](int r) -> double {
      if (order == PassOrder::last_first) return -r;
      return static_cast<double>(output.shape[r]) / static_cast<double>(coefficients.shape[r]);
    });
  }
  AnyView from = coefficients;
  Storage held;
  for (int i = 0; i + 1 < axes.size(); ++i) {
    Shape shape = from.shape;
    shape[axes[i]] = output.shape[axes[i]];
    Storage next(executor, shape, output.type);
    pass(axes[i], from, queries[axes[i]], next.view());
    held = std::move(next);
    from = held.view();
  }
  const int last = axes[axes.size() - 1];
  pass(last, from, queries[last], output);
}

CurvePass curve_pass(int axis, const AnyView& from, const AnyView& queries, const AnyView& to) {
  return {layout_along(from, axis), reinterpret_cast<const double*>(from.data),
          from.shape[axis],         reinterpret_cast<const double*>(queries.data),
          queries.size(),           reinterpret_cast<double*>(to.data)};
}

}  // namespace batten::detail::interpolate
