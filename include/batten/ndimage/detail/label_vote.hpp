// The job for sampling a map of labels. A label's score at a point is the sum of the linear weights
// of the taps that hold it, so one pass serves any number of labels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <batten/ndimage/detail/point_position.hpp>

namespace batten::detail::ndimage {

/// The job goes with a Gather of order 1 in float64, whose input holds integers.
///
/// A label is handled as its key: its bits, with the sign bit flipped if it has one. So keys sort
/// as labels do, and no 64-bit label is rounded.
struct LabelVote {
  Labels rule;
  int label_bytes;
  std::uint64_t sign_bit;  ///< 0 for an unsigned type. It is also the key of the label 0.
  SmallArray<std::uint64_t, kMaxCvals> cval_keys;
};

/// Calls f(V{}, Key{}) for the Variant and the type of key that take a job.
template <class F>
void visit_vote(const Gather& job, F f) {
  visit_rank(job, [&]<int Rank>(std::integral_constant<int, Rank>) {
    using V = Variant<1, Rank, double>;
    if constexpr (Rank != kAnyRank) {
      if (size_of(job.samples.type) <= 4) return f(V{}, std::uint32_t{});
    }
    f(V{}, std::uint64_t{});
  });
}

/// The taps of one channel, which each visit reads.
template <class Stencil, class Key>
struct LabelTaps {
  using V = typename Stencil::Variant;

  const Stencil& stencil;
  const std::byte* samples;
  int label_bytes;
  Key sign_bit;
  Key cval;

  /// Calls f(number, key, weight) for each tap, in row-major order. The weights are multiplied in
  /// the order of the axes, as SciPy's are, since ties can tell.
  template <class F>
  BATTEN_INLINE void visit(F f) const {
    constexpr int kLast = V::kAxes - 1;
    visit_word(label_bytes, [&]<class Word>(Word) {
      if constexpr (sizeof(Word) <= sizeof(Key)) {
        const Word* const first = reinterpret_cast<const Word*>(samples) + stencil.first();
        for_each_row(stencil, first, [&](const Tap<const Word*, V::kAxes>& row) {
          double share = 1;
          BATTEN_UNROLL
          for (int axis = 0; axis < kLast; ++axis) share *= stencil.weight(axis, row.index[axis]);
          BATTEN_UNROLL
          for (int k = 0; k < 2; ++k) {
            const Key key = row.address[stencil.offset(kLast, k)] ^ sign_bit;
            f(2 * row.number + k, row.is_filled || stencil.is_filled(kLast, k) ? cval : key,
              unfused_product(share, stencil.weight(kLast, k)));
          }
        });
      }
    });
  }
};

/// The same taps, read once. That suits a fixed rank, and not the 256 taps that any rank may have.
template <class Stencil, class Key>
class KeptTaps {
 public:
  BATTEN_INLINE explicit KeptTaps(const LabelTaps<Stencil, Key>& taps) {
    taps.visit([&](int number, Key key, double weight) {
      keys_[number] = key;
      weights_[number] = weight;
    });
  }

  template <class F>
  BATTEN_INLINE void visit(F f) const {
    BATTEN_UNROLL
    for (int number = 0; number < kCount; ++number) f(number, keys_[number], weights_[number]);
  }

 private:
  static constexpr int kCount = 1 << Stencil::Variant::kRank;

  std::array<Key, kCount> keys_{};
  std::array<double, kCount> weights_{};
};

/// The number of the tap that order 0 reads.
template <class Stencil>
BATTEN_INLINE int nearest_tap(const Stencil& stencil) {
  int number = 0;
  BATTEN_UNROLL
  for (int axis = 0; axis < Stencil::Variant::kAxes; ++axis)
    number = 2 * number + (stencil.weight(axis, 0) <= 0.5 ? 1 : 0);
  return number;
}

/// The key that wins among some taps. It scores each label that they hold, from the lowest up.
template <class Key, class Taps>
BATTEN_INLINE Key winner_of(const Taps& taps, int nearest, Labels rule, Key zero) {
  Key label = std::numeric_limits<Key>::max();
  Key highest = 0;
  taps.visit([&](int /*number*/, Key key, double /*weight*/) {
    label = std::min(label, key);
    highest = std::max(highest, key);
  });
  if (label == highest) return label;
  Key favourite = label;
  if (rule == Labels::nearest) {
    taps.visit([&](int number, Key key, double /*weight*/) {
      favourite = number == nearest ? key : favourite;
    });
  }
  constexpr double kDecisive = 0.5 + 0x1p-30;  // The others then have less than a half together.
  Key winner = zero;
  double best = -1;
  BATTEN_NO_UNROLL
  while (true) {
    double score = 0;
    Key gap = std::numeric_limits<Key>::max();  // To the next label. A lower one wraps round.
    taps.visit([&](int /*number*/, Key key, double weight) {
      score += weight * (key == label ? 1.0 : 0.0);
      gap = std::min<Key>(gap, key + ~label);
    });
    const bool is_best = score > best || (score == best && label == favourite);
    if (rule == Labels::majority ? score >= 0.5 : is_best) {
      winner = label;
      best = score;
    }
    if (label == highest || score > kDecisive) return winner;
    label += gap + 1;
  }
}

/// The points of one item of a vote. Each call takes one point, in all its channels.
template <class V, class Key>
class LabelVoter {
  using Point = GatherPoint<V::kAxes>;

