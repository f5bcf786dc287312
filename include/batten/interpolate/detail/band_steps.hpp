// The steps that factor a banded matrix without pivots, and solve for many lines with its factors.
//
// Elimination and substitution are recurrences along the rows, and for a spline's matrix both soon
// forget where they began. So a long line is cut into chunks. A first step finds the state at the
// start of each chunk from a margin of the rows before, and a second runs the chunks in place.
// Whether the margin is enough is checked on the matrix, and not assumed.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/lines.hpp>

namespace batten::detail::interpolate {

inline constexpr int kWidestBand = 5;
inline constexpr int kChunkRows = 128;

/// What a factoring has found. Each is 0 until a step raises it.
struct BandFaults {
  int is_singular = 0;
  int chunks_disagree = 0;      ///< So the factors are wrong.
  int margin_is_too_short = 0;  ///< So lines must be solved whole.
};

/// The order in which the unknowns are eliminated. A cyclic matrix is folded in the middle, into
/// the order 0, n - 1, 1, n - 2 and so on, which makes it a plain one of twice the band.
struct BandOrder {
  int count;
  bool is_folded;

  [[nodiscard]] BATTEN_INLINE int place_of(int unknown) const {
    if (!is_folded) return unknown;
    return unknown < count - unknown ? 2 * unknown : 2 * (count - 1 - unknown) + 1;
  }

  [[nodiscard]] BATTEN_INLINE int unknown_at(int place) const {
    if (!is_folded) return place;
    return place % 2 == 0 ? place / 2 : count - 1 - place / 2;
  }
};

/// A matrix that is being assembled, from zeros. One call of a step fills each row.
struct BandMatrix {
  double* entries;  ///< For each place, those from `band` places before to as many after.
  int band;
  BandOrder order;
  BandFaults* faults;

  /// An entry outside the band makes the matrix count as singular.
  BATTEN_INLINE void add(int row, int column, double value) const {
    if (value == 0) return;
    const int place = order.place_of(row);
    const int offset = order.place_of(column) - place;
    if (offset < -band || offset > band) return atomic_store(&faults->is_singular, 1);
    entries[Index{place} * (2 * band + 1) + band + offset] += value;
  }
};

/// A matrix, or its LU factors with the reciprocals of U's diagonal.
template <int Band>
struct BandRows {
  static constexpr int kMargin = 32 * Band + 32;

  using Row = std::array<double, 2 * Band + 1>;

  /// The rows of U before the next one, from the nearest, each from its diagonal on.
  using Pivots = std::array<std::array<double, Band + 1>, Band>;

  /// The results before the next one, from the nearest.
  using Recent = std::array<double, Band>;

  Row* rows;
  BandOrder order;

  [[nodiscard]] BATTEN_INLINE static int margin_before(int begin) {
    return begin > kMargin ? begin - kMargin : 0;
  }

  [[nodiscard]] BATTEN_INLINE int end_of(int begin, int length) const {
    return begin + std::min(length, order.count - begin);
  }

  /// Returns a row's factors, and moves the pivots on.
  BATTEN_INLINE static Row eliminate(Row row, Pivots& pivots) {
    BATTEN_UNROLL
    for (int back = Band; back > 0; --back) {
      const double multiple = row[Band - back] *= pivots[back - 1][0];
      BATTEN_UNROLL
      for (int k = 1; k <= Band; ++k) row[Band - back + k] -= multiple * pivots[back - 1][k];
      if (back > 1) pivots[back - 1] = pivots[back - 2];
    }
    row[Band] = 1 / row[Band];
    BATTEN_UNROLL
    for (int k = 0; k <= Band; ++k) pivots[0][k] = row[Band + k];
    return row;
  }

  /// The place of a sweep's row `turn`. `way` is 1 for the sweep through L, and -1 for that through
  /// U.
  [[nodiscard]] BATTEN_INLINE int place_in(int way, int turn) const {
    return way > 0 ? turn : order.count - 1 - turn;
  }

