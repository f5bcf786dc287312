// The job for sampling at arbitrary positions. It joins three independent parts: where a point is
// (positions.hpp), which taps it has (stencil.hpp), and what is done with them (sums.hpp).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <type_traits>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/positions.hpp>
#include <batten/ndimage/detail/sums.hpp>

namespace batten::detail::ndimage {

/// Gathers are compiled for each rank up to this, over points with up to this many axes. A GPU
/// has higher ranks too at orders 0 and 1.
inline constexpr int kMaxFixedRank = 3;

/// A job has at most this many different values of cval.
inline constexpr int kMaxCvals = 8;

/// Samples each channel of each item. An item has its own points, which its channels share. From
/// order 2 up, the input holds padded coefficients in the working precision.
struct Gather {
  /// Which offset of a Channel is which. The first two count bytes.
  enum : std::uint8_t { kInput, kOutput, kCval };
  using Channel = Indexer<3>::Offsets;

  /// The number of items, and their strides in bytes.
  struct Items {
    Index count = 1;
    Index input = 0;
    Index output = 0;
  };

  Source samples;
  SampleSpace space;
  bool float32;    ///< Whether samples and weights are float, not double.
  bool truncates;  ///< Whether the output, which holds integers, takes truncated() values.
  std::array<double, kMaxCvals> cvals;

  Positions positions;
  std::array<OutputAxis, kMaxRank> to;  ///< The axes of the points.
  Indexer<3> channels;
  Items items;

  Target values;        ///< Its data is null if only the gradient is wanted.
  std::byte* gradient;  ///< Null, or the derivatives along the first axis, laid out like `values`.
  Index gradient_stride;  ///< In bytes, to those along the next axis.

  // Code that takes any gather asks these, which a kernel may answer at compile time instead.
  static constexpr bool kMayHaveChannels = true;
  static constexpr bool kMayWriteIntegers = true;
  static constexpr bool kHasDenseRows = false;
  static constexpr bool kTriesTwice = true;      ///< To place an InteriorStencil.
  static constexpr bool kMayMapMoreAxes = true;  ///< Than the input has.
  [[nodiscard]] BATTEN_INLINE PositionKind kind() const { return positions.kind; }
  [[nodiscard]] BATTEN_INLINE bool has_stored_maps() const { return positions.stored.rows > 0; }
  [[nodiscard]] BATTEN_INLINE Source table() const { return positions.table; }
  [[nodiscard]] BATTEN_INLINE Source input() const { return samples; }
  [[nodiscard]] BATTEN_INLINE Target output() const { return values; }
};

/// A value rounded toward zero. One that only rounding has left short of a whole number, as where
/// the input is flat, gives that number.
template <class Real>
BATTEN_INLINE Real truncated(Real value) {
  constexpr auto kRounding = static_cast<Real>(0x1p-40);
  const Real whole = std::rint(value);
  return std::fabs(value - whole) <= kRounding * std::fabs(whole) ? whole : std::trunc(value);
}

template <class Job>
BATTEN_INLINE Index channel_count(const Job& job) {
  return Job::kMayHaveChannels ? job.channels.count() : 1;
}

template <class Job>
BATTEN_INLINE Gather::Channel channel_of(const Job& job, Index number) {
  return Job::kMayHaveChannels ? job.channels(number) : Gather::Channel{};
}

inline Index point_count(const Gather& job) {
  Index count = 1;
  for (const OutputAxis& axis : job.to) count *= axis.extent;
  return count;
}

/// Whether 32 bits hold the index of any tap, and its offset from a stencil's first.
inline bool has_narrow_stencils(const SampleSpace& space) {
  constexpr double kMost = std::numeric_limits<std::int32_t>::max();
  double span = 0;
  for (int r = 0; r < space.rank; ++r) {
    const GatherAxis& axis = space.axes[r];
    if (axis.last > kMost / 4) return false;  // An extension's period is twice the length.
    const double taps = space.mode == Mode::grid_wrap ? axis.last + space.order : space.order;
    span += std::max(taps, 1.0) * std::fabs(static_cast<double>(axis.pitch));
  }
  return span <= kMost;
}

/// Calls f(std::integral_constant<int, Rank>{}) for the rank of the Variant that takes a job.
template <class F>
void visit_rank(const Gather& job, F f) {
  const bool is_fixed = job.space.rank <= kMaxFixedRank &&
                        job.positions.point_rank <= kMaxFixedRank && has_narrow_stencils(job.space);
  visit_constant<kAnyRank, kMaxFixedRank>(is_fixed ? job.space.rank : kAnyRank, f);
}

/// Calls f(V{}) for the Variant that takes a job, where WithSlopes says whether it has a gradient.
template <bool WithSlopes, class F>
void visit_variant(const Gather& job, F f) {
  visit_rank(job, [&](auto rank) {
    constexpr int kRank = decltype(rank)::value;
    if constexpr (!WithSlopes) {
      if (job.space.order == 0) return f(Variant<0, kRank, double>{});
    }
    visit_constant<1, kMaxOrder>(job.space.order, [&](auto order) {
      visit_precision(job.float32, [&]<class Real>(Real) {
        f(Variant<decltype(order)::value, kRank, Real, WithSlopes>{});
      });
    });
  });
}

template <class V>
BATTEN_INLINE int rank_of(const Gather& job) {
  return V::kRank == kAnyRank ? job.space.rank : V::kRank;
}

/// A move from one point of a gather to another.
struct PointMove {
  std::array<double, kMaxRank> indices;
  Index table;
  Index output;

