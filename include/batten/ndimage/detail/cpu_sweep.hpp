// A sweep on the CPU: a strip of columns walks together, so that the work on each output row
// vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>

#include <type_traits>
#include <utility>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/sweep.hpp>

namespace batten::detail::ndimage::host {

inline constexpr int kStripColumns = 256;

/// Two elements that lie side by side in memory.
template <class T>
class Pair {
 public:
  void load_from(const std::byte* address) { std::memcpy(bytes_.data(), address, bytes_.size()); }

  template <class Real>
  [[nodiscard]] Real get(int i) const {
    return load<T, Real>(bytes_.data(), i);
  }

 private:
  alignas(T) std::array<std::byte, 2 * sizeof(T)> bytes_;
};

/// Shifts take small integers apart faster than a vector's shuffles do.
template <std::integral T>
  requires(sizeof(T) <= 2 && !std::is_same_v<T, bool> && std::endian::native == std::endian::little)
class Pair<T> {
 public:
  void load_from(const std::byte* address) {
    std::conditional_t<sizeof(T) == 1, std::uint16_t, std::uint32_t> both;
    std::memcpy(&both, address, sizeof(both));
    bits_ = both;
  }

  template <class Real>
  [[nodiscard]] Real get(int i) const {
    constexpr int kBits = 8 * sizeof(T);
    using Word = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
    const auto at_top = static_cast<Word>(bits_ << (32 - (i + 1) * kBits));
    return static_cast<Real>(static_cast<int>(at_top >> (32 - kBits)));
  }

 private:
  std::uint32_t bits_;
};

template <int Order, int CrossRank, class Real>
class SweepStrip {
 public:
  SweepStrip(const Sweep& sweep, Index first_column)
      : sweep_(sweep),
        count_(static_cast<int>(
            std::min<Index>(kStripColumns, sweep.columns.count() - first_column))) {
    for (int c = 0; c < count_; ++c) {
      const Column& column = columns_[c] = Column::at(sweep, first_column + c);
      adjacent_ &=
          column.output_offset == columns_[0].output_offset + Index{c} * size_of(sweep.output.type);
      for (int k = 0; k < kCorners; ++k) {
        offsets_[k][c] =
            column.input_offset + Index{column.cell.offsets[k]} * size_of(sweep.input.type);
      }
      for (int w = 0; w < kWeights; ++w) weights_[w][c] = column.cell.weights[w / 2][w % 2];
    }
    if constexpr (kWeights > 0) find_pairs();
  }

  void walk(Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto row = Row::at(sweep_, i);
      if (i + 2 < end) prefetch(Row::at(sweep_, i + 2).planes.back());
      if (high_->name == row.planes[0]) std::swap(low_, high_);
      hold(*low_, row.planes[0]);
      if constexpr (Order == 0) {
        store(i, low_->values);
      } else {
        hold(*high_, row.planes[1]);
        Values values;
        vectorized([&] { blend(row, values); });
        if (has_ties(values)) settle_ties(row, values);
        store(i, values);
      }
    }
  }

 private:
  using Column = SweepColumn<Order, CrossRank, Real>;
  using Row = SweepRow<Order, Real>;
  struct alignas(64) Values : std::array<Real, kStripColumns> {};

  template <class T>
  using Widened = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int, Real>;

  static constexpr int kCorners = Column::kCorners;
  static constexpr int kWeights = 2 * Order * CrossRank;

  struct Plane {
    Index name = kNoPlane;
    Values values{};
  };

  /// Corners 2k and 2k + 1 are mostly neighbours in memory, and one load then serves both. The odd
  /// columns, where they are not, borrow another's offsets for that, and are computed again after.
  void find_pairs() {
    const auto is_paired = [&](int c) {
      return columns_[c].cell.offsets[1] == columns_[c].cell.offsets[0] + 1;
    };
    int lender = 0;
    for (int c = 0; c < count_; ++c) {
      if (is_paired(c)) {
        lender = c;
      } else {
        odd_columns_[odd_count_++] = c;
      }
    }
    loads_pairs_ = odd_count_ * 8 < count_ && sweep_.how.mode != Mode::grid_constant;
    for (int i = 0; loads_pairs_ && i < odd_count_; ++i) {
      for (auto& offsets : offsets_) offsets[odd_columns_[i]] = offsets[lender];
    }
  }

  void hold(Plane& plane, Index name) {
    if (std::exchange(plane.name, name) == name) return;
    if constexpr (kWeights > 0) {
      if (loads_pairs_) return hold_by_pairs(sweep_.input.data + name, plane.values);
    }
    if (name != kFilledPlane) load_corners(sweep_.input.data + name);
    if (sweep_.how.mode == Mode::grid_constant) fill_corners(name == kFilledPlane);
    vectorized([&] { blend_corners(kWeights / 2, plane.values); });
  }

  void load_corners(const std::byte* input) {
    visit_real_type(sweep_.input.type, [&](auto element) {
      using T = decltype(element);
      vectorized([&] {
        for (int k = 0; k < kCorners; ++k)
          load_corner<T>(input, offsets_[k].data(), corners_[k].data());
      });
    });
  }