 public:
  /// If the gather has stored maps, `item_map` is that of the item.
  BATTEN_INLINE LabelVoter(const Gather& gather, const LabelVote& job, const PointMap* item_map,
                           Index item)
      : gather_(gather),
        job_(job),
        item_map_(item_map),
        samples_(gather.samples.data + item * gather.items.input) {}

  /// Takes a point if it is in the interior, and returns whether it did.
  [[nodiscard]] BATTEN_INLINE bool take_unless_at_edge(const Point& point) const {
    if constexpr (V::kRank != kAnyRank) {
      InteriorStencil<V> stencil(gather_.space);
      if (stencil.template place<false>(position_of<V>(gather_, item_map_, point)) ==
          Zone::interior) {
        write_channels(point,
                       [&](const Gather::Channel& channel) { return vote(stencil, channel); });
        return true;
      }
    }
    return false;
  }

  BATTEN_INLINE void take(const Point& point) const {
    FoldedStencil<V> stencil;
    const bool has_taps = stencil.place(gather_.space, position_of<V>(gather_, item_map_, point));
    write_channels(point, [&](const Gather::Channel& channel) {
      return has_taps ? vote(stencil, channel) : cval_of(channel);
    });
  }

 private:
  [[nodiscard]] BATTEN_INLINE Key cval_of(const Gather::Channel& channel) const {
    return static_cast<Key>(job_.cval_keys[static_cast<int>(channel[Gather::kCval])]);
  }

  template <class Stencil>
  [[nodiscard]] BATTEN_INLINE Key vote(const Stencil& stencil,
                                       const Gather::Channel& channel) const {
    const LabelTaps<Stencil, Key> taps{stencil, samples_ + channel[Gather::kInput],
                                       job_.label_bytes, static_cast<Key>(job_.sign_bit),
                                       stencil.has_filled_taps() ? cval_of(channel) : 0};
    if constexpr (V::kRank == kAnyRank) {
      return winner_of(taps, nearest_tap(stencil), job_.rule, taps.sign_bit);
    } else {
      return winner_of(KeptTaps(taps), nearest_tap(stencil), job_.rule, taps.sign_bit);
    }
  }

  template <class KeyIn>
  BATTEN_INLINE void write_channels(const Point& point, KeyIn key_in) const {
    BATTEN_NO_UNROLL
    for (Index c = 0; c < gather_.channels.count(); ++c) {
      const Gather::Channel channel = c == 0 ? Gather::Channel{} : gather_.channels(c);
      write(key_in(channel), point.output_offset + channel[Gather::kOutput]);
    }
  }

  BATTEN_INLINE void write(Key key, Index offset) const {
    if (gather_.values.type == gather_.samples.type) {
      return visit_word(job_.label_bytes, [&]<class Word>(Word) {
        *reinterpret_cast<Word*>(gather_.values.data + offset) =
            static_cast<Word>(key ^ job_.sign_bit);
      });
    }
    const std::uint64_t label = key - job_.sign_bit;
    const auto with_sign = static_cast<double>(static_cast<std::int64_t>(label));
    gather_.values.write(job_.sign_bit == 0 ? static_cast<double>(label) : with_sign, offset);
  }

  const Gather& gather_;
  const LabelVote& job_;
  const PointMap* item_map_;
  const std::byte* samples_;
};

}  // namespace batten::detail::ndimage
