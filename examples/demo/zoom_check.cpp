#include "zoom_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <batten/reference.hpp>

namespace demo {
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

template <class T>
class Checker {
 public:
  Checker(const batten::Array<T>& input, const batten::ZoomOptions& options) : options_(options) {
    double scale = 0;
    for (const T& element : std::span(input.data(), static_cast<std::size_t>(input.size()))) {
      for (int part = 0; part < kParts; ++part) {
        const double magnitude = std::abs(static_cast<double>(part_of(element, part)));
        if (std::isfinite(magnitude)) {
          scale = std::max(scale, magnitude);
        } else {
          result_.input_has_non_finite = true;
        }
      }
    }
    tolerance_ = reference::ndimage_tolerance(scale, options.order, input.rank(), false);
  }

  void check_slice(const View<const T>& input, const View<const T>& output) {
    const std::vector<Shape> voxels = sample_voxels(output.shape());
    for (int part = 0; part < kParts; ++part) {
      const auto samples = part == 0 ? reference::real_part(input) : reference::imag_part(input);
      const std::vector<double> want =
          reference::zoom_at(samples, output.shape(), voxels, options_);
      for (std::size_t i = 0; i < voxels.size(); ++i) {
        check_value(part_of(element_at(output, voxels[i]), part), want[i]);
      }
    }
  }

  [[nodiscard]] const ZoomCheck& result() const { return result_; }

 private:
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;

  template <class Real>
  void check_value(const Real& got, double want) {
    const bool finite = std::isfinite(static_cast<double>(got)) && std::isfinite(want);
    if (result_.input_has_non_finite && !finite) return;
    const auto comparison = reference::compare(View(&got, {1}), {{1}, {want}}, tolerance_);
    result_.count += comparison.count;
    result_.mismatches += comparison.mismatches;
    result_.ties += comparison.ties;
    result_.max_error = std::max(result_.max_error, comparison.max_error);
  }

  batten::ZoomOptions options_;
  reference::Tolerance tolerance_;
  ZoomCheck result_;
};

template <class T>
ZoomCheck check(const batten::Array<T>& input, const batten::Array<T>& output,
                const batten::ZoomOptions& options) {
  Checker<T> checker(input, options);
  // The reference is slow, and the slices of a batch are independent, so two of them will do.
  const int rank = zoomed_rank(input.shape(), output.shape());
  for (const bool last : {false, true}) {
    if (last && rank == input.rank()) break;
    checker.check_slice(batch_slice(input.view(), rank, last),
                        batch_slice(output.view(), rank, last));
  }
  return checker.result();
}

}  // namespace

ZoomCheck check_zoom(const AnyArray& input, const AnyArray& output,
                     const batten::ZoomOptions& options) {
  return std::visit(
      [&]<class T>(const batten::Array<T>& typed) {
        return check(typed, std::get<batten::Array<T>>(output), options);
      },
      input);
}

}  // namespace demo
