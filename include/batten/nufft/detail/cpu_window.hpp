// The CPU's spreading and interpolation of the points of one bin, in a copy of the cells that they
// reach. The copy stays in cache, does not wrap, and has room for whole vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include <batten/core/detail/parallel.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::host {

/// A box of cells at the start of a window's memory, and where it lies in the grid.
struct WindowBox {
  PerSlot<int> origin;
  PerSlot<int> extent;
  int row_pitch;
  int plane_pitch;

  /// Calls f(offset in the window, offset in the grid, count) for each unbroken run of cells.
  template <class F>
  void for_each_run(const GridLayout& layout, F f) const {
    for (int plane = 0; plane < extent[0]; ++plane) {
      const int grid_plane = wrapped(origin[0] + plane, layout.cells[0]);
      for (int row = 0; row < extent[1]; ++row) {
        const Index line = layout.offset(grid_plane, wrapped(origin[1] + row, layout.cells[1]), 0);
        for (int done = 0, column = origin[2]; done < extent[2]; column = 0) {
          const int count = std::min(extent[2] - done, layout.cells[2] - column);
          f(plane * plane_pitch + row * row_pitch + done, line + column, count);
          done += count;
        }
      }
    }
  }
};

template <class Real, int Rank, int Width>
struct Window {
  using Shape = Footprint<Real, Rank, Width>;

  /// The reals of a row's taps, rounded up to whole vectors.
  static constexpr int kLanes = 32 / sizeof(Real);
  static constexpr int kVectors = ceil_div(2 * Width, kLanes);
  static constexpr int kRowPitch = Shape::kBinColumns + kVectors * kLanes / 2;
  static constexpr int kPlanePitch = kRowPitch * (Shape::kBinRows + Shape::kRowTaps - 1);

  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute.
  typedef Real Vector __attribute__((vector_size(32)));

  /// Adds points to a window whose corner is `corner` cells into their bin.
  static void spread(const KernelTable<Real>& kernel, std::span<const Sample<Real>> samples,
                     const Complex<Real>* strengths, const PerSlot<int>& corner,
                     Complex<Real>* cells) {
    vectorized([&] {
      for (const Sample<Real>& sample : samples)
        spread_one(kernel, sample, *strengths++, cells + offset(sample, corner));
    });
  }

  static void interpolate(const KernelTable<Real>& kernel, std::span<const Sample<Real>> samples,
                          const Complex<Real>* cells, const PerSlot<int>& corner,
                          Complex<Real>* values) {
    vectorized([&] {
      for (const Sample<Real>& sample : samples)
        values[sample.index] = interpolate_one(kernel, sample, cells + offset(sample, corner));
    });
  }

 private:
  static int offset(const Sample<Real>& sample, const PerSlot<int>& corner) {
    const PerSlot<int> cell = Shape::cell_in_bin(sample);
    return (cell[0] - corner[0]) * kPlanePitch + (cell[1] - corner[1]) * kRowPitch + cell[2] -
           corner[2];
  }

  struct Line {
    Vector vectors[kVectors];  // NOLINT(modernize-avoid-c-arrays): std::array would lose it too.
  };

  static void spread_one(const KernelTable<Real>& kernel, const Sample<Real>& sample,
                         const Complex<Real>& strength, Complex<Real>* first) {
    const auto planes = Shape::template weights<0>(kernel, sample);
    const auto rows = Shape::template weights<1>(kernel, sample);
    const auto columns = Shape::template weights<2>(kernel, sample);
    std::array<Complex<Real>, kVectors * kLanes / 2> taps{};
    for (int k = 0; k < Width; ++k) taps[k] = columns[k] * strength;
    Line line;
    std::memcpy(&line, taps.data(), sizeof(line));
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Line scaled;
      for (int v = 0; v < kVectors; ++v) scaled.vectors[v] = planes[p] * line.vectors[v];
      for (int r = 0; r < Shape::kRowTaps; ++r) {
        for (int v = 0; v < kVectors; ++v) {
          void* const address = first + p * kPlanePitch + r * kRowPitch + v * kLanes / 2;
          Vector cells;
          std::memcpy(&cells, address, sizeof(cells));
          cells += rows[r] * scaled.vectors[v];
          std::memcpy(address, &cells, sizeof(cells));
        }
      }
    }
  }

  /// The lanes past the last tap are read but not used.
  static Complex<Real> interpolate_one(const KernelTable<Real>& kernel, const Sample<Real>& sample,
                                       const Complex<Real>* first) {
    const auto planes = Shape::template weights<0>(kernel, sample);
    const auto rows = Shape::template weights<1>(kernel, sample);
    const auto columns = Shape::template weights<2>(kernel, sample);
    Line line{};
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Line plane{};
      for (int r = 0; r < Shape::kRowTaps; ++r) {
        for (int v = 0; v < kVectors; ++v) {
          Vector cells;
          std::memcpy(&cells, first + p * kPlanePitch + r * kRowPitch + v * kLanes / 2,
                      sizeof(cells));
          plane.vectors[v] += rows[r] * cells;
        }
      }
      for (int v = 0; v < kVectors; ++v) line.vectors[v] += planes[p] * plane.vectors[v];
    }
    Complex<Real> sum{};
    for (int k = 0; k < Width; ++k) {
      const Vector& vector = line.vectors[2 * k / kLanes];
      sum.add(columns[k], {vector[2 * k % kLanes], vector[2 * k % kLanes + 1]});
    }
    return sum;
  }
};

}  // namespace batten::detail::host