  BATTEN_INLINE double substitute(int way, int turn, double value, Recent& recent) const {
    const double* const diagonal = rows[place_in(way, turn)].data() + Band;
    BATTEN_UNROLL
    for (int k = Band - 1; k >= 0; --k) {
      const int offset = -way * (k + 1);
      value -= diagonal[offset] * recent[k];
      if (k > 0) recent[k] = recent[k - 1];
    }
    return recent[0] = way > 0 ? value : value * *diagonal;
  }

  [[nodiscard]] BATTEN_INLINE int unknown_in(int way, int turn) const {
    return order.unknown_at(place_in(way, turn));
  }

  /// Substitutes N values from a turn on, but none from `end`. With no branch in a whole batch, the
  /// factors are loaded at once.
  template <std::size_t N>
  BATTEN_INLINE void substitute_batch(int way, int turn, int end, std::array<double, N>& values,
                                      Recent& recent) const {
    if (turn + int{N} <= end) {
      BATTEN_UNROLL
      for (int k = 0; k < int{N}; ++k) values[k] = substitute(way, turn + k, values[k], recent);
      return;
    }
    BATTEN_UNROLL
    for (int k = 0; k < int{N}; ++k) {
      if (turn + k < end) values[k] = substitute(way, turn + k, values[k], recent);
    }
  }

  /// Eliminates some rows, a few at a time, from pivots that it moves on. Returns false if a pivot
  /// is 0.
  template <bool Stores>
  BATTEN_INLINE bool eliminate_rows(int begin, int end, Pivots& pivots) const {
    constexpr int kBatch = Band <= 2 ? 4 : 1;
    bool is_regular = true;
    BATTEN_NO_UNROLL
    for (int first = begin; first < end; first += kBatch) {
      std::array<Row, kBatch> batch;
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) batch[k] = rows[std::min(first + k, end - 1)];
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        if (first + k >= end) break;
        batch[k] = eliminate(batch[k], pivots);
        is_regular = is_regular && std::isfinite(pivots[0][0]);
      }
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        if (Stores && first + k < end) rows[first + k] = batch[k];
      }
    }
    return is_regular;
  }
};

/// Some turns of one sweep along one line.
struct Stretch {
  Strided<double> line;
  int way;
  int begin;
  int end;
};

/// Runs a stretch from a state, which it moves on. Loads are batched, as a compiler may not move
/// them past the stores.
struct ThreadSweep {
  template <bool Stores, int Band>
  BATTEN_INLINE static void run(const BandRows<Band>& factors, const Stretch& stretch,
                                typename BandRows<Band>::Recent& recent) {
    constexpr int kBatch = 8;
    const auto at = [&](int turn) -> double& {
      return stretch.line[factors.unknown_in(stretch.way, turn)];
    };
    BATTEN_NO_UNROLL
    for (int turn = stretch.begin; turn < stretch.end; turn += kBatch) {
      std::array<double, kBatch> values;
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) values[k] = at(std::min(turn + k, stretch.end - 1));
      factors.substitute_batch(stretch.way, turn, stretch.end, values, recent);
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        if (Stores && turn + k < stretch.end) at(turn + k) = values[k];
      }
    }
  }
};

/// Finds the pivots at the start of each chunk. A call takes a chunk.
template <int Band>
struct GuessPivots {
  using Rows = BandRows<Band>;

  Rows matrix;
  typename Rows::Pivots* starts;

  BATTEN_INLINE void operator()(Index chunk) const {
    const int begin = static_cast<int>(chunk) * kChunkRows;
    typename Rows::Pivots pivots{};
    matrix.template eliminate_rows<false>(Rows::margin_before(begin), begin, pivots);
    starts[chunk] = pivots;
  }
};

/// Factors in place. A call takes a chunk, and checks the guess with which the next one starts.
template <int Band>
struct FactorChunks {
  using Rows = BandRows<Band>;

  Rows matrix;
  int length;                           ///< Of a chunk.
  const typename Rows::Pivots* starts;  ///< May be null if there is one chunk.
  BandFaults* faults;

