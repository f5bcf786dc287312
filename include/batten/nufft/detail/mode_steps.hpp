// The steps between the caller's modes and the fine grid's, which undo the kernel's blur.
#pragma once

#include <numbers>

#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail {

/// Writes 1 / spectrum at each |k| of an axis.
template <class Real>
struct TabulateCorrections {
  KernelSpectrum spectrum;
  int cells;
  Real* corrections;

  BATTEN_INLINE void operator()(Index k) const {
    corrections[k] =
        static_cast<Real>(1 / spectrum.at(2 * std::numbers::pi * static_cast<double>(k) / cells));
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
  };

  /// For the caller's i-th mode.
  BATTEN_INLINE Entry operator[](Index i) const {
    Entry entry{0, 1};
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
    return entry;
  }
};

template <class Real>
struct ExtractModes {
  ModeMap<Real> map;
  const Complex<Real>* grid;
  Complex<Real>* modes;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [cell, correction] = map[i];
    modes[i] = correction * grid[cell];
  }
};

template <class Real>
struct InsertModes {
  ModeMap<Real> map;
  const Complex<Real>* modes;
  Complex<Real>* grid;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [cell, correction] = map[i];
    grid[cell] = correction * modes[i];
  }
};

}  // namespace batten::detail
