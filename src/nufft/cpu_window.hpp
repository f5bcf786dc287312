// The CPU's spreading and interpolation of the points of one bin, in a copy of the cells that they
// reach. The copy stays in cache, does not wrap, and has room for whole SIMD vectors. Each of a
// batch's vectors has a window, and they share the points' weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <batten/core/detail/parallel.hpp>
#include <batten/nufft/detail/layout.hpp>

#include "src/nufft/complex_lanes.hpp"

namespace batten::detail::nufft::host {

/// A box of cells at the start of a window's memory, and where it lies in the grid.
struct WindowBox {
  PerSlot<int> origin;
  PerSlot<int> extent;
  int row_pitch;
  int plane_pitch;

  /// Calls f(the row's offset in the window, the offset of its column 0 in the grid).
  template <class F>
  void for_each_row(const GridLayout& layout, F f) const {
    const WindowBox box = *this;  // The compiler can see that no store changes a local.
    const PerSlot<int> cells = layout.cells;
    for (int plane = 0; plane < box.extent[0]; ++plane) {
      const Index first_row = Index{wrapped(box.origin[0] + plane, cells[0])} * cells[1];
      for (int row = 0, grid_row = wrapped(box.origin[1], cells[1]); row < box.extent[1]; ++row) {
        f(plane * box.plane_pitch + row * box.row_pitch, (first_row + grid_row) * cells[2]);
        grid_row = grid_row + 1 == cells[1] ? 0 : grid_row + 1;
      }
    }
  }

  /// Calls f(offset in the window, offset in the grid, count) for each unbroken run of cells.
  template <class F>
  void for_each_run(const GridLayout& layout, F f) const {
    for_each_row(layout, [&](int own, Index row) {
      for (int done = 0, column = origin[2]; done < extent[2]; column = 0) {
        const int count = std::min(extent[2] - done, layout.cells[2] - column);
        f(own + done, row + column, count);
        done += count;
      }
    });
  }
};

/// What a window needs beside its points.
template <class Real>
struct WindowContext {
  const KernelTable<Real>& kernel;
  const Sample<Real>* end;  ///< Of all the samples.
  Index points;             ///< Their number.
  int vectors;
  PerSlot<int> corner;  ///< How far the window starts into the points' bin.
};

/// The weights of a few consecutive samples. They are evaluated together, a sample in each lane.
template <class Real, int Rank, int Width>
class WeightBatch {
 public:
  static constexpr int kSize = 32;

  void evaluate(const KernelTable<Real>& kernel, std::span<const Sample<Real>> samples) {
    std::array<std::array<Real, kSize>, Rank> offsets{};
    for (int i = 0; i < std::ssize(samples); ++i) {
      for (int axis = 0; axis < Rank; ++axis)
        offsets[axis][i] = samples[i].offset(slot_of_axis(Rank, axis));
    }
    for (int axis = 0; axis < Rank; ++axis) {
      for (int first = 0; first < std::ssize(samples); first += kLanes<Real>) {
        Vector t;
        std::memcpy(&t, &offsets[axis][first], sizeof(t));
        for (int pair = 0; pair < (Width + 1) / 2; ++pair)
          evaluate_pair(kernel, t, axis, pair, first);
      }
    }
  }

  [[nodiscard]] Real plane(int i, int tap) const { return Rank >= 2 ? weights_[0][tap][i] : 1; }
  [[nodiscard]] Real row(int i, int tap) const {
    return Rank == 3 ? weights_[Rank / 2][tap][i] : 1;
  }
  [[nodiscard]] Real column(int i, int tap) const { return weights_[Rank - 1][tap][i]; }

 private:
  using Vector = typename ComplexLanes<Real>::Vector;

  /// As KernelTable::weights, for a tap and its mirror image.
  void evaluate_pair(const KernelTable<Real>& kernel, const Vector& t, int axis, int pair,
                     int first) {
    Vector even = kernel.even[0][pair] - Vector{};
    Vector odd = kernel.odd[0][pair] - Vector{};
    for (int term = 1; term < terms_for(Width); ++term) {
      even = even * (t * t) + kernel.even[term][pair];
      odd = odd * (t * t) + kernel.odd[term][pair];
    }
    const Vector mirrored = even - t * odd;
    const Vector own = even + t * odd;
    std::memcpy(&weights_[axis][Width - 1 - pair][first], &mirrored, sizeof(Vector));
    std::memcpy(&weights_[axis][pair][first], &own, sizeof(Vector));
  }

