// The places that a pass of the CPU's FFT reads and writes. Each kind names a group of lines, one
// for each lane, and has load(i) and store(i, z) for the lines' i-th numbers.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <vector>

#include <batten/nufft/detail/mode_steps.hpp>

#include "src/nufft/complex_lanes.hpp"

namespace batten::detail::nufft::host {

/// Consecutive rows of the grid.
template <class Real>
struct Rows {
  Complex<Real>* first;
  Index pitch;

  [[nodiscard]] ComplexLanes<Real> load(int i) const {
    return ComplexLanes<Real>::load(first + i, pitch);
  }
  void store(int i, const ComplexLanes<Real>& z) const { z.store(first + i, pitch); }
};

/// Lines of the grid that start in consecutive cells.
template <class Real>
struct Columns {
  Complex<Real>* first;
  Index stride;

  [[nodiscard]] ComplexLanes<Real> load(int i) const {
    return ComplexLanes<Real>::load(first + i * stride);
  }
  void store(int i, const ComplexLanes<Real>& z) const { z.store(first + i * stride); }
};

/// exp(2 pi i row column / (rows columns)), for the cells of a matrix. Its tables are about as long
/// as the matrix's sides.
template <class Real>
class Twiddles {
 public:
  Twiddles(int rows, int columns)
      : fine_bits_(static_cast<int>(std::bit_width(static_cast<unsigned>(columns)))) {
    const Index count = Index{rows} * columns;
    const auto exact = [count](Index power) {
      const long double angle = 2 * std::numbers::pi_v<long double> * power / count;
      return Complex<long double>{std::cos(angle), std::sin(angle)}.as<double>();
    };
    for (Index power = 0; power < Index{1} << fine_bits_; ++power) fine_.push_back(exact(power));
    for (Index power = 0; power < count; power += std::ssize(fine_))
      coarse_.push_back(exact(power));
    for (Index row = 0; row < rows; ++row) {
      for (int lane = 0; lane < kLanes<Real>; ++lane) first_columns_.push_back(root(row * lane));
    }
  }

  /// For consecutive columns.
  [[nodiscard]] ComplexLanes<Real> at(Index row, int first_column) const {
    return ComplexLanes<Real>::filled(root(row * first_column)) *
           ComplexLanes<Real>::load(&first_columns_[row * kLanes<Real>]);
  }

 private:
  [[nodiscard]] Complex<Real> root(Index power) const {
    const Index low = power & ((Index{1} << fine_bits_) - 1);
    return (coarse_[power >> fine_bits_] * fine_[low]).template as<Real>();
  }

  int fine_bits_;
  std::vector<Complex<double>> fine_;
  std::vector<Complex<double>> coarse_;
  std::vector<Complex<Real>> first_columns_;
};

/// Columns whose numbers are multiplied by twiddles on the way in or out.
template <class Real>
struct TwiddledColumns {
  Columns<Real> columns;
  const Twiddles<Real>* twiddles;
  int first_column;
  Real sign;

  [[nodiscard]] ComplexLanes<Real> load(int i) const { return twiddle(i) * columns.load(i); }
  void store(int i, const ComplexLanes<Real>& z) const { columns.store(i, twiddle(i) * z); }

 private:
  [[nodiscard]] ComplexLanes<Real> twiddle(int i) const {
    const ComplexLanes<Real> root = twiddles->at(i, first_column);
    return {root.re, sign * root.im};
  }
};

/// The frequency of a cell along a slot.
template <class Real>
int frequency_of(const ModeMap<Real>& map, int slot, int cell) {
  return cell < map.cells[slot] / 2 ? cell : cell - map.cells[slot];
}

/// The modes of consecutive cells along the last slot, within any one of the caller's rows. A lane
/// that has no mode loads 0 and stores nothing.
template <class Real>
class ModeLanes {
 public:
  ModeLanes(const ModeMap<Real>& map, int first_cell) : map_(map), first_cell_(first_cell) {
    const int k = frequency_of(map, 2, first_cell);
    first_place_ = map.place_of(2, k);
    is_whole_ = first_place_ >= 0 && map.place_of(2, k + kLanes<Real> - 1) >= 0;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      const int own = is_whole_ ? k + lane : frequency_of(map, 2, first_cell + lane);
      corrections_[lane] = is_whole_ || place(lane) >= 0 ? map.corrections[2][std::abs(own)] : 0;
    }
  }