  BATTEN_INLINE void operator()(Index chunk) const {
    const int begin = static_cast<int>(chunk) * length;
    const int end = matrix.end_of(begin, length);
    typename Rows::Pivots pivots{};
    if (chunk > 0) pivots = starts[chunk];
    if (!matrix.template eliminate_rows<true>(begin, end, pivots))
      atomic_store(&faults->is_singular, 1);
    if (end < matrix.order.count && !agree(pivots, starts[chunk + 1]))
      atomic_store(&faults->chunks_disagree, 1);
  }

 private:
  /// To within a few roundings of each row's diagonal.
  BATTEN_INLINE static bool agree(const typename Rows::Pivots& found,
                                  const typename Rows::Pivots& guessed) {
    constexpr double kRounding = 0x1p-47;
    bool agrees = true;
    BATTEN_UNROLL
    for (int row = 0; row < Band; ++row) {
      BATTEN_UNROLL
      for (int k = 0; k <= Band; ++k) {
        const double unit = k == 0 ? 1 / found[row][0] : found[row][0];
        agrees = agrees && std::fabs((found[row][k] - guessed[row][k]) * unit) <= kRounding;
      }
    }
    return agrees;
  }
};

/// Checks that both sweeps forget any state within the margin. A call takes one sweep up to a
/// chunk, from one unit state.
template <int Band>
struct CheckMargins {
  static constexpr int kCallsPerChunk = 2 * Band;

  using Rows = BandRows<Band>;

  Rows factors;
  BandFaults* faults;

  BATTEN_INLINE void operator()(Index i) const {
    const int begin = static_cast<int>(i / kCallsPerChunk) * kChunkRows;
    const auto trial = static_cast<int>(i % kCallsPerChunk);
    if (begin > Rows::kMargin && !forgets(trial < Band ? 1 : -1, begin, trial % Band))
      atomic_store(&faults->margin_is_too_short, 1);
  }

 private:
  [[nodiscard]] BATTEN_INLINE bool forgets(int way, int begin, int unit) const {
    typename Rows::Recent recent;
    BATTEN_UNROLL
    for (int k = 0; k < Band; ++k) recent[k] = k == unit ? 1 : 0;
    for (int turn = begin - Rows::kMargin; turn < begin; ++turn)
      factors.substitute(way, turn, 0, recent);
    double rest = 0;
    BATTEN_UNROLL
    for (const double value : recent) rest += std::fabs(value);
    return rest <= 0x1p-56;
  }
};

/// Replaces the sums along each line with the solution. A call takes a line.
template <int Band>
struct SolveWholeLines {
  BandRows<Band> factors;
  Lines<double> lines;

  template <class Sweep = ThreadSweep>
  BATTEN_INLINE void operator()(Index i) const {
    typename BandRows<Band>::Recent down{};
    typename BandRows<Band>::Recent up{};
    Sweep::template run<true>(factors, {lines[i], 1, 0, factors.order.count}, down);
    Sweep::template run<true>(factors, {lines[i], -1, 0, factors.order.count}, up);
  }
};

/// One sweep of the same, in two rounds. A call takes a chunk of a line.
template <int Band>
struct SweepChunks {
  using Rows = BandRows<Band>;

  Rows factors;
  Lines<double> lines;
  LineElements chunks;
  typename Rows::Recent* starts;

  /// Raised by the first sweep for a line that is not finite. The second then spoils all of it, as
  /// a whole sweep would.
  int* spoilt;

  int way;
  bool is_guessing;  ///< In the first round, which only finds `starts`.

  template <class Sweep = ThreadSweep>
  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, chunk] = chunks(i);
    const int begin = chunk * kChunkRows;
    typename Rows::Recent recent{};
    if (is_guessing) {
      Sweep::template run<false>(factors, {lines[line], way, Rows::margin_before(begin), begin},
                                 recent);
      if (way < 0 && spoilt[line] != 0) recent[0] = kNan;
      starts[i] = recent;
      return;
    }
    recent = starts[i];
    Sweep::template run<true>(factors, {lines[line], way, begin, factors.end_of(begin, kChunkRows)},
                              recent);
    if (way > 0 && !std::isfinite(recent[0])) atomic_store(&spoilt[line], 1);
  }
};

}  // namespace batten::detail::interpolate