  alignas(sizeof(Vector)) std::array<std::array<std::array<Real, kSize>, Width>, Rank> weights_;
};

template <class Real, int Rank, int Width>
class Window {
  using Shape = Footprint<Real, Rank, Width>;
  using Samples = std::span<const Sample<Real>>;
  using Weights = WeightBatch<Real, Rank, Width>;

  static constexpr int kTapsPerVector = kLanes<Real> / 2;
  static constexpr int kVectors = ceil_div(Width, kTapsPerVector);  // For a row's taps.

 public:
  static constexpr int kRowPitch = Shape::kBinColumns + kVectors * kTapsPerVector;
  static constexpr int kPlanePitch = kRowPitch * (Shape::kBinRows + Shape::kRowTaps - 1);
  static constexpr int kSize = kPlanePitch * (Shape::kBinPlanes + Shape::kPlaneTaps - 1);

  static void spread(const WindowContext<Real>& context, Samples samples,
                     const Strengths<Real>& strengths, Complex<Real>* cells) {
    for_each_sample(context, samples, strengths.values, [=](int vector, const Point& point) {
      const Real weight = strengths.weights != nullptr ? strengths.weights[point.index] : 1;
      spread_one(point, weight * strengths.at(vector, point.index), cells + point.offset);
    });
  }

  static void interpolate(const WindowContext<Real>& context, Samples samples,
                          const Complex<Real>* cells, Complex<Real>* values) {
    for_each_sample(
        context, samples, values, [=, points = context.points](int vector, const Point& point) {
          values[vector * points + point.index] = interpolate_one(point, cells + point.offset);
        });
  }

  static void copy_from_grid(const GridLayout& layout, const WindowBox& box,
                             const Complex<Real>* grid, Complex<Real>* cells) {
    for_each_run(layout, box, [=](int to, Index from, auto count) {
      std::memcpy(cells + to, grid + from, count * sizeof(Complex<Real>));
    });
  }

  static void add_to_grid(const GridLayout& layout, const WindowBox& box,
                          const Complex<Real>* cells, Complex<Real>* grid) {
    for_each_run(layout, box, [=](int from, Index to, auto count) {
      int i = 0;
      for (; i + kTapsPerVector <= count; i += kTapsPerVector) {
        Vector added;
        std::memcpy(&added, cells + from + i, sizeof(added));
        add(added, grid + to + i);
      }
      for (; i < count; ++i) grid[to + i].add(1, cells[from + i]);
    });
  }

 private:
  using Vector = typename ComplexLanes<Real>::Vector;

  static constexpr std::make_index_sequence<kLanes<Real>> kEveryLane{};

  /// A complex number for each of a row's taps, and then padding.
  struct Row {
    Vector vectors[kVectors];  // NOLINT(modernize-avoid-c-arrays): std::array would lose it too.
  };

  struct Point {
    const Weights& weights;
    int place;  ///< In the batch.
    std::uint32_t index;
    int offset;  ///< Of its first tap, in the windows.
  };

  /// WindowBox::for_each_run, where the usual counts are constants.
  template <class F>
  static void for_each_run(const GridLayout& layout, const WindowBox& box, F f) {
    constexpr int kBinReach = Shape::kBinColumns + Width - 1;
    vectorized([&] {
      if (box.origin[2] + box.extent[2] > layout.cells[2]) return box.for_each_run(layout, f);
      const auto rows_of = [&](auto count) {
        box.for_each_row(layout, [&](int own, Index row) { f(own, row + box.origin[2], count); });
      };
      if (box.extent[2] == Width) return rows_of(std::integral_constant<int, Width>());
      rows_of(std::integral_constant<int, kBinReach>());
    });
  }

  /// `data` is the caller's array, whose entries are fetched a batch ahead.
  template <class Visit>
  static void for_each_sample(const WindowContext<Real>& context, Samples samples,
                              const Complex<Real>* data, Visit visit) {
    vectorized([&] {
      Weights weights;
      for (std::size_t first = 0; first < samples.size(); first += Weights::kSize) {
        const Samples batch =
            samples.subspan(first, std::min<std::size_t>(Weights::kSize, samples.size() - first));
        weights.evaluate(context.kernel, batch);
        for (int vector = 0; vector < context.vectors; ++vector) {
          const Complex<Real>* const own = data + vector * context.points;
          for (int i = 0; i < std::ssize(batch); ++i) {
            const Sample<Real>* const sample = &batch[i];
            if (context.end - sample > Weights::kSize)
              __builtin_prefetch(own + sample[Weights::kSize].index);
            visit(vector, Point{weights, i, sample->index,
                                vector * kSize + offset(*sample, context.corner)});
          }
        }
      }
    });
  }

