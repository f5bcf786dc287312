// The sums for the points of a run that lie in the interior, on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include <batten/core/detail/cpu_vector.hpp>
#include <batten/ndimage/detail/cpu_locations.hpp>

namespace batten::detail::ndimage::host {

/// A run gives at most this many values at once, over its points and its adjacent channels.
inline constexpr int kRunValues = 2 * kRunPoints;
static_assert(2 * kRunValues <= kMaxChunkElements, "one call reads a row of linear taps");

/// Holds adjacent channels of one point.
template <class Real>
using ChannelVector = Vector<Real, 4>;

/// Where the sums of a run go: for each point in turn, those of its adjacent channels.
template <class V>
struct RunSums {
  using Real = typename V::Real;

  Real* values;
  std::array<RunOf<Real>, V::kWithSlopes ? V::kAxes : 0> slopes;

  /// Sets one point, or from a Vector as many as it has lanes.
  template <class Value>
  void set(Index i, const Sums<V, Value>& sums) {
    put(sums.value, values + i);
    if constexpr (V::kWithSlopes) {
      for (int r = 0; r < V::kAxes; ++r) put(sums.slopes[r], &slopes[r][i]);
    }
  }

 private:
  static void put(Real value, Real* to) { *to = value; }
  static void put(const auto& vector, Real* to) { vector.store(to); }
};

/// Whether a run sums a point's adjacent channels together. From order 2 up, a row of taps already
/// fills a vector.
template <class V>
inline constexpr bool kJoinsChannels = V::kOrder <= 1 && V::kRank != kAnyRank && !V::kWithSlopes;

/// The stencils of a run's points in the interior. V has a fixed rank.
template <class V>
class InteriorRun {  // NOLINT(*.Padding): a thread has only one.
  using Real = typename V::Real;

 public:
  explicit InteriorRun(const Gather& job) : job_(job), locations_(job) {}

  /// As for RunLocations.
  bool place(const RunPositions<V::kAxes>& x, int count, RunOf<Zone>& zones) {
    const bool has_zones = locations_.place(x, count, zones);
    if constexpr (V::kOrder >= 2) weigh();
    return has_zones;
  }

  [[nodiscard]] RunSpan span() const { return locations_.span(); }

  /// In elements, of the first tap of each point in span().
  [[nodiscard]] std::span<const Index> offsets() const {
    return std::span(locations_.offsets()).subspan(span().begin, span().size());
  }

  /// Sets the sums of the points in the interior, and perhaps of others, for `channels` adjacent
  /// channels, which start `first` bytes into the input.
  void sum(Index first, [[maybe_unused]] int channels, RunSums<V>& sums) {
    const std::byte* const samples = job_.samples.data + first;
    if (locations_.span().size() == 0) return;
    if constexpr (V::kOrder >= 2) {
      sum_each_point(reinterpret_cast<const Real*>(samples), sums);
    } else {
      if (!sum_in_place(samples, channels, sums)) sum_copies(samples, channels, sums);
    }
  }

 private:
  using AxisWeights = std::array<RunOf<Real>, V::kOrder >= 2 ? V::kTaps : 0>;

  /// One row of taps for each point in turn, with the channels of a tap together. A ChannelVector
  /// may reach past the last.
  struct alignas(64) RowSamples
      : std::array<Real, V::kTaps * kRunValues + ChannelVector<Real>::kLanes> {};
  static constexpr int kRows = V::kOrder >= 2 ? 0 : 1 << (V::kOrder * (V::kAxes - 1));

  /// The stencil of point i, or of as many Points from i on.
  template <class Weight = Real, int Points = 1>
  struct Stencil {
    using Variant = V;

    const InteriorRun& run;
    Index i;

