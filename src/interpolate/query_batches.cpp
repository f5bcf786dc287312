#include "src/interpolate/query_batches.hpp"

#include "src/core/algorithms.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail::interpolate {
namespace {

Index batch_size(const Executor& executor, int width) {
  const Index narrow = executor.is_cuda() ? Index{1} << 22 : Index{executor.threads()} << 15;
  return ceil_div<Index>(4 * narrow, std::max(4, width));
}

}  // namespace

QueryBatches::QueryBatches(const Executor& executor, const Shape& points, const AnyQueries& queries,
                           int width)
    : executor_(executor),
      count_(element_count(shape_of_queries(points, queries))),
      most_(std::min(count_, batch_size(executor, width))) {
  list_.dimensions = dimensions_of(points);
  if (count_ == 0) return;
  if (!queries.is_raster()) {
    dense_.emplace(executor, queries.array, ElementType::float64);
    return;
  }
  Index length = 0;
  for (const AnyView& axis : queries.axes) length += axis.size();
  axes_ = Storage(executor, {length}, ElementType::float64);
  rows_ = {executor, most_ * list_.dimensions};
  length = 0;
  for (int r = 0; const AnyView& axis : queries.axes) {
    copy(executor, axis, slice_of(axes_.view(), 0, length, axis.size()));
    list_.extents.at(r++) = Divisor(axis.size());
    length += axis.size();
  }
  list_.axes_end = reinterpret_cast<const double*>(axes_.data()) + length;
  list_.points = rows_.data();
}

const double* QueryBatches::rows(Index first, Index count) const {
  if (dense_) return dense_->data<double>() + first * list_.dimensions;
  ListRasterPoints list = list_;
  list.first = first;
  for_each(executor_, count, list);
  return rows_.data();
}

}  // namespace batten::detail::interpolate
