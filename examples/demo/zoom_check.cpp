#include "zoom_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/zoom.hpp>

#include "common/report.hpp"

namespace example {
namespace {

namespace reference = batten::reference;
using batten::Index;
using batten::Shape;
using batten::View;

constexpr std::size_t kVoxelsPerSlice = 2000;

/// The far corner, where SciPy's last-plane fault shows, and then random voxels.
std::vector<Shape> sample_voxels(const Shape& shape) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  std::vector<Shape> voxels(kVoxelsPerSlice, shape);
  for (Index& i : voxels.front()) --i;
  for (Shape& voxel : std::span(voxels).subspan(1)) {
    for (Index& i : voxel) i = static_cast<Index>(random() % static_cast<std::uint64_t>(i));
  }
  return voxels;
}

/// The number of axes up to the last one whose extent changes. The rest are a batch.
int zoomed_rank(const Shape& from, const Shape& to) {
  int rank = from.size();
  while (rank > 1 && from[rank - 1] == to[rank - 1]) --rank;
  return rank;
}

/// The first or the last slice of the batch.
template <class T>
View<const T> batch_slice(View<const T> array, int rank, bool last) {
  while (array.rank() > rank) array = array.select(rank, last ? array.shape()[rank] - 1 : 0);
  return array;
}

template <class T>
const T& element_at(const View<const T>& array, const Shape& voxel) {
  Index offset = 0;
  for (int axis = 0; axis < voxel.size(); ++axis) offset += voxel[axis] * array.strides()[axis];
  return array.data()[offset];
}

/// SciPy's last position, (m - 1) * step, can round to just past the input. batten follows it.
void report_lost_planes(const Shape& from, const Shape& to, const batten::ZoomOptions& options) {
  const bool wraps = options.mode == batten::Mode::wrap;
  if (options.keep_edge || (!wraps && options.mode != batten::Mode::constant)) return;
  for (int axis = 0; axis < from.size(); ++axis) {
    const auto last_input = static_cast<double>(from[axis] - 1);
    const auto last_output = static_cast<double>(to[axis] - 1);
    if (last_output == 0 || last_output * (last_input / last_output) <= last_input) continue;
    heading("Note") << "as in SciPy, the last plane of axis " << axis
                    << (wraps ? " repeats the first" : " is 0") << "; --keep-edge mends it\n";
  }
}

/// batten does not promise to spread a NaN as far as SciPy does, so if the input has holes, only
/// values that are finite on both sides are compared.
template <class T>
bool check(const batten::Array<T>& input, const batten::Array<T>& output,
           const batten::ZoomOptions& options) {
  const auto is_finite = [](const auto& x) { return std::isfinite(static_cast<double>(x)); };
  const bool has_holes = !std::ranges::all_of(
      input, [&](const T& x) { return is_finite(part_of(x, 0)) && is_finite(part_of(x, 1)); });
  if (has_holes)
    heading("Note") << "the input holds NaN or infinity, so only finite values are compared\n";

  // The reference is slow, and the slices of a batch are independent, so two of them will do.
  const int rank = zoomed_rank(input.shape(), output.shape());
  batten::Array<decltype(part_of(T(), 0))> got(batten::cpu(), {4 * kVoxelsPerSlice});
  std::vector<double> want;
  for (int slice = 0; slice < (rank < input.rank() ? 2 : 1); ++slice) {
    const View<const T> from = batch_slice(input.view(), rank, slice == 1);
    const View<const T> to = batch_slice(output.view(), rank, slice == 1);
    const std::vector<Shape> voxels = sample_voxels(to.shape());
    for (int part = 0; part < (kIsComplex<T> ? 2 : 1); ++part) {
      const auto samples = part == 0 ? reference::real_part(from) : reference::imag_part(from);
      const std::vector<double> wanted = reference::zoom_at(samples, to.shape(), voxels, options);
      for (std::size_t i = 0; i < voxels.size(); ++i) {
        const auto value = part_of(element_at(to, voxels[i]), part);
        if (has_holes && !(is_finite(value) && is_finite(wanted[i]))) continue;
        got(want.size()) = value;
        want.push_back(wanted[i]);
      }
    }
  }
  const auto tolerance = reference::ndimage_tolerance(reference::largest_magnitude(input),
                                                      options.order, input.rank(), false);
  const auto comparison =
      reference::compare(got.view().slice(0, 0, std::ssize(want)), want, tolerance);
  verdict(comparison.ok()) << "among sampled voxels, " << comparison << '\n';
  return comparison.ok();
}

}  // namespace

bool check_zoom(const AnyArray& input, const AnyArray& output, const batten::ZoomOptions& options) {
  const bool passed = std::visit(
      [&]<class T>(const batten::Array<T>& typed) {
        return check(typed, std::get<batten::Array<T>>(output), options);
      },
      input);
  report_lost_planes(shape_of(input), shape_of(output), options);
  return passed;
}

}  // namespace example
