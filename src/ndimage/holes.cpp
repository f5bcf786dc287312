#include "src/ndimage/holes.hpp"

#include <algorithm>
#include <utility>

#include <batten/ndimage/detail/hole_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"

namespace batten::detail::ndimage {
namespace {

void fill_along(const Executor& executor, const AnyView& from, const AnyView& to, int axis,
                Mode mode, std::complex<double> otherwise) {
  Indexer<3> elements;
  for (const int own : fastest_first(from))
    elements.add_outer_axis(from.shape[own],
                            {from.strides[own], to.strides[own], own == axis ? 1 : 0});
  const Extension extension = mode == Mode::grid_wrap ? Extension::periodic : Extension::clamp;
  for (int part = 0; part < part_count(from); ++part) {
    for_each(executor, elements.count(),
             FillHoles{source_of(part_of(from, part)), target_of(part_of(to, part)), elements,
                       from.shape[axis], from.strides[axis], extension, part_of(otherwise, part)});
  }
}

/// A hole that is still left is far from every sample. But it may be near the pad, which then
/// decides what keeps a constant field constant.
void fill_last(const Executor& executor, const AnyView& from, const AnyView& to,
               const Settings& settings) {
  const int axis = settings.axes[settings.axes.size() - 1];
  if (settings.mode != Mode::grid_constant)
    return fill_along(executor, from, to, axis, settings.mode, 0);
  for (Index channel = 0; const std::complex<double> cval : settings.cvals()) {
    const auto own = [&](const AnyView& array) {
      return settings.channel_cvals.empty() ? array
                                            : slice_of(array, settings.channel_axis, channel, 1);
    };
    fill_along(executor, own(from), own(to), axis, settings.mode,
               is_hole(std::abs(cval)) ? 0 : cval);
    ++channel;
  }
}

void mark(const Executor& executor, const AnyView& from, const AnyView& to) {
  const Indexer<2> elements = index_pairs(from, to);
  for (int part = 0; part < part_count(from); ++part) {
    for_each(executor, elements.count(),
             MarkHoles{source_of(part_of(from, part)), target_of(part_of(to, part)), elements});
  }
}

/// Under `nearest` the pad repeats the end samples, and so their holes.
void mark_pad(const Executor& executor, const AnyView& coefficients, int axis,
              const Settings& settings) {
  const int pad = settings.pad();
  const Index last = coefficients.shape[axis] - pad - 1;
  for (const auto& [end, first] : {std::pair<Index, Index>(pad, 0), {last, last + 1}}) {
    const AnyView side = slice_of(coefficients, axis, first, pad);
    AnyView repeated = slice_of(coefficients, axis, end, pad);
    repeated.strides[axis] = 0;
    if (settings.mode == Mode::nearest) mark(executor, repeated, side);
    if (has_hollow_pad(settings)) fill_elements(executor, {kNan, kNan}, side);
  }
}

}  // namespace

Storage with_holes_filled(const Executor& executor, const AnyView& input,
                          const Settings& settings) {
  Storage filled;
  for (int i = 0; i < settings.axes.size(); ++i) {
    Storage next(executor, input.shape, input.type);
    const AnyView& from = i == 0 ? input : filled.view();
    if (i + 1 < settings.axes.size()) {
      fill_along(executor, from, next.view(), settings.axes[i], settings.mode, {kNan, kNan});
    } else {
      fill_last(executor, from, next.view(), settings);
    }
    filled = std::move(next);
  }
  return filled;
}

bool has_hollow_pad(const Settings& settings) {
  return settings.mode == Mode::grid_constant &&
         std::ranges::all_of(settings.cvals(), [](auto cval) { return is_hole(cval.real()); });
}

void mark_holes(const Executor& executor, const AnyView& input, const AnyView& coefficients,
                const Settings& settings) {
  AnyView inside = coefficients;
  for (const int axis : settings.axes)
    inside = slice_of(inside, axis, settings.pad(), input.shape[axis]);
  mark(executor, input, inside);
  if (settings.pad() == 0) return;
  for (const int axis : settings.axes) mark_pad(executor, coefficients, axis, settings);
}

}  // namespace batten::detail::ndimage
