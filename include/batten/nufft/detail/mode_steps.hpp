// The steps between the caller's modes and the fine grid's, which undo the kernel's blur.
#pragma once

#include <array>
#include <numbers>

#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/layout.hpp>
#include <batten/nufft/detail/mode_batch.hpp>

namespace batten::detail::nufft {

/// Writes 1 / spectrum at each |k| of an axis.
template <class Real>
struct TabulateCorrections {
  KernelSpectrum spectrum;
  int cells;
  Real* corrections;

  BATTEN_INLINE void operator()(Index k) const { write<1>(static_cast<int>(k)); }

  /// N entries from `first` on.
  template <int N>
  BATTEN_INLINE void write(int first) const {
    std::array<double, N> frequencies;
    for (int i = 0; i < N; ++i) frequencies[i] = 2 * std::numbers::pi * (first + i) / cells;
    const std::array<double, N> values = spectrum.at(frequencies);
    for (int i = 0; i < N; ++i) corrections[first + i] = static_cast<Real>(1 / values[i]);
  }
};

template <class Real>
struct ModeMap {
  PerSlot<Divisor> modes;
  PerSlot<int> cells;
  PerSlot<const Real*> corrections;  ///< Null for a slot that is not used.
  bool fft_order;

  struct Entry {
    Index cell;
    Real correction;
    Index vector;
  };

  [[nodiscard]] BATTEN_INLINE Index cell_count() const {
    return Index{cells[0]} * cells[1] * cells[2];
  }

  [[nodiscard]] BATTEN_INLINE int count(int slot) const {
    return static_cast<int>(modes[slot].value());
  }

  /// For the i-th mode of the caller's vectors.
  BATTEN_INLINE Entry operator[](Index i) const {
    Entry entry{0, 1, 0};
    Index stride = 1;
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot >= 0; --slot) {
      if (corrections[slot] == nullptr) continue;
      const auto count = static_cast<int>(modes[slot].value());
      const auto place = static_cast<int>(modes[slot].divide(i));
      const int in_fft_order = place < count - count / 2 ? place : place - count;
      const int k = fft_order ? in_fft_order : place - count / 2;
      entry.cell += stride * (k < 0 ? k + cells[slot] : k);
      entry.correction *= corrections[slot][k < 0 ? -k : k];
      stride *= cells[slot];
    }
    entry.vector = i;
    return entry;
  }

  /// The caller's index of the mode k along a slot, or -1.
  [[nodiscard]] BATTEN_INLINE int place_of(int slot, int k) const {
    const auto count = static_cast<int>(modes[slot].value());
    if (k < -(count / 2) || k >= count - count / 2) return -1;
    if (!fft_order) return k + count / 2;
    return k < 0 ? k + count : k;
  }
};

/// A call takes an element of the output.
template <class Real>
struct ExtractModes {
  ModeMap<Real> map;
  const Complex<Real>* grids;
  ModeOutput<Real> output;

  BATTEN_INLINE void operator()(Index i) const {
    const auto entry = map[i];
    output.store(i, entry.vector, [&](Index vector) {
      return entry.correction * grids[vector * map.cell_count() + entry.cell];
    });
  }
};

/// ExtractModes' transpose, which writes zeros in all other cells in the same pass. A
/// call takes one cell in each of kParts equal parts of a grid.
template <class Real>
struct FillGrid {
  static constexpr int kParts = 4;  ///< It divides a bin, and so the grid's first axis.

  ModeMap<Real> map;
  int first_slot;
  PerSlot<Divisor> part;  ///< Its cells along each slot.
  ModeInput<Real> input;
  Complex<Real>* grids;

  [[nodiscard]] BATTEN_INLINE Index part_size() const {
    return part[0].value() * part[1].value() * part[2].value();
  }

  BATTEN_INLINE void operator()(Index i) const {
    Line line{0, 1, 1, true};
    Index rest = i;
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot > 0; --slot) {
      if (slot > first_slot && map.corrections[slot] != nullptr)
        line = narrowed(line, slot, static_cast<int>(part[slot].divide(rest)));
    }
    const Index first_cell = part[first_slot].divide(rest);
    const Index vector = rest;
    std::array<Complex<Real>, kParts> values{};
    if (line.has_modes) {
      std::array<Line, kParts> own;
      BATTEN_UNROLL
      for (int p = 0; p < kParts; ++p) {
        own[p] =
            narrowed(line, first_slot, static_cast<int>(first_cell + p * part[first_slot].value()));
      }
      values = input.template load<kParts>(
          vector, [&](int p) { return own[p].has_modes ? own[p].first : -1; });
      BATTEN_UNROLL
      for (int p = 0; p < kParts; ++p) values[p] = own[p].correction * values[p];
    }
    Complex<Real>* const first = grids + i + vector * (kParts - 1) * part_size();
    BATTEN_UNROLL
    for (int p = 0; p < kParts; ++p) first[p * part_size()] = values[p];
  }

 private:
  /// The modes that are left once the later slots' cells are chosen.
  struct Line {
    Index first;
    Index stride;
    Real correction;
    bool has_modes;
  };

  [[nodiscard]] BATTEN_INLINE Line narrowed(Line line, int slot, int cell) const {
    const int k = cell < map.cells[slot] / 2 ? cell : cell - map.cells[slot];
    const int place = map.place_of(slot, k);
    if (place < 0) return {0, 0, 0, false};
    return {line.first + place * line.stride, line.stride * map.modes[slot].value(),
            line.correction * map.corrections[slot][k < 0 ? -k : k], line.has_modes};
  }
};

}  // namespace batten::detail::nufft
