// The CPU's FFT of the fine grid, in passes over groups of lines. Going towards the modes, a pass
// keeps only the outputs that lead to one, and the last pass writes the caller's array. The adjoint
// is the same passes backwards, so it never reads a cell that it has not written.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <type_traits>
#include <utility>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/parallel.hpp>

#include "src/core/caches.hpp"
#include "src/nufft/cpu_lines.hpp"
#include "src/nufft/grid_fft.hpp"
#include "src/nufft/line_fft.hpp"

namespace batten::detail::nufft {
namespace {

using namespace host;

/// The numbers at the two ends of a line, which hold its modes.
struct Band {
  int length;
  int low_end;
  int high_begin;

  [[nodiscard]] static Band whole(int length) { return {length, length, length}; }

  template <class Real>
  [[nodiscard]] static Band of_modes(const ModeMap<Real>& map, int slot) {
    const int cells = map.cells.at(slot);
    return {cells, map.count(slot) - map.count(slot) / 2, cells - map.count(slot) / 2};
  }

  /// The same on a line of blocks of that many numbers.
  [[nodiscard]] Band in_blocks(int block) const {
    const int end = ceil_div(low_end, block);
    return {length / block, end, std::max(end, high_begin / block)};
  }

  [[nodiscard]] int size() const { return low_end + length - high_begin; }
  int operator[](Index i) const {
    return static_cast<int>(i < low_end ? i : i - low_end + high_begin);
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [begin, end] : {std::pair{0, low_end}, {high_begin, length}}) {
      for (int i = begin; i < end; ++i) visit(i);
    }
  }
};

/// One thread's room for a group of lines. A positive exponent is had by conjugating twice.
template <class Real>
class LineBuffer {
 public:
  LineBuffer(const LineFft<Real>& fft, int sign)
      : fft_(fft), flip_(static_cast<Real>(-sign)), lines_(cpu(1), fft.room()) {}

  /// The inputs outside their band are 0.
  template <class From, class To>
  void transform(const From& from, const Band& inputs, const To& to, const Band& outputs) const {
    ComplexLanes<Real>* const lines = lines_.data();
    const int* const places = fft_.places();
    const auto flipped = [flip = flip_](const ComplexLanes<Real>& z) {
      return ComplexLanes<Real>{z.re, flip * z.im};
    };
    inputs.for_each([&, from](int i) { lines[places[i]] = flipped(from.load(i)); });
    for (int i = inputs.low_end; i < inputs.high_begin; ++i)
      lines[places[i]] = ComplexLanes<Real>();
    fft_.run(lines);
    outputs.for_each([&, to](int i) { to.store(i, flipped(lines[i])); });
  }

 private:
  const LineFft<Real>& fft_;
  Real flip_;
  Buffer<ComplexLanes<Real>> lines_;  // From batten's own pool, which any thread may use.
};

/// The arguments of one transform. It goes to the grid if the modes are const.
template <class Real, class Mode>
struct Transform {
  static constexpr bool kToGrid = std::is_const_v<Mode>;

  int threads;
  int sign;
  Complex<Real>* grid;
  Mode* modes;

  /// ends(group) gives a group's lines on the grid's side, and on the modes' side. On the latter
  /// only the band is used.
  template <class Ends>
  void run_pass(const LineFft<Real>& fft, const Band& band, Index groups, Ends ends) const {
    constexpr int kCellsWorthAThread = 1 << 15;
    const Band whole = Band::whole(fft.length());
    const Index grain = ceil_div(kCellsWorthAThread / kLanes<Real>, fft.length());
    parallel_for(threads, groups, grain, [&](Index begin, Index end) {
      const LineBuffer<Real> buffer(fft, sign);
      vectorized([&] {
        for (Index group = begin; group < end; ++group) {
          const auto [grid_side, mode_side] = ends(group);
          if constexpr (kToGrid) {
            buffer.transform(mode_side, band, grid_side, whole);
          } else {
            buffer.transform(grid_side, whole, mode_side, band);
          }
        }
      });
    });
  }