  static int offset(const Sample<Real>& sample, const PerSlot<int>& corner) {
    int offset = sample.cell(2) - corner[2];
    if constexpr (Rank >= 2) offset += (sample.cell(0) - corner[0]) * kPlanePitch;
    if constexpr (Rank == 3) offset += (sample.cell(1) - corner[1]) * kRowPitch;
    return offset;
  }

  /// Replaces one tap's two lanes of a row with those of `from`.
  template <std::size_t Tap, std::size_t... Lane>
  static void set_tap(Row& row, const Vector& from, std::index_sequence<Lane...> /*lanes*/) {
    Vector& own = row.vectors[Tap / kTapsPerVector];
    own = __builtin_shufflevector(
        own, from, (Lane / 2 == Tap % kTapsPerVector ? Lane + kLanes<Real> : Lane)...);
  }

  /// Each column's weight twice, and then zeros.
  static void load_columns(const Point& point, Row& columns) {
    [&]<std::size_t... Tap>(std::index_sequence<Tap...>) {
      (set_tap<Tap>(columns, point.weights.column(point.place, Tap) - Vector{}, kEveryLane), ...);
    }(std::make_index_sequence<Width>());
  }

  template <std::size_t... Lane>
  static void fill(Vector& parts, const Complex<Real>& z, std::index_sequence<Lane...> /*lanes*/) {
    parts = __builtin_shufflevector(z.re - Vector{}, z.im - Vector{},
                                    (Lane + Lane % 2 * kLanes<Real>)...);
  }

  static void add(const Vector& added, void* cells) {
    Vector sum;
    std::memcpy(&sum, cells, sizeof(sum));
    sum += added;
    std::memcpy(cells, &sum, sizeof(sum));
  }

  static void spread_one(const Point& point, const Complex<Real>& strength, Complex<Real>* first) {
    Row scaled{};
    load_columns(point, scaled);
    Vector parts;
    fill(parts, strength, kEveryLane);
    for (Vector& vector : scaled.vectors) vector *= parts;
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Row plane;
      for (int v = 0; v < kVectors; ++v)
        plane.vectors[v] = point.weights.plane(point.place, p) * scaled.vectors[v];
      for (int r = 0; r < Shape::kRowTaps; ++r) {
        const Real weight = point.weights.row(point.place, r);
        for (int v = 0; v < kVectors; ++v)
          add(weight * plane.vectors[v],
              first + p * kPlanePitch + r * kRowPitch + v * kTapsPerVector);
      }
    }
  }

  /// Sets `sum` to the weighted row if `starts`, and else adds that.
  static void accumulate(bool starts, Real weight, const void* row, Row& sum) {
    for (int v = 0; v < kVectors; ++v) {
      Vector cells;
      std::memcpy(&cells, static_cast<const std::byte*>(row) + v * sizeof(cells), sizeof(cells));
      sum.vectors[v] = starts ? weight * cells : sum.vectors[v] + weight * cells;
    }
  }

  static Complex<Real> interpolate_one(const Point& point, const Complex<Real>* first) {
    Row line{};
    BATTEN_UNROLL_ON_CPU
    for (int p = 0; p < Shape::kPlaneTaps; ++p) {
      Row plane{};
      for (int r = 0; r < Shape::kRowTaps; ++r)
        accumulate(r == 0, point.weights.row(point.place, r),
                   first + p * kPlanePitch + r * kRowPitch, plane);
      accumulate(p == 0, point.weights.plane(point.place, p), &plane, line);
    }
    // The padding was read from cells that may hold anything.
    [&]<std::size_t... Extra>(std::index_sequence<Extra...>) {
      (set_tap<Width + Extra>(line, Vector{}, kEveryLane), ...);
    }(std::make_index_sequence<kVectors * kTapsPerVector - Width>());
    Row columns{};
    load_columns(point, columns);
    Vector sum = line.vectors[0] * columns.vectors[0];
    for (int v = 1; v < kVectors; ++v) sum += line.vectors[v] * columns.vectors[v];
    Complex<Real> total{sum[0], sum[1]};
    for (int k = 1; k < kTapsPerVector; ++k) total.add(1, {sum[2 * k], sum[2 * k + 1]});
    return total;
  }
};

}  // namespace batten::detail::nufft::host
