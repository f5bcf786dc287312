// Jobs that prefilter and resample one axis at a time.
#pragma once

#include <algorithm>
#include <cmath>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/bspline.hpp>
#include <batten/ndimage/detail/job.hpp>

namespace batten::detail::ndimage {

/// Prefilters lines, resamples them, or does both without storing the coefficients. A back end
/// works on windows of each line's extension.
struct AxisPass {
  Source input;  ///< It holds no pad.
  Target output;
  Interpolation how;
  bool prefilter;
  bool resample;  ///< If false, output i is coefficient i of the padded line.
  InputAxis from;
  OutputAxis to;
  AxisMap map;       ///< No output's position is one where the result is simply cval.
  Indexer<2> lines;  ///< Offsets in the input and the output.
};

/// Prefilters two axes of each plane at once, and may resample both.
struct PlanePass {
  struct Axis {
    InputAxis from;
    OutputAxis to;
    AxisMap map;
  };

  Source input;
  Target output;
  Interpolation how;
  bool resample;  ///< If so, both axes pass is_straight(). Else output i is coefficient i.
  Axis rows;
  Axis columns;  ///< The faster axis in the output.
  Indexer<2> planes;
};

/// The input index behind any index of the padded and extended line, or kFilled.
BATTEN_INLINE Index sample_index(Index i, const InputAxis& axis, Mode mode, bool prefilter) {
  if (prefilter) i = extend(i, axis.length, prefilter_extension(mode));
  return extend(i - axis.pad, axis.length - 2 * Index{axis.pad}, tap_extension(mode));
}

/// The position of output i of the pass's block, on the padded axis.
BATTEN_INLINE double position_of(const AxisPass& pass, Index i) {
  return pass.from.locate(pass.map(pass.to.origin + i), pass.how.mode);
}

/// The same without folding, for an AxisPass or an axis of a PlanePass.
template <class Axis>
BATTEN_INLINE double unfolded_position(const Axis& axis, Index i) {
  return axis.from.in_block(axis.map(axis.to.origin + i) + axis.from.real_pad);
}

/// Whether positions ascend, and a window of the prefiltered extension gives the right values at
/// them without folding. Folding under grid_wrap rounds a position, so that mode passes only if
/// nothing folds, or if the caller `tolerates_rounding` of up to 2^-34.
template <class Axis>
bool is_straight(const Axis& axis, Mode mode, bool tolerates_rounding = false) {
  const InputAxis& from = axis.from;
  const double low = axis.map(axis.to.origin) + from.real_pad;
  const double high = axis.map(axis.to.origin + axis.to.extent - 1) + from.real_pad;
  const auto stays_within = [&](double beyond) {
    return low >= -beyond && high <= from.last + beyond;
  };
  const auto length = static_cast<double>(from.length);
  if (!(axis.map.scale > 0 && high - low <= length) || from.cut_before != from.cut_after)
    return false;
  if (from.pad > 0) return stays_within(-kMaxOrder);  // Taps past a pad have another extension.
  const bool is_whole = from.last == length - 1;
  if (mode == Mode::grid_wrap && tolerates_rounding && is_whole && length < 0x1p16)
    return stays_within(from.last);
  if (mode == Mode::constant || mode == Mode::wrap || mode == Mode::grid_wrap)
    return stays_within(0);
  return stays_within(is_whole ? from.last : 1);
}

/// first_tap, but no farther out than where all taps become equal, so that windows stay near the
/// line.
template <int Order>
BATTEN_INLINE Index first_cell(const AxisPass& pass, double x) {
  const Index first = first_tap<Order>(x);
  const Mode mode = pass.how.mode;
  if (mode != Mode::nearest && mode != Mode::grid_constant) return first;
  const Index past = mode == Mode::nearest ? 0 : 1;
  return std::min(std::max(first, -Order - past), pass.from.length - 1 + past);
}

/// How the outputs of a line are shared among windows.
struct Windows {
  Index count;
  int outputs;  ///< Of each window but the last.
  int cells;    ///< What those outputs read, with the prefilter's reach on each side.
};

/// Cuts a line into equal windows of at most `max_cells`. Where positions fold, a window's outputs
/// may read cells far apart, and the back end then takes them in several rounds.
inline Windows plan_windows(const AxisPass& pass, int reach, int max_cells,
                            int most_outputs_per_cell = 8) {
  constexpr Index kAlignment = 8;  // Windows then start on a 32-byte sector of floats.
  const double scale = pass.resample ? std::fabs(pass.map.scale) : 1;
  const int fixed = 2 * reach + (pass.resample ? pass.how.order + 2 : 1);
  // However the positions run, their first taps take no more values than this.
  const auto spread = static_cast<double>(pass.from.length + pass.how.order + 1);
  const double room = max_cells - fixed;
  double most = max_cells * most_outputs_per_cell;
  if (spread > room && scale * most > room) most = std::floor(room / scale) + 1;

  const auto fitting = static_cast<Index>(most);
  const Index unit = fitting >= pass.to.extent || fitting < 8 * kAlignment ? 1 : kAlignment;
  const Index count = ceil_div(pass.to.extent, fitting / unit * unit);
  const Index outputs = round_up(ceil_div(pass.to.extent, count), unit);
  const double distance = std::min(spread, std::ceil(static_cast<double>(outputs - 1) * scale));
  return {ceil_div(pass.to.extent, outputs), static_cast<int>(outputs),
          std::min(max_cells, fixed + static_cast<int>(distance))};
}

}  // namespace batten::detail::ndimage