    [[nodiscard]] Weight weight(int axis, int k) const {
      const Real* const past_knot = &run.locations_.past_knot(axis)[i];
      if constexpr (V::kOrder >= 2) {
        return run.weights_[axis][k][i];
      } else if constexpr (std::is_same_v<Weight, Real>) {
        return weights_past_knot<V::kOrder>(*past_knot)[k];
      } else {
        return linear_weights(Points > 1 ? Weight::load(past_knot) : Weight::filled(*past_knot))[k];
      }
    }
    [[nodiscard]] Real slope(int axis, int k) const {
      if constexpr (V::kOrder >= 2) return run.slopes_[axis][k][i];
      return k == 0 ? -1 : 1;
    }
    [[nodiscard]] Index offset(int axis, int k) const {
      return k * run.job_.space.axes[axis].pitch;
    }
    [[nodiscard]] static int first_axis() { return 0; }
    [[nodiscard]] static bool is_filled(int /*axis*/, int /*k*/) { return false; }
  };

  void weigh() {
    vectorized_widely([this] {
      const Cubic<Real> cubic = job_.space.cubic.as<Real>();
      const RunSpan span = locations_.span();
      for (int r = 0; r < V::kAxes; ++r) {
        for (int i = span.begin; i < span.end; ++i) {
          const Real past_knot = locations_.past_knot(r)[i];
          const auto weights = weights_past_knot<V::kOrder>(past_knot, cubic);
          for (int k = 0; k < V::kTaps; ++k) weights_[r][k][i] = weights[k];
          if constexpr (V::kWithSlopes) {
            const auto slopes = slopes_past_knot<V::kOrder>(past_knot, cubic);
            for (int k = 0; k < V::kTaps; ++k) slopes_[r][k][i] = slopes[k];
          }
        }
      }
    });
  }

  /// With many taps, a row of them fills a vector.
  void sum_each_point(const Real* coefficients, RunSums<V>& sums) const {
    vectorized([&] {
      const RunSpan span = locations_.span();
      for (int i = span.begin; i < span.end; ++i)
        sums.set(i, sum_interior(Stencil<>{*this, i}, coefficients + locations_.offsets()[i]));
    });
  }

  /// Reads the input itself if that is simple, as for dense floats and 8-bit colour. Returns
  /// whether it did.
  bool sum_in_place(const std::byte* samples, int channels, RunSums<V>& sums) const {
    const ElementType type = job_.samples.type;
    if constexpr (V::kOrder == 1) {
      if (channels == 1 && type == element_type_of<Real>() &&
          job_.space.axes[V::kAxes - 1].pitch == 1 &&
          locations_.span().size() >= FullVector<Real>::kLanes) {
        sum_pairs(reinterpret_cast<const Real*>(samples), sums);
        return true;
      }
    }
    if constexpr (V::kOrder == 1 && kJoinsChannels<V>) {
      const bool is_rgb = channels == 3 && job_.space.axes[V::kAxes - 1].pitch == 3;
      if (type == ElementType::uint8 && (is_rgb || channels >= 4)) {
        const auto* const bytes = reinterpret_cast<const std::uint8_t*>(samples);
        is_rgb ? sum_bytes<3>(bytes, 3, sums) : sum_bytes<4>(bytes, channels, sums);
        return true;
      }
    }
    return false;
  }

  /// For any type and layout: the taps are first copied and converted.
  void sum_copies(const std::byte* samples, int channels, RunSums<V>& sums) {
    read_rows(samples, channels);
    if constexpr (kJoinsChannels<V>) {
      if (channels > 1) return sum_across_channels(channels, sums);
    }
    sum_across_points(sums);
  }

  /// With a point in each lane, straight from the input.
  void sum_pairs(const Real* samples, RunSums<V>& sums) const {
    using Points = FullVector<Real>;
    vectorized([&] {
      const RunSpan span = locations_.span();
      for (int next = span.begin; next < span.end; next += Points::kLanes) {
        const Index i = std::min(next, span.end - Points::kLanes);
        const Index* const offsets = &locations_.offsets()[i];
        sums.set(i, sum_taps<true>(
                        Stencil<Points, Points::kLanes>{*this, i}, samples, [&](const auto& tap) {
                          SmallArray<Points, 2> row;
                          load_pairs([&](int lane) { return tap.address + offsets[lane]; }, row[0],
                                     row[1]);
                          return row;
                        }));
      }
    });
  }