  /// Calls the passes, which are given from the grid to the modes, in this transform's order.
  template <class First, class... Rest>
  static void in_order(First first, Rest... rest) {
    if constexpr (!kToGrid) first();
    if constexpr (sizeof...(Rest) > 0) in_order(rest...);
    if constexpr (kToGrid) first();
  }
};

/// The tables for lines of some lengths are kept between calls. Each costs about 90 bytes a number.
template <class Plan, class... Lengths>
std::shared_ptr<const Plan> cached(Lengths... lengths) {
  constexpr Index kIdleNumbers = Index{1} << 19;
  constexpr Index kLeastCost = kIdleNumbers / 32;
  using Cache = PlanCache<std::array<int, sizeof...(Lengths)>, const Plan, kIdleNumbers>;
  return trimmed_cache<Cache>().get(-1, {lengths...}, std::max(kLeastCost, (Index{lengths} + ...)),
                                    [&] { return std::make_shared<Plan>(lengths...); });
}

/// In 2-D and 3-D, one pass for each axis. The strided passes come last, where they are pruned.
template <class Real>
class AxisPasses {
 public:
  AxisPasses(const GridLayout& layout, const ModeMap<Real>& map) : layout_(layout), map_(map) {
    for (int slot = 0; slot < kSlots; ++slot) {
      if (uses_slot(layout.rank, slot))
        ffts_.at(slot) = cached<LineFft<Real>>(layout.cells.at(slot));
      bands_.at(slot) = Band::of_modes(map, slot);
    }
    column_groups_ = bands_[2].in_blocks(kLanes<Real>);
  }

  template <class Mode>
  void run(const Transform<Real, Mode>& transform) const {
    transform.in_order([&] { along_rows(transform); }, [&] { across_rows(transform); },
                       [&] { across_planes(transform); });
  }

 private:
  [[nodiscard]] int column_of(Index group) const {
    return kLanes<Real> * column_groups_[group % column_groups_.size()];
  }

  template <class Mode>
  void along_rows(const Transform<Real, Mode>& transform) const {
    const Index pitch = layout_.cells[2];
    const Index groups = layout_.cell_count() / (pitch * kLanes<Real>);
    transform.run_pass(*ffts_[2], bands_[2], groups, [&](Index group) {
      const Rows<Real> rows{transform.grid + group * kLanes<Real> * pitch, pitch};
      return std::pair{rows, rows};
    });
  }

  template <class Mode>
  void across_rows(const Transform<Real, Mode>& transform) const {
    if (layout_.rank < 3) return;
    const Index groups = Index{layout_.cells[0]} * column_groups_.size();
    transform.run_pass(*ffts_[1], bands_[1], groups, [&](Index group) {
      const auto plane = static_cast<int>(group / column_groups_.size());
      const Columns<Real> columns{transform.grid + layout_.offset(plane, 0, column_of(group)),
                                  layout_.cells[2]};
      return std::pair{columns, columns};
    });
  }

  template <class Mode>
  void across_planes(const Transform<Real, Mode>& transform) const {
    const Index groups = Index{bands_[1].size()} * column_groups_.size();
    transform.run_pass(*ffts_[0], bands_[0], groups, [&](Index group) {
      const int row = bands_[1][group / column_groups_.size()];
      const int column = column_of(group);
      const int k = layout_.rank == 3 ? frequency_of(map_, 1, row) : 0;
      return std::pair{
          Columns<Real>{transform.grid + layout_.offset(0, row, column), layout_.offset(1, 0, 0)},
          ModeColumns<Real, Mode>{map_,
                                  {map_, column},
                                  transform.modes + Index{map_.place_of(1, k)} * map_.count(2),
                                  layout_.rank == 3 ? map_.corrections[1][std::abs(k)] : 1}};
    });
  }

