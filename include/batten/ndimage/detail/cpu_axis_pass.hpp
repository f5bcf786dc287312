// An axis pass on the CPU. A tile holds one window of many lines side by side, so that the
// recursions and the weighted sums vectorise across the lines.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include <vector>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>

namespace batten::detail::ndimage::host {

template <class Real>
class LineTile {
 public:
  /// Eight AVX registers: enough independent recursions to hide their latency.
  static constexpr int kLines = 256 / sizeof(Real);
  /// The tile then fits a 256 KiB second-level cache.
  static constexpr int kMaxCells = 640;

  static Prefilter<Real> prefilter_of(const AxisPass& pass) {
    return prefilter_for<Real>(pass.prefilter ? pass.how.order : 0);
  }

  LineTile(const AxisPass& pass, const Windows& windows)
      : pass_(pass),
        windows_(windows),
        prefilter_(prefilter_of(pass)),
        cells_(windows.cells),
        sources_(windows.cells) {}

  /// Computes one window of the kLines lines from `first_line` on.
  void run(Index first_line, Index window) {
    select_lines(first_line);
    const Index begin = window * windows_.outputs;
    const Index end = std::min(begin + windows_.outputs, pass_.to.extent);
    if (pass_.resample) {
      visit_constant<1, kMaxOrder>(pass_.how.order,
                                   [&](auto order) { resample<order>(begin, end); });
    } else {
      compute_cells(pass_.to.origin + begin - prefilter_.reach);
      store(&cells_[prefilter_.reach], begin, end - begin);
    }
  }

 private:
  struct alignas(64) Row : std::array<Real, kLines> {};

  /// The offsets of the tile's lines in one array.
  struct Lines {
    std::array<Index, kLines> offsets;
    bool adjacent;
  };

  /// Lines that lie apart are taken this many at a time, which a cache set can hold at any stride.
  static constexpr int kStreams = 8;
  static constexpr int kRowsAhead = 8;
  static constexpr int kOutputRows = 64;

  void select_lines(Index first_line) {
    line_count_ = static_cast<int>(std::min<Index>(kLines, pass_.lines.count() - first_line));
    from_.adjacent = to_.adjacent = line_count_ == kLines;
    for (int line = 0; line < kLines; ++line) {
      const auto [from, to] = pass_.lines(first_line + std::min(line, line_count_ - 1));
      from_.offsets[line] = from;
      to_.offsets[line] = to;
      from_.adjacent &= from == from_.offsets[0] + Index{line} * size_of(pass_.input.type);
      to_.adjacent &= to == to_.offsets[0] + Index{line} * size_of(pass_.output.type);
    }
  }

  /// Fills the tile with the coefficients from index `start` of the padded line on.
  void compute_cells(Index start) {
    for (int cell = 0; cell < windows_.cells; ++cell) {
      sources_[cell] = sample_index(start + cell, pass_.from, pass_.how.mode, pass_.prefilter);
    }
    visit_real_type(pass_.input.type, [&](auto element) {
      using T = decltype(element);
      vectorized([&] { from_.adjacent ? load_adjacent<T>() : load_apart<T>(); });
    });
    for (int cell = 0; cell < windows_.cells; ++cell) {
      if (sources_[cell] == kFilled) cells_[cell].fill(static_cast<Real>(pass_.how.cval));
    }
    for (int pole = 0; pole < prefilter_.pole_count; ++pole) {
      vectorized([&] { filter(prefilter_.poles[pole], pole == 0 ? prefilter_.gain : 1); });
    }
  }

  [[nodiscard]] const std::byte* source_of(int cell) const {
    return pass_.input.data +
           (sources_[cell] == kFilled ? 0 : pass_.from.offset_of(sources_[cell]));
  }

  template <class T>
  void load_adjacent() {
    for (int cell = 0; cell < windows_.cells; ++cell) {
      // The hardware does not prefetch across pages, and each row may be on its own.
      const std::byte* const ahead = source_of(std::min(cell + kRowsAhead, windows_.cells - 1));
      for (std::size_t byte = 0; byte < kLines * sizeof(T); byte += 64) {
        __builtin_prefetch(ahead + from_.offsets[0] + byte);
      }
      const std::byte* __restrict const from = source_of(cell) + from_.offsets[0];
      Real* __restrict const row = cells_[cell].data();
      for (int line = 0; line < kLines; ++line) row[line] = load<T, Real>(from + line * sizeof(T));
    }
  }