  /// With a channel in each of Count lanes, straight from the input. A spare lane's sum is
  /// overwritten by the next point's. With three channels the two taps of a row are adjacent, so
  /// each load takes its fourth byte from the other tap.
  template <int Count>
  void sum_bytes(const std::uint8_t* samples, int channels, RunSums<V>& sums) const {
    using Channels = ChannelVector<Real>;
    vectorized([&](auto avx2) {
      const RunSpan span = locations_.span();
      const Index width = channels;
      const Index pitch = job_.space.axes[V::kAxes - 1].pitch;
      const auto row_at = [=](const auto& tap) {
        SmallArray<Channels, 2> row;
        load_bytes<0>(avx2, tap.address, row[0]);
        load_bytes<4 - Count>(avx2, tap.address + pitch - (4 - Count), row[1]);
        return row;
      };
      for (Index next = 0; next < width; next += Count) {
        const Index c = std::min(next, width - Count);
        for (Index i = span.begin; i < span.end; ++i) {
          sums.set(i * width + c, sum_taps<true>(Stencil<Channels>{*this, i},
                                                 samples + locations_.offsets()[i] + c, row_at));
        }
      }
    });
  }

  void read_rows(const std::byte* samples, int channels) {
    const ElementType type = job_.samples.type;
    const ChunkShape shape{V::kTaps, job_.space.axes[V::kAxes - 1].pitch, channels};
    for_each_row(Stencil<>{*this, 0}, Index{0}, [&](const auto& tap) {
      read_chunks({samples + tap.address * size_of(type), type}, offsets(), shape,
                  &rows_[tap.number][span().begin * V::kTaps * channels]);
    });
  }

  /// With a point in each lane, from rows_.
  void sum_across_points(RunSums<V>& sums) const {
    vectorized_widely([&] {
      const RunSpan span = locations_.span();
      BATTEN_VECTOR_LOOP
      for (int i = span.begin; i < span.end; ++i) {
        sums.set(i, sum_taps<true>(Stencil<>{*this, i}, Index{0}, [&](const auto& tap) {
                   typename V::Row row;
                   for (int k = 0; k < V::kTaps; ++k) row[k] = rows_[tap.number][V::kTaps * i + k];
                   return row;
                 }));
      }
    });
  }

  /// With a channel in each lane. Lanes past a point's last channel hold the next point's samples,
  /// and what they give is overwritten by that point's own sums.
  void sum_across_channels(int channels, RunSums<V>& sums) {
    using Channels = ChannelVector<Real>;
    for (RowSamples& row : rows_)
      std::fill_n(&row[locations_.span().end * V::kTaps * channels], Channels::kLanes, Real{0});
    vectorized([&] {
      const RunSpan span = locations_.span();
      const Index width = channels;
      // The last vector comes first, since its spare lanes reach into the next point's first.
      for (Index c = (width - 1) / Channels::kLanes * Channels::kLanes; c >= 0;
           c -= Channels::kLanes) {
        for (Index i = span.begin; i < span.end; ++i) {
          sums.set(i * width + c,
                   sum_taps<true>(Stencil<>{*this, i}, Index{0}, [&](const auto& tap) {
                     SmallArray<Channels, V::kTaps> row;
                     for (int k = 0; k < V::kTaps; ++k)
                       row[k] = Channels::load(&rows_[tap.number][(V::kTaps * i + k) * width + c]);
                     return row;
                   }));
        }
      }
    });
  }

  const Gather& job_;
  RunLocations<V::kAxes, Real> locations_;
  std::array<RowSamples, kRows> rows_;
  std::array<AxisWeights, V::kAxes> weights_;
  std::array<AxisWeights, V::kWithSlopes ? V::kAxes : 0> slopes_;
};

}  // namespace batten::detail::ndimage::host