  GridLayout layout_;
  ModeMap<Real> map_;
  PerSlot<std::shared_ptr<const LineFft<Real>>> ffts_;
  PerSlot<Band> bands_{};
  Band column_groups_{};
};

/// In 1-D, the line is taken as a matrix, which gives the lanes and the threads many short lines:
/// an FFT of each column, twiddles, and an FFT of each row. The result is the spectrum's transpose.
template <class Real>
class MatrixPasses {
 public:
  MatrixPasses(const GridLayout& layout, const ModeMap<Real>& map)
      : map_(map),
        rows_(choose_rows(layout.cells[2])),
        columns_(layout.cells[2] / rows_),
        column_fft_(cached<LineFft<Real>>(rows_)),
        row_fft_(cached<LineFft<Real>>(columns_)),
        twiddles_(cached<Twiddles<Real>>(rows_, columns_)) {}

  template <class Mode>
  void run(const Transform<Real, Mode>& transform) const {
    transform.in_order([&] { along_columns(transform); }, [&] { along_rows(transform); });
  }

 private:
  /// Near the square root. A line has a whole number of squares of lanes.
  static int choose_rows(int cells) {
    const int squares = cells / (kLanes<Real> * kLanes<Real>);
    auto side = static_cast<int>(std::sqrt(squares));
    while (squares % side != 0) --side;
    return side * kLanes<Real>;
  }

  template <class Mode>
  void along_columns(const Transform<Real, Mode>& transform) const {
    transform.run_pass(*column_fft_, Band::whole(rows_), columns_ / kLanes<Real>, [&](Index group) {
      const int first = static_cast<int>(group) * kLanes<Real>;
      const Columns<Real> columns{transform.grid + first, columns_};
      return std::pair{columns, TwiddledColumns<Real>{columns, twiddles_.get(), first,
                                                      static_cast<Real>(transform.sign)}};
    });
  }

  template <class Mode>
  void along_rows(const Transform<Real, Mode>& transform) const {
    const Band band = Band::of_modes(map_, 2).in_blocks(rows_);
    transform.run_pass(*row_fft_, band, rows_ / kLanes<Real>, [&](Index group) {
      const int first = static_cast<int>(group) * kLanes<Real>;
      return std::pair{Rows<Real>{transform.grid + Index{first} * columns_, columns_},
                       StridedModes<Real, Mode>{map_, transform.modes, first, rows_}};
    });
  }

  ModeMap<Real> map_;
  int rows_;
  int columns_;
  std::shared_ptr<const LineFft<Real>> column_fft_;
  std::shared_ptr<const LineFft<Real>> row_fft_;
  std::shared_ptr<const Twiddles<Real>> twiddles_;
};

template <class Real, class Passes>
class CpuFft final : public GridFft<Real> {
 public:
  CpuFft(const GridLayout& layout, const ModeMap<Real>& map) : passes_(layout, map) {}

  void to_modes(const Executor& executor, int sign, Complex<Real>* grid,
                Complex<Real>* modes) const override {
    passes_.run(Transform<Real, Complex<Real>>{executor.threads(), sign, grid, modes});
  }

  void to_grid(const Executor& executor, int sign, const Complex<Real>* modes,
               Complex<Real>* grid) const override {
    passes_.run(Transform<Real, const Complex<Real>>{executor.threads(), sign, grid, modes});
  }

 private:
  Passes passes_;
};

}  // namespace

template <class Real>
std::unique_ptr<GridFft<Real>> make_cpu_fft(const GridLayout& layout, const ModeMap<Real>& map) {
  if (layout.rank == 1) return std::make_unique<CpuFft<Real, MatrixPasses<Real>>>(layout, map);
  return std::make_unique<CpuFft<Real, AxisPasses<Real>>>(layout, map);
}

template decltype(make_cpu_fft<float>) make_cpu_fft<float>;
template decltype(make_cpu_fft<double>) make_cpu_fft<double>;

}  // namespace batten::detail::nufft
