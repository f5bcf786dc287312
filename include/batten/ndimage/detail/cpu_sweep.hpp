// A sweep on the CPU: a strip of columns walks together, so that the work on each output row
// vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/sweep.hpp>

namespace batten::detail::host {

inline constexpr int kStripColumns = 256;

template <int Order, int CrossRank, class Real>
class SweepStrip {
 public:
  SweepStrip(const Sweep& sweep, Index first_column)
      : sweep_(sweep),
        count_(static_cast<int>(
            std::min<Index>(kStripColumns, sweep.columns.count() - first_column))) {
    for (int c = 0; c < count_; ++c) {
      columns_[c] = Column::at(sweep, first_column + c);
      adjacent_ &= columns_[c].output_offset ==
                   columns_[0].output_offset + Index{c} * size_of(sweep.output.type);
    }
  }

  void walk(Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto row = Row::at(sweep_, i);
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
  using Values = std::array<Real, kStripColumns>;

  struct Plane {
    Index name = kNoPlane;
    Values values{};
  };

  void hold(Plane& plane, Index name) const {
    if (std::exchange(plane.name, name) == name) return;
    const auto cval = static_cast<Real>(sweep_.how.cval);
    if (name == kFilledPlane)
      return interpolate(plane.values, [=](const auto&, int) { return cval; });
    const std::byte* const input = sweep_.input.data + name;
    visit_real_type(sweep_.input.type, [&](auto element) {
      using T = decltype(element);
      const auto sample = [=](const Column& column, int k) {
        return load<T, Real>(input + column.input_offset, column.cell.offsets[k]);
      };
      if (sweep_.how.mode != Mode::grid_constant) return interpolate(plane.values, sample);
      interpolate(plane.values, [=](const Column& column, int k) {
        return column.cell.is_filled(k) ? cval : sample(column, k);
      });
    });
  }

  /// Blends the corners sample(column, k) of each column.
  template <class Sample>
  void interpolate(Values& values, Sample sample) const {
    for (int c = 0; c < count_; ++c) {
      std::array<Real, Column::kCorners> corners;
      for (int k = 0; k < Column::kCorners; ++k) corners[k] = sample(columns_[c], k);
      values[c] = columns_[c].cell.blend(corners);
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
      ties = std::ranges::count_if(values, [&](double value) { return sweep_.is_near_tie(value); });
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

  const Sweep& sweep_;
  int count_;
  bool adjacent_ = true;
  std::array<Column, kStripColumns> columns_;
  std::array<Plane, 2> planes_;
  Plane* low_ = &planes_.front();
  Plane* high_ = &planes_.back();
};

}  // namespace batten::detail::host
