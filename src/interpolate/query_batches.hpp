#pragma once

#include <algorithm>
#include <optional>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/api.hpp>
#include <batten/interpolate/detail/raster_points.hpp>

#include "src/core/staging.hpp"

namespace batten::detail::interpolate {

/// Checked queries as dense rows of float64, a batch at a time. That bounds the scratch of whatever
/// reads them, and on a CPU keeps it in cache. A raster's coordinates exist for one batch only.
class QueryBatches {
 public:
  /// `width` is how many points each query draws on. Batches of wide rows are smaller.
  QueryBatches(const Executor& executor, const Shape& points, const AnyQueries& queries,
               int width = 1);

  [[nodiscard]] int dimensions() const { return list_.dimensions; }

  /// The most queries in a batch.
  [[nodiscard]] Index most() const { return most_; }

  /// The memory that no output may overlap.
  [[nodiscard]] AnyView view() const {
    return dense_ ? dense_->view() : AnyView{.shape = {0}, .strides = {0}};
  }

  /// Calls f(rows, first, count) for each batch, in order.
  template <class F>
  void for_each_batch(F f) const {
    for (Index first = 0; first < count_; first += most_) {
      const Index count = std::min(most_, count_ - first);
      f(rows(first, count), first, count);
    }
  }

 private:
  [[nodiscard]] const double* rows(Index first, Index count) const;

  const Executor& executor_;
  Index count_;
  Index most_;
  std::optional<DenseInput> dense_;
  Storage axes_;
  Buffer<double> rows_;
  ListRasterPoints list_{};
};

}  // namespace batten::detail::interpolate
