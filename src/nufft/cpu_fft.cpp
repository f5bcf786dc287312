// The CPU's FFT of the fine grid, in passes over groups of lines. Going towards the modes, a pass
// keeps only the outputs that lead to one, and the last pass writes the caller's array. The adjoint
// is the same passes backwards, so it never reads a cell that it has not written.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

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
  LineBuffer(const LineFft<Real>& fft, int sign, ComplexLanes<Real>* lines)
      : fft_(fft), flip_(static_cast<Real>(-sign)), lines_(lines) {}

  /// The inputs outside their band are 0.
  template <class From, class To>
  void transform(const From& from, const Band& inputs, const To& to, const Band& outputs) const {
    ComplexLanes<Real>* const lines = lines_;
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
  ComplexLanes<Real>* lines_;
};

/// The FFTs of some groups of lines. On the modes' side, only the band of each line is used.
template <class Real>
struct Pass {
  std::shared_ptr<const LineFft<Real>> fft;
  Band band;
  Index groups;

  [[nodiscard]] Index grain() const {
    constexpr int kCellsWorthAThread = 1 << 15;
    return ceil_div(kCellsWorthAThread / kLanes<Real>, fft->length());
  }

  [[nodiscard]] Index scratch_for(int threads) const {
    return useful_threads(threads, groups, grain()) * fft->room();
  }
};

/// The arguments of one transform. It goes to the grid if the modes are const.
template <class Real, class Mode>
struct Transform {
  static constexpr bool kToGrid = std::is_const_v<Mode>;

  int threads;
  int sign;
  Complex<Real>* grid;
  ModeBatch<Real, Mode> modes;  ///< One vector.
  std::span<ComplexLanes<Real>> scratch;

