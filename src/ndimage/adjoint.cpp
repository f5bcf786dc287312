#include "src/ndimage/adjoint.hpp"

#include <algorithm>

#include <batten/ndimage/detail/adjoint_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/line_operation.hpp"
#include "src/ndimage/passes.hpp"
#include "src/ndimage/separable.hpp"
#include "src/ndimage/spreading.hpp"

namespace batten::detail::ndimage {
namespace {

/// Runs FoldEnds on every line along an axis.
void fold_ends(const Executor& executor, const AnyView& array, int axis, int pad, double factor) {
  const Indexer<2> lines = index_pairs(array, array, {axis});
  for (int part = 0; part < part_count(array); ++part) {
    for_each(executor, lines.count(),
             FoldEnds{target_of(part_of(array, part)), lines, array.shape[axis],
                      array.strides[axis], pad, factor});
  }
}

/// A line that is mirrored about its end samples holds those once in a period, and the others
/// twice. So its prefilter F is not symmetric, but the transpose is D F / D, where D halves the two
/// ends. This applies D or its inverse, under those modes.
void scale_mirrored_ends(const Executor& executor, const AnyView& array, const Settings& settings,
                         double factor) {
  if (prefilter_extension(settings.mode) != Extension::whole_sample) return;
  for (const int axis : settings.axes) {
    if (array.shape[axis] > 1) fold_ends(executor, array, axis, 0, factor);
  }
}

/// The part of a padded array that the input covers. Under `nearest` the pad repeats the end
/// samples, and so is added to them.
AnyView without_pad(const Executor& executor, AnyView array, const Settings& settings, int pad) {
  for (const int axis : settings.axes) {
    if (pad > 0 && settings.mode == Mode::nearest) fold_ends(executor, array, axis, pad, 1);
    array = slice_of(array, axis, pad, array.shape[axis] - 2 * Index{pad});
  }
  return array;
}

/// The transpose of padding by `pad` and prefiltering. It changes `coefficients`.
void transpose_prefilter(const Executor& executor, const AnyView& coefficients, int pad,
                         const AnyView& result, const Settings& settings) {
  const ElementType type = part_of(result, 0).type;
  const bool halves_exactly = type == ElementType::float32 || type == ElementType::float64;
  Storage apart;
  if (pad > 0 || !halves_exactly) apart = Storage(executor, coefficients.shape, coefficients.type);
  const AnyView& filtered = apart.data() != nullptr ? apart.view() : result;
  scale_mirrored_ends(executor, coefficients, settings, 2);
  compute_coefficients(executor, coefficients, 0, filtered, settings,
                       std::min(settings.scratch_limit, 2 * byte_count(coefficients)));
  if (pad == 0) scale_mirrored_ends(executor, filtered, settings, 0.5);
  if (apart.data() != nullptr)
    copy_elements(executor, without_pad(executor, filtered, settings, pad), result);
}

/// spread(values, coefficients) fills coefficients that are padded by `pad`. Its arrays are in the
/// executor's memory, are not empty, and do not overlap.
template <class Spread>
void run_adjoint(const Executor& executor, const AnyView& values, const AnyView& result,
                 const Settings& settings, int pad, Spread spread) {
  if (result.size() == 0) return;
  const StagedOutput target(executor, result);
  StagedInput source(executor, values);
  if (values.size() == 0) {
    fill_elements(executor, 0, target.view());
  } else if (settings.prefilter) {
    const Storage coefficients(executor, padded_shape(result.shape, settings.axes, pad),
                               settings.working_type_for(values.type));
    spread(source.view(), coefficients.view());
    transpose_prefilter(executor, coefficients.view(), pad, target.view(), settings);
  } else {
    source.separate_from(executor, target.view());
    spread(source.view(), target.view());
  }
  target.finish(executor);
}

void filter_adjoint(const Executor& executor, const AnyView& values, const AnyView& result,
                    const Settings& settings) {
  run_adjoint(executor, values, result, settings, 0,
              [&](const AnyView& from, const AnyView& to) { copy_elements(executor, from, to); });
}

void maps_adjoint(const Executor& executor, const Operation& operation, const AnyView& values,
                  const AnyView& result, Settings settings) {
  PerAxis<AxisChange> changes;
  Axes changed;
  Settings for_numbers = settings;  // No NaN need spread through a tap of weight 0.
  for_numbers.cval = 0;
  for (int i = 0; i < settings.axes.size(); ++i) {
    const int axis = settings.axes[i];
    if (is_skipped(operation.maps[i], result.shape[axis], values.shape[axis], for_numbers,
                   ElementType::uint8))
      continue;
    changes.push_back({axis, operation.maps[i]});
    changed.push_back(axis);
  }
  if (changes.empty()) return copy(executor, values, result);
  settings.axes = changed;
  run_adjoint(executor, values, result, settings, settings.pad(),
              [&](const AnyView& from, const AnyView& to) {
                spread_separably(executor, from, changes, to, settings);
              });
}

void tables_adjoint(const Executor& executor, const PerAxis<AxisRule>& rules, const AnyView& values,
                    const AnyView& result, Settings settings) {
  settings.prefilter = false;  // The tables hold it.
  run_adjoint(executor, values, result, settings, 0, [&](const AnyView& from, const AnyView& to) {
    transpose_lines(executor, rules, from, to, settings);
  });
}

void lines_adjoint(const Executor& executor, const Operation& operation, const AnyView& values,
                   const AnyView& result, const Settings& settings) {
  if (!has_outsized_tables(operation))
    return tables_adjoint(executor, operation.rules, values, result, settings);
  const PerAxis<AxisRule> smoothing = smoothing_of(operation);
  if (smoothing.empty()) return maps_adjoint(executor, operation, values, result, settings);
  const Storage spread(executor, result.shape, settings.working_type_for(values.type));
  maps_adjoint(executor, operation, values, spread.view(), settings);
  tables_adjoint(executor, smoothing, spread.view(), result, settings);
}

}  // namespace

void gather_adjoint(const Executor& executor, const AnyView& values, const Positions& positions,
                    const OutputLayout& layout, const AnyView& result, const Settings& settings) {
  run_adjoint(executor, values, result, settings, settings.pad(),
              [&](const AnyView& from, const AnyView& to) {
                scatter(executor, from, positions, layout, to, settings);
              });
}

void operation_adjoint(const Executor& executor, const Operation& operation, const AnyView& values,
                       const AnyView& result, const Settings& settings) {
  switch (operation.kind) {
    case Operation::Kind::copy: return copy(executor, values, result);
    case Operation::Kind::filter: return filter_adjoint(executor, values, result, settings);
    case Operation::Kind::maps: return maps_adjoint(executor, operation, values, result, settings);
    case Operation::Kind::lines:
      return lines_adjoint(executor, operation, values, result, settings);
    default:
      return gather_adjoint(executor, values, *operation.matrix,
                            layout_of(result.rank(), settings.axes, values.rank()), result,
                            settings);
  }
}

}  // namespace batten::detail::ndimage