  void hold_by_pairs(const std::byte* input, Values& values) {
    visit_real_type(sweep_.input.type, [&](auto element) {
      vectorized([&] {
        for (int k = 0; k < kCorners / 2; ++k) {
          blend_pairs<decltype(element)>(input, offsets_[2 * k].data(),
                                         (CrossRank == 1 ? values : corners_[k]).data());
        }
        blend_corners(CrossRank - 1, values);
      });
    });
    const Source plane{input, sweep_.input.type};
    for (int i = 0; i < odd_count_; ++i) {
      const Column& column = columns_[odd_columns_[i]];
      values[odd_columns_[i]] = column.cell.blend(plane.read<Real, kCorners>(
          [&](int) { return column.input_offset; }, [&](int k) { return column.cell.offsets[k]; }));
    }
  }

  /// Interpolates along the last axis.
  template <class T>
  void blend_pairs(const std::byte* input, const Index* offsets, Real* __restrict values) const {
    alignas(64) std::array<Pair<T>, kStripColumns> pairs;
    const int count = count_;
#pragma GCC unroll 8
    for (int c = 0; c < count; ++c) pairs[c].load_from(input + offsets[c]);
    const Values& first = weights_[kWeights - 2];
    const Values& second = weights_[kWeights - 1];
    for (int c = 0; c < count; ++c) {
      values[c] =
          first[c] * pairs[c].template get<Real>(0) + second[c] * pairs[c].template get<Real>(1);
    }
  }

  /// Indexed loads do not vectorise, but converting them afterwards does.
  template <class T>
  void load_corner(const std::byte* input, const Index* offsets, Real* __restrict values) const {
    std::array<Widened<T>, kStripColumns> loaded;
    const int count = count_;
#pragma GCC unroll 8
    for (int c = 0; c < count; ++c) loaded[c] = load<T, Widened<T>>(input + offsets[c]);
    for (int c = 0; c < count; ++c) values[c] = static_cast<Real>(loaded[c]);
  }

  void fill_corners(bool all) {
    for (int k = 0; k < kCorners; ++k) {
      for (int c = 0; c < count_; ++c) {
        if (all || columns_[c].cell.is_filled(k))
          corners_[k][c] = static_cast<Real>(sweep_.how.cval);
      }
    }
  }

  /// SplineCell::blend along the first few axes, for all columns at once.
  void blend_corners(int axes, Values& values) {
    for (int axis = axes - 1; axis >= 0; --axis) {
      for (int k = 0; k < 1 << axis; ++k) {
        mix(weights_[2 * axis], corners_[2 * k], weights_[2 * axis + 1], corners_[2 * k + 1],
            axis == 0 ? values : corners_[k]);
      }
    }
    if constexpr (kWeights == 0) {
      for (int c = 0; c < kStripColumns; ++c) values[c] = 0 + corners_[0][c];
    }
  }

  /// `sum` may be `a`.
  static void mix(const Values& a_weights, const Values& a, const Values& b_weights,
                  const Values& b, Values& sum) {
    for (int c = 0; c < kStripColumns; ++c) sum[c] = a_weights[c] * a[c] + b_weights[c] * b[c];
  }

  /// Each row moves to other pages, where the hardware does not follow.
  void prefetch(Index name) const {
    constexpr int kColumnsPerLine = 32;
    if (name == kFilledPlane) return;
    for (const auto& offsets : offsets_) {
      for (int c = 0; c < count_; c += kColumnsPerLine)
        __builtin_prefetch(sweep_.input.data + name + offsets[c]);
    }
  }

  void blend(const Row row, Values& values) const {
    const Values& low = low_->values;
    const Values& high = high_->values;
    for (int c = 0; c < kStripColumns; ++c)
      values[c] = row.weights[0] * low[c] + row.weights[1] * high[c];
  }

  [[nodiscard]] bool has_ties(const Values& values) const {
    if (sweep_.tie_margin < 0) return false;
    Index ties = 0;
    vectorized([&] {
      Index count = 0;
      for (const Real value : values) count += sweep_.is_near_tie(value) ? 1 : 0;
      ties = count;
    });
    return ties > 0;
  }

  void settle_ties(const Row& row, Values& values) const {
    if constexpr (std::is_same_v<Real, double>) {
      vectorized([&] {
        for (int c = 0; c < count_; ++c) {
          if (sweep_.is_near_tie(values[c])) values[c] = columns_[c].value_like_scipy(sweep_, row);
        }
      });
    }
  }

  void store(Index i, const Values& values) const {
    const Target row{sweep_.output.data + i * sweep_.to[0].stride, sweep_.output.type};
    if (adjacent_) {
      return write_row(row, columns_[0].output_offset, size_of(row.type), count_, values.data());
    }
    visit_real_type(row.type, [&](auto element) {
      for (int c = 0; c < count_; ++c) {
        detail::store<decltype(element)>(row.data + columns_[c].output_offset, values[c]);
      }
    });
  }

  std::array<Plane, 2> planes_;
  // The columns' cells, laid out for vectors.
  std::array<Values, kCorners> corners_{};
  std::array<Values, kWeights> weights_{};
  std::array<std::array<Index, kStripColumns>, kCorners> offsets_;

  std::array<Column, kStripColumns> columns_;
  const Sweep& sweep_;
  Plane* low_ = &planes_.front();
  Plane* high_ = &planes_.back();
  std::array<int, kStripColumns> odd_columns_;
  int odd_count_ = 0;
  int count_;
  bool loads_pairs_ = false;
  bool adjacent_ = true;
};

}  // namespace batten::detail::ndimage::host
