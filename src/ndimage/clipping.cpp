#include "src/ndimage/clipping.hpp"

#include <limits>
#include <type_traits>
#include <utility>

#include "src/core/algorithms.hpp"

namespace batten::detail::ndimage {
namespace {

constexpr Index kRunGrain = 4096;

/// `items` are the array's strides in the numbers of its items.
ScaleAndClip step_for(const AnyView& array, const Strides& items) {
  return {target_of(array),
          {array.shape, fastest_first(array), {array.strides, items}, [&](int axis) {
             return items[axis] == 0;
           }}};
}

}  // namespace

UnitScale unit_scale_of(ElementType type) {
  UnitScale scale;
  if (!is_integer(type)) return scale;
  visit_real_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto greatest = static_cast<double>(std::numeric_limits<T>::max());
      scale = {std::is_signed_v<T> ? -greatest : -kInfinity, 1 / greatest};
    }
  });
  return scale;
}

void scale_in_place(const Executor& executor, const AnyView& array, double factor) {
  ScaleAndClip step = step_for(array, Strides::filled(array.rank(), 0));
  step.factor = factor;
  for_each(executor, step.runs.count(), step, kRunGrain);
}

Ranges::Ranges(const Executor& executor, const Shape& shape, const Axes& axes) : axes_(axes) {
  Index count = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    request_.items.push_back(contains(axes, axis) ? 0 : count);
    count *= contains(axes, axis) ? 1 : shape[axis];
  }
  keys_ = Storage(executor, {count, 2}, ElementType::uint64);
  zero_bytes(executor, keys_.data(), byte_count(keys_.view()));
  request_.ranges.keys = reinterpret_cast<Atomic64*>(keys_.data());
}

void Ranges::move_to(const Executor& to, const Executor& copier) {
  if (to.space() == keys_.view().space) return;
  Storage moved(to, keys_.view().shape, ElementType::uint64);
  copy(copier, keys_.view(), moved.view());
  keys_ = std::move(moved);
  request_.ranges.keys = reinterpret_cast<Atomic64*>(keys_.data());
}

void Ranges::clip(const Executor& executor, const AnyView& array, const UnitScale& scale,
                  std::optional<double> cval) const {
  ScaleAndClip step = step_for(array, request_.items);
  step.limits = request_.ranges;
  step.scale = scale;
  std::optional<Ranges> reached;
  if (cval) {
    find_ranges(executor, array, reached.emplace(executor, array.shape, axes_).request_);
    step.reached = reached->request_.ranges;
    step.cval = *cval;
  }
  for_each(executor, step.runs.count(), step, kRunGrain);
}

}  // namespace batten::detail::ndimage