  /// `row` is the offset of a row in the one vector of `input`, and `correction` is that of the
  /// other slots.
  [[nodiscard]] ComplexLanes<Real> load(const ModeInput<Real>& input, Index row,
                                        Real correction) const {
    const ComplexLanes<Real> z = corrected(read(input.modes + row), correction);
    return input.maps != nullptr ? read(input.maps + row) * z : z;
  }

  void store(const ModeOutput<Real>& output, Index row, Real correction,
             const ComplexLanes<Real>& value) const {
    ComplexLanes<Real> z = corrected(value, correction);
    if (output.maps != nullptr) z = conj(read(output.maps + row)) * z;
    if (output.adds) z = read(output.modes + row) + z;
    write(output.modes + row, z);
  }

 private:
  [[nodiscard]] ComplexLanes<Real> read(const Complex<Real>* row) const {
    if (is_whole_) return ComplexLanes<Real>::load(row + first_place_);
    std::array<Complex<Real>, kLanes<Real>> some{};
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      if (place(lane) >= 0) some[lane] = row[place(lane)];
    }
    return ComplexLanes<Real>::load(some.data());
  }

  void write(Complex<Real>* row, const ComplexLanes<Real>& z) const {
    if (is_whole_) return z.store(row + first_place_);
    std::array<Complex<Real>, kLanes<Real>> some;
    z.store(some.data());
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      if (place(lane) >= 0) row[place(lane)] = some[lane];
    }
  }

  [[nodiscard]] int place(int lane) const {
    return map_.place_of(2, frequency_of(map_, 2, first_cell_ + lane));
  }

  [[nodiscard]] ComplexLanes<Real> corrected(const ComplexLanes<Real>& z, Real correction) const {
    return {correction * corrections_ * z.re, correction * corrections_ * z.im};
  }

  const ModeMap<Real>& map_;
  int first_cell_;
  int first_place_;
  bool is_whole_;
  typename ComplexLanes<Real>::Vector corrections_{};
};

// The caller's modes, which are multiplied by their corrections on the way in or out. `Mode` is
// Complex<Real>, or const if they are only loaded.

/// In 2-D and 3-D, lines along the first axis. Only numbers that are modes along it may be used.
template <class Real, class Mode>
struct ModeColumns {
  ModeLanes<Real> lanes;
  const ModeMap<Real>& map;
  ModeBatch<Real, Mode> modes;
  Index first_row;
  Real row_correction;  ///< That of the middle slot.

  [[nodiscard]] ComplexLanes<Real> load(int i) const {
    return lanes.load(modes, row(i), correction(i));
  }
  void store(int i, const ComplexLanes<Real>& z) const {
    lanes.store(modes, row(i), correction(i), z);
  }

 private:
  [[nodiscard]] Index row(int i) const {
    return first_row +
           Index{map.place_of(0, frequency_of(map, 0, i))} * map.count(1) * map.count(2);
  }
  [[nodiscard]] Real correction(int i) const {
    return row_correction * map.corrections[0][std::abs(frequency_of(map, 0, i))];
  }
};

/// In 1-D, the modes of every `stride`-th cell.
template <class Real, class Mode>
struct StridedModes {
  const ModeMap<Real>& map;
  ModeBatch<Real, Mode> modes;
  int first_cell;
  int stride;

  [[nodiscard]] ComplexLanes<Real> load(int i) const { return lanes(i).load(modes, 0, 1); }
  void store(int i, const ComplexLanes<Real>& z) const { lanes(i).store(modes, 0, 1, z); }

 private:
  [[nodiscard]] ModeLanes<Real> lanes(int i) const { return {map, first_cell + i * stride}; }
};

}  // namespace batten::detail::nufft::host