  /// `count` points along one axis.
  static PointMove along(const Gather& job, int axis, Index count) {
    PointMove move{
        {}, count * job.positions.table_strides.at(axis), count * job.to.at(axis).stride};
    move.indices.at(axis) = static_cast<double>(count);
    return move;
  }
};

/// One point of a gather whose stencils have that many axes.
template <int StencilAxes>
struct GatherPoint {
  static constexpr int kAxes = std::max(StencilAxes, kMaxFixedRank);
  static constexpr int kFirstAxis = kMaxRank - kAxes;

  SmallArray<double, kAxes> indices;  ///< In the whole output.
  Index table_offset;                 ///< In bytes, like the next.
  Index output_offset;

  /// `within` is the point's indices in the job's block of the output.
  BATTEN_INLINE static GatherPoint at(const Gather& job, const std::array<Index, kAxes>& within) {
    GatherPoint point{};
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      point.indices[a] = static_cast<double>(job.to[kFirstAxis + a].origin + within[a]);
      point.table_offset += within[a] * job.positions.table_strides[kFirstAxis + a];
      point.output_offset += within[a] * job.to[kFirstAxis + a].stride;
    }
    return point;
  }

  [[nodiscard]] BATTEN_INLINE GatherPoint moved(const PointMove& move, int times) const {
    GatherPoint point = *this;
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) point.indices[a] += times * move.indices[kFirstAxis + a];
    point.table_offset += times * move.table;
    point.output_offset += times * move.output;
    return point;
  }
};

/// A pitch of 1 as a type. A dense row takes one address on a GPU, and one load on a CPU.
using DensePitch = std::integral_constant<int, 1>;

/// From order 2 up, the sums of a stencil whose taps lie `pitch` elements apart along each row.
/// `first` is its first tap.
template <class Stencil, class Real, class Pitch>
BATTEN_INLINE auto sum_even_rows(const Stencil& stencil, const Real* first, Pitch pitch) {
  using V = typename Stencil::Variant;
  return sum_separably(stencil, first, [&](const Tap<const Real*, V::kAxes>& tap) {
    typename V::Row row;
    BATTEN_UNROLL
    for (int k = 0; k < V::kTaps; ++k) row[k] = tap.address[k * Index{pitch}];
    return row;
  });
}

/// The same for a stencil in the interior.
template <class Stencil, class Real>
BATTEN_INLINE auto sum_interior(const Stencil& stencil, const Real* first) {
  const Index pitch = stencil.offset(Stencil::Variant::kAxes - 1, 1);
  return pitch == 1 ? sum_even_rows(stencil, first, DensePitch{})
                    : sum_even_rows(stencil, first, pitch);
}

/// A stencil's sums for the channel that starts `channel` bytes into the input.
template <class Job, class Stencil>
BATTEN_INLINE auto sum_channel(const Job& job, const Stencil& stencil, Index channel,
                               int cval_index) {
  using V = typename Stencil::Variant;
  using Real = typename V::Real;
  const std::byte* const samples = job.input().data + channel;
  const auto cval = [&] { return static_cast<Real>(job.cvals[cval_index]); };
  if constexpr (V::kOrder >= 2 && std::is_same_v<Stencil, FoldedStencil<V>>) {
    return sum_samples(stencil, reinterpret_cast<const Real*>(samples), cval());
  } else if constexpr (V::kOrder >= 2) {
    return sum_interior(stencil, reinterpret_cast<const Real*>(samples) + stencil.first());
  } else if constexpr (V::kRank == kAnyRank) {
    return sum_taps<true>(stencil, stencil.first(), [&](const Tap<Index, V::kAxes>& tap) {
      typename V::Row row;
      visit_real_type(job.input().type, [&]<class T>(T) {
        row = load_row(stencil, reinterpret_cast<const T*>(samples) + tap.address);
      });
      return with_cval(stencil, row, tap.is_filled, cval());
    });
  } else {
    // Reading all rows first takes one branch on the type, and keeps the sum out of its cases.
    SmallArray<typename V::Row, 1 << (V::kOrder * (V::kAxes - 1))> rows;
    visit_real_type(job.input().type, [&]<class T>(T) {
      for_each_row(stencil, reinterpret_cast<const T*>(samples) + stencil.first(),
                   [&](const auto& tap) { rows[tap.number] = load_row(stencil, tap.address); });
    });
    if (stencil.has_filled_taps()) [[unlikely]] {
      for_each_row(stencil, Index{0}, [&](const auto& tap) {
        rows[tap.number] = with_cval(stencil, rows[tap.number], tap.is_filled, cval());
      });
    }
    return sum_taps<Job::kMayWriteIntegers>(stencil, Index{0},
                                            [&](const auto& tap) { return rows[tap.number]; });
  }
}

}  // namespace batten::detail::ndimage