  /// ends(group) gives a group's lines on the grid's side, and on the modes' side.
  template <class Ends>
  void run(const Pass<Real>& pass, Ends ends) const {
    const LineFft<Real>& fft = *pass.fft;
    const Band whole = Band::whole(fft.length());
    const auto workers =
        static_cast<int>(std::min(Index{threads}, std::ssize(scratch) / fft.room()));
    parallel_for_workers(workers, pass.groups, pass.grain(),
                         [&](int worker, Index begin, Index end) {
                           const LineBuffer<Real> buffer(fft, sign, &scratch[worker * fft.room()]);
                           vectorized([&] {
                             for (Index group = begin; group < end; ++group) {
                               const auto [grid_side, mode_side] = ends(group);
                               if constexpr (kToGrid) {
                                 buffer.transform(mode_side, pass.band, grid_side, whole);
                               } else {
                                 buffer.transform(grid_side, whole, mode_side, pass.band);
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

/// Keeps the latest tables of each kind between calls, unless they are for very long lines. A table
/// costs about 90 bytes for each number of a line.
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
  AxisPasses(const GridLayout& layout, const ModeMap<Real>& map)
      : layout_(layout),
        map_(map),
        rows_(Band::of_modes(map, 1)),
        column_groups_(Band::of_modes(map, 2).in_blocks(kLanes<Real>)) {
    const PerSlot<Index> groups{Index{rows_.size()} * column_groups_.size(),
                                Index{layout.cells[0]} * column_groups_.size(),
                                Index{layout.cells[0]} * layout.cells[1] / kLanes<Real>};
    for (int axis = 0; axis < layout.rank; ++axis) {
      const int slot = slot_of_axis(layout.rank, axis);
      passes_.push_back({cached<LineFft<Real>>(layout.cells.at(slot)), Band::of_modes(map, slot),
                         groups.at(slot)});
    }
  }

  [[nodiscard]] std::span<const Pass<Real>> passes() const { return passes_; }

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
    transform.run(passes_.back(), [&](Index group) {
      const Rows<Real> rows{transform.grid + group * kLanes<Real> * pitch, pitch};
      return std::pair{rows, rows};
    });
  }

  template <class Mode>
  void across_rows(const Transform<Real, Mode>& transform) const {
    if (layout_.rank < 3) return;
    transform.run(passes_[1], [&](Index group) {
      const auto plane = static_cast<int>(group / column_groups_.size());
      const Columns<Real> columns{transform.grid + layout_.offset(plane, 0, column_of(group)),
                                  layout_.cells[2]};
      return std::pair{columns, columns};
    });
  }

  template <class Mode>
  void across_planes(const Transform<Real, Mode>& transform) const {
    transform.run(passes_[0], [&](Index group) {
      const int row = rows_[group / column_groups_.size()];
      const int column = column_of(group);
      const int k = layout_.rank == 3 ? frequency_of(map_, 1, row) : 0;
      return std::pair{
          Columns<Real>{transform.grid + layout_.offset(0, row, column), layout_.offset(1, 0, 0)},
          ModeColumns<Real, Mode>{{map_, column},
                                  map_,
                                  transform.modes,
                                  Index{map_.place_of(1, k)} * map_.count(2),
                                  layout_.rank == 3 ? map_.corrections[1][std::abs(k)] : 1}};
    });
  }

  GridLayout layout_;
  ModeMap<Real> map_;
  Band rows_;
  Band column_groups_;
  std::vector<Pass<Real>> passes_;  // For each axis.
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
        passes_{{{cached<LineFft<Real>>(rows_), Band::whole(rows_), columns_ / kLanes<Real>},
                 {cached<LineFft<Real>>(columns_), Band::of_modes(map, 2).in_blocks(rows_),
                  rows_ / kLanes<Real>}}},
        twiddles_(cached<Twiddles<Real>>(rows_, columns_)) {}

  [[nodiscard]] std::span<const Pass<Real>> passes() const { return passes_; }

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
    transform.run(passes_[0], [&](Index group) {
      const int first = static_cast<int>(group) * kLanes<Real>;
      const Columns<Real> columns{transform.grid + first, columns_};
      return std::pair{columns, TwiddledColumns<Real>{columns, twiddles_.get(), first,
                                                      static_cast<Real>(transform.sign)}};
    });
  }

  template <class Mode>
  void along_rows(const Transform<Real, Mode>& transform) const {
    transform.run(passes_[1], [&](Index group) {
      const int first = static_cast<int>(group) * kLanes<Real>;
      return std::pair{Rows<Real>{transform.grid + Index{first} * columns_, columns_},
                       StridedModes<Real, Mode>{map_, transform.modes, first, rows_}};
    });
  }

  ModeMap<Real> map_;
  int rows_;
  int columns_;
  std::array<Pass<Real>, 2> passes_;
  std::shared_ptr<const Twiddles<Real>> twiddles_;
};

template <class Real, class Passes>
class CpuFft final : public GridFft<Real> {
 public:
  CpuFft(const Executor& executor, const GridLayout& layout, const ModeMap<Real>& map)
      : passes_(layout, map), cells_(layout.cell_count()) {
    Index size = 0;
    for (const Pass<Real>& pass : passes_.passes())
      size = std::max(size, pass.scratch_for(executor.threads()));
    scratch_ = {executor, (size + 1) * Index{kSize}};
  }

  void to_modes(const Executor& executor, int sign, Complex<Real>* grids,
                const ModeOutput<Real>& output) const override {
    run(executor, sign, grids, output);
  }

  void to_grids(const Executor& executor, int sign, const ModeInput<Real>& input,
                Complex<Real>* grids) const override {
    run(executor, sign, grids, input);
  }

 private:
  static constexpr std::size_t kSize = sizeof(ComplexLanes<Real>);

  template <class Mode>
  void run(const Executor& executor, int sign, Complex<Real>* grids,
           const ModeBatch<Real, Mode>& modes) const {
    for (Index i = 0; i < modes.vectors; ++i) {
      passes_.run(Transform<Real, Mode>{executor.threads(), sign, grids + i * cells_,
                                        modes.part(i, 1), scratch()});
    }
  }

  /// A caller's allocator may align less than the lanes need, so the buffer has room to spare.
  [[nodiscard]] std::span<ComplexLanes<Real>> scratch() const {
    void* first = scratch_.data();
    std::size_t bytes = scratch_.size();
    std::align(kSize, bytes - kSize, first, bytes);
    return {static_cast<ComplexLanes<Real>*>(first), bytes / kSize};
  }

  Passes passes_;
  Index cells_;
  Buffer<std::byte> scratch_;
};

}  // namespace

template <class Real>
std::unique_ptr<GridFft<Real>> make_cpu_fft(const Executor& executor, const GridLayout& layout,
                                            const ModeMap<Real>& map) {
  if (layout.rank == 1)
    return std::make_unique<CpuFft<Real, MatrixPasses<Real>>>(executor, layout, map);
  return std::make_unique<CpuFft<Real, AxisPasses<Real>>>(executor, layout, map);
}

template decltype(make_cpu_fft<float>) make_cpu_fft<float>;
template decltype(make_cpu_fft<double>) make_cpu_fft<double>;

}  // namespace batten::detail::nufft