  template <class T>
  void load_apart() {
    for (int first = 0; first < kLines; first += kStreams) {
      std::array<Index, kStreams> offsets;
      std::copy_n(&from_.offsets[first], kStreams, offsets.begin());
      for (int cell = 0; cell < windows_.cells; ++cell) {
        const std::byte* __restrict const from = source_of(cell);
        Real* __restrict const row = &cells_[cell][first];
        for (int line = 0; line < kStreams; ++line) row[line] = load<T, Real>(from + offsets[line]);
      }
    }
  }

  void filter(Real pole, Real gain) {
    Row state{};
    for (int cell = 0; cell < windows_.cells; ++cell) {
      Real* const row = cells_[cell].data();
      for (int line = 0; line < kLines; ++line) {
        row[line] = state[line] = gain * row[line] + pole * state[line];
      }
    }
    state = {};
    for (int cell = windows_.cells - 1; cell >= 0; --cell) {
      Real* const row = cells_[cell].data();
      for (int line = 0; line < kLines; ++line)
        row[line] = state[line] = row[line] + pole * state[line];
    }
  }

  /// Past a pad, taps do not follow the prefilter's extension.
  void extend_past_pad(Index start) {
    if (pass_.from.pad == 0) return;
    for (int cell = 0; cell < windows_.cells; ++cell) {
      const Index i = extend(start + cell, pass_.from.length, tap_extension(pass_.how.mode));
      if (i == kFilled) {
        cells_[cell].fill(static_cast<Real>(pass_.how.cval));
      } else if (i != start + cell) {
        cells_[cell] = cells_[i - start];
      }
    }
  }

  /// Takes the outputs in runs whose taps fit the tile. There is one run unless positions fold.
  template <int Order>
  void resample(Index begin, Index end) {
    const Index room = windows_.cells - 2 * prefilter_.reach - Order;
    while (begin < end) {
      positions_.clear();
      Index low = std::numeric_limits<Index>::max();
      Index high = std::numeric_limits<Index>::min();
      for (Index i = begin; i < end; ++i) {
        const double x = position_of(pass_, i);
        const Index first = first_cell<Order>(pass_, x);
        if (std::max(high, first) >= std::min(low, first) + room) break;
        low = std::min(low, first);
        high = std::max(high, first);
        positions_.push_back(x);
      }
      const Index start = low - prefilter_.reach;
      compute_cells(start);
      extend_past_pad(start);
      emit<Order>(start, begin);
      begin += std::ssize(positions_);
    }
  }

  template <int Order>
  void emit(Index start, Index first_output) {
    std::array<Row, kOutputRows> rows;
    for (Index done = 0; done < std::ssize(positions_); done += kOutputRows) {
      const Index count = std::min<Index>(kOutputRows, std::ssize(positions_) - done);
      vectorized([&] {
        for (Index i = 0; i < count; ++i)
          interpolate<Order>(positions_[done + i], start, rows[i].data());
      });
      store(rows.data(), first_output + done, count);
    }
  }

  template <int Order>
  void interpolate(double x, Index start, Real* __restrict values) const {
    const auto weights = tap_weights<Order, Real>(x, pass_.how.cubic.as<Real>());
    const Row* const taps = &cells_[first_cell<Order>(pass_, x) - start];
    for (int line = 0; line < kLines; ++line) {
      Real sum = weights[0] * taps[0][line];
      for (int k = 1; k <= Order; ++k) sum += weights[k] * taps[k][line];
      values[line] = sum;
    }
  }

  void store(const Row* rows, Index first_output, Index count) const {
    const Index stride = pass_.to.stride;
    const Target first{pass_.output.data + first_output * stride, pass_.output.type};
    if (to_.adjacent) {
      for (Index i = 0; i < count; ++i) {
        write_row(first, to_.offsets[0] + i * stride, size_of(first.type), kLines, rows[i].data());
      }
      return;
    }
    std::array<Real, kOutputRows> values;
    for (Index done = 0; done < count; done += kOutputRows) {
      const Index piece = std::min<Index>(kOutputRows, count - done);
      for (int line = 0; line < line_count_; ++line) {
        for (Index i = 0; i < piece; ++i) values[i] = rows[done + i][line];
        write_row(first, to_.offsets[line] + done * stride, stride, piece, values.data());
      }
    }
  }

  const AxisPass& pass_;
  Windows windows_;
  Prefilter<Real> prefilter_;
  std::vector<Row> cells_;
  std::vector<Index> sources_;
  std::vector<double> positions_;
  Lines from_{};
  Lines to_{};
  int line_count_ = 0;
};

}  // namespace batten::detail::ndimage::host
