// The CPU's spreading and interpolation of the points of one bin, in a copy of the cells that they
// reach. The copy stays in cache, does not wrap, and has room for whole vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include <batten/core/detail/parallel.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft::host {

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

inline constexpr int kVectorBytes = 32;

/// A KernelTable with a lane for each tap, or two for the parts of a complex number, and then
/// zeros.
template <class Real>
struct LaneTable {
  using Table = KernelTable<Real>;
  using Lanes = std::array<Real, round_up(2 * Table::kWidest, kVectorBytes / int{sizeof(Real)})>;

  LaneTable(const Table& table, int width, int lanes_per_tap) {
    for (int term = 0; term < terms_for(width); ++term) {
      for (int lane = 0; lane < width * lanes_per_tap; ++lane) {
        const int tap = lane / lanes_per_tap;
        const int pair = std::min(tap, width - 1 - tap);
        even[term][lane] = table.even[term][pair];
        odd[term][lane] = tap == pair ? table.odd[term][pair] : -table.odd[term][pair];
      }
    }
  }

  std::array<Lanes, terms_for(Table::kWidest)> even{};
  std::array<Lanes, terms_for(Table::kWidest)> odd{};
};

/// What a window needs beside its points.
template <class Real>
struct WindowContext {
  LaneTable<Real> single;
  LaneTable<Real> paired;
  const Sample<Real>* end;  ///< Of all the samples.
  PerSlot<int> corner;      ///< How far the window starts into the points' bin.
};

template <class Real, int Rank, int Width>
class Window {
  using Shape = Footprint<Real, Rank, Width>;
  using Samples = std::span<const Sample<Real>>;

  static constexpr int kLanes = kVectorBytes / sizeof(Real);
  static constexpr int kVectors = ceil_div(2 * Width, kLanes);  // For a row's complex taps.

 public:
  static constexpr int kRowPitch = Shape::kBinColumns + kVectors * kLanes / 2;
  static constexpr int kPlanePitch = kRowPitch * (Shape::kBinRows + Shape::kRowTaps - 1);

  static void spread(const WindowContext<Real>& context, Samples samples,
                     const Complex<Real>* strengths, Complex<Real>* cells) {
    constexpr int kAhead = 12;
    vectorized([&] {
      for (const Sample<Real>& sample : samples) {
        if (context.end - &sample > kAhead) __builtin_prefetch(strengths + (&sample)[kAhead].index);
        spread_one(Weights(context, sample), strengths[sample.index],
                   cells + offset(sample, context.corner));
      }
    });
  }

  static void interpolate(const WindowContext<Real>& context, Samples samples,
                          const Complex<Real>* cells, Complex<Real>* values) {
    vectorized([&] {
      for (const Sample<Real>& sample : samples)
        values[sample.index] =
            interpolate_one(Weights(context, sample), cells + offset(sample, context.corner));
    });
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute.
  typedef Real Vector __attribute__((vector_size(kVectorBytes)));

  template <int Count>
  struct Line {
    Vector vectors[Count];  // NOLINT(modernize-avoid-c-arrays): std::array would lose it too.

    Real operator[](int lane) const { return vectors[lane / kLanes][lane % kLanes]; }

    /// As KernelTable::weights.
    void evaluate(const LaneTable<Real>& table, Real t) {
      for (int v = 0; v < Count; ++v) {
        Vector even{};
        Vector odd{};
        for (int term = 0; term < terms_for(Width); ++term) {
          Vector next;
          std::memcpy(&next, &table.even[term][v * kLanes], sizeof(next));
          even = term == 0 ? next : even * (t * t) + next;
          std::memcpy(&next, &table.odd[term][v * kLanes], sizeof(next));
          odd = term == 0 ? next : odd * (t * t) + next;
        }
        vectors[v] = even + t * odd;
      }
    }
  };

  struct Weights {
    Weights(const WindowContext<Real>& context, const Sample<Real>& sample) {
      if constexpr (Rank >= 2) planes.evaluate(context.single, sample.offset(0));
      if constexpr (Rank == 3) rows.evaluate(context.single, sample.offset(1));
      columns.evaluate(context.paired, sample.offset(2));
    }

    [[nodiscard]] Real plane(int p) const { return Rank >= 2 ? planes[p] : 1; }
    [[nodiscard]] Real row(int r) const { return Rank == 3 ? rows[r] : 1; }

    Line<ceil_div(Width, kLanes)> planes{};
    Line<ceil_div(Width, kLanes)> rows{};
    Line<kVectors> columns{};
  };

  static int offset(const Sample<Real>& sample, const PerSlot<int>& corner) {
    const PerSlot<int> cell = Shape::cell_in_bin(sample);
    return (cell[0] - corner[0]) * kPlanePitch + (cell[1] - corner[1]) * kRowPitch + cell[2] -
           corner[2];
  }

  static void spread_one(const Weights& weights, const Complex<Real>& strength,
                         Complex<Real>* first) {
    std::array<Complex<Real>, kLanes / 2> copies;
    copies.fill(strength);
    Vector parts;
    std::memcpy(&parts, copies.data(), sizeof(parts));
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Line<kVectors> line;
      for (int v = 0; v < kVectors; ++v)
        line.vectors[v] = weights.plane(p) * (parts * weights.columns.vectors[v]);
      for (int r = 0; r < Shape::kRowTaps; ++r) {
        for (int v = 0; v < kVectors; ++v) {
          void* const address = first + p * kPlanePitch + r * kRowPitch + v * kLanes / 2;
          Vector cells;
          std::memcpy(&cells, address, sizeof(cells));
          cells += weights.row(r) * line.vectors[v];
          std::memcpy(address, &cells, sizeof(cells));
        }
      }
    }
  }

  /// The lanes past the last tap are read but not used.
  static Complex<Real> interpolate_one(const Weights& weights, const Complex<Real>* first) {
    Line<kVectors> line{};
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Line<kVectors> plane{};
      for (int r = 0; r < Shape::kRowTaps; ++r) {
        for (int v = 0; v < kVectors; ++v) {
          Vector cells;
          std::memcpy(&cells, first + p * kPlanePitch + r * kRowPitch + v * kLanes / 2,
                      sizeof(cells));
          plane.vectors[v] += weights.row(r) * cells;
        }
      }
      for (int v = 0; v < kVectors; ++v) line.vectors[v] += weights.plane(p) * plane.vectors[v];
    }
    for (int v = 0; v < kVectors; ++v) line.vectors[v] *= weights.columns.vectors[v];
    Complex<Real> sum{};
    for (int k = 0; k < Width; ++k) sum.add(1, {line[2 * k], line[2 * k + 1]});
    return sum;
  }
};

}  // namespace batten::detail::nufft::host
