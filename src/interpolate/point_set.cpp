#include "src/interpolate/point_set.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/cell.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/cpu_tree.hpp"

namespace batten::detail::interpolate {
namespace {

Survey survey_points(const Executor& executor, const double* points, Index count, int dimensions) {
  const auto shared = Buffer<Survey>::holding(executor, {});
  for_each(executor, ceil_div(count, kRangeRun),
           SurveyPoints{points, count, dimensions, shared.data()}, 256);
  const Survey survey = fetch(executor, shared.data());
  const int first_bad = std::ranges::min(survey.ranges, {}, &SharedRange::first_bad).first_bad;
  require(first_bad >= count, "points has a coordinate that is not finite, in row ", first_bad);
  return survey;
}

/// Brings the mean exponent, which outliers hardly move, as near to 0 as loses no bit.
double choose_scale(const Survey& survey, int dimensions) {
  if (survey.exponent_count == 0) return 1;
  int greatest = -kExponentBias;
  for (int axis = 0; axis < dimensions; ++axis) {
    greatest = std::max({greatest, exponent_of(survey.ranges.at(axis).low()),
                         exponent_of(survey.ranges.at(axis).high())});
  }
  constexpr int kNormal = kExponentBias - 1;
  const int mean = static_cast<int>(survey.exponent_sum / survey.exponent_count) - kExponentBias;
  const int lowest = std::clamp(-kNormal - survey.least_exponent, -kNormal, 0);
  const int highest = std::clamp(kNormal - 1 - greatest, 0, kNormal);
  return power_of_two(std::clamp(-mean, lowest, highest));
}

Frame choose_frame(const Survey& survey, int dimensions, bool rescale) {
  Frame frame{dimensions, rescale, rescale ? 1 : choose_scale(survey, dimensions), {}, {}};
  for (int axis = 0; axis < dimensions; ++axis) {
    const double low = survey.ranges.at(axis).low();
    const double high = survey.ranges.at(axis).high();
    frame.origin.at(axis) = std::clamp(0.0, low, high);
    frame.extent.at(axis) =
        high > low ? std::min(high - low, std::numeric_limits<double>::max()) : 1;
  }
  return frame;
}

/// The lists that a tree is built from.
class ListBuilder {
 public:
  /// Sorting stably along the last axis first leaves list 0 in lexicographic order.
  ListBuilder(const Executor& executor, const double* points, int dimensions, int count)
      : executor_(executor),
        items_(executor, Index{dimensions} * count),
        lists_{points, dimensions, count, items_.data()} {
    Buffer<std::uint64_t> keys(executor, count);
    Buffer<int> order(executor, count);
    for (int axis = dimensions - 1; axis >= 0; --axis) {
      for_each(executor, count,
               KeyByAxis{lists_, axis, axis == dimensions - 1, order.data(), keys.data()});
      sort_by_key(executor, keys, order, 64);
      copy_bytes(executor, order.data(), items_.data() + Index{axis} * count, count * sizeof(int));
    }
    marks_ = {executor, count};
    before_ = {executor, items_.size() + 1};
    spare_ = {executor, items_.size()};
  }

  [[nodiscard]] const AxisLists& lists() const { return lists_; }

  /// Waits.
  void remove_duplicates(Buffer<std::uint64_t>& duplicates, Buffer<int>& firsts) {
    const int count = lists_.count;
    for_each(executor_, count, MarkDistinct{lists_, marks_.data()});
    sum_marks();
    const auto distinct = static_cast<int>(fetch(executor_, before_.data() + count));
    if (distinct == count) return;
    duplicates = {executor_, count - distinct};
    firsts = {executor_, count - distinct};
    for_each(executor_, items_.size(), KeepMarked{items_.data(), before_.data(), spare_.data()});
    for_each(executor_, count,
             PairDuplicates{items_.data(), before_.data(), spare_.data(), duplicates.data(),
                            firsts.data()});
    sort_by_key(executor_, duplicates, firsts, bits_below(count));
    lists_.count = distinct;
    take_spare();
  }

  /// Writes the splits of a tree with that many leaves, and leaves the lists in the leaves' order.
  void split(Split* splits, int leaves) {
    if (!executor_.is_cuda())
      return split_on_threads(executor_.threads(), lists_, spare_.data(), splits, leaves);
    for (int first = 1; first < leaves; first *= 2)
      split_level(splits + first, first, bits_below(leaves / first) + PointTree::kLeafBits);
  }

 private:
  /// Splits the `nodes` nodes of a level, which hold 2^bits points each.
  void split_level(Split* splits, int nodes, int bits) {
    const TreeLevel level{lists_, bits, splits};
    for_each(executor_, nodes, ChooseSplits{level});
    if (lists_.dimensions == 1) return;
    for_each(executor_, lists_.count, MarkRight{level, marks_.data()});
    sum_marks();
    for_each(executor_, lists_.count, PartitionLists{level, before_.data(), spare_.data()});
    take_spare();
  }

  void sum_marks() {
    const Index count = Index{lists_.dimensions} * lists_.count + 1;
    for_each(executor_, count, ListMarks{lists_, marks_.data(), before_.data()});
    exclusive_sum(executor_, before_.data(), count);
  }

  void take_spare() {
    std::swap(items_, spare_);
    lists_.items = items_.data();
  }

  const Executor& executor_;
  Buffer<int> items_;
  AxisLists lists_;
  Buffer<int> spare_;
  Buffer<std::uint8_t> marks_;
  Buffer<std::uint32_t> before_;
};

}  // namespace

BoxTreeStorage::BoxTreeStorage(const Executor& executor, int dimensions, Index items,
                               int leaf_size) {
  const auto leaves = std::bit_ceil(static_cast<std::uint32_t>(ceil_div<Index>(items, leaf_size)));
  boxes_ = {executor, Index{4} * dimensions * leaves};
  view_ = {boxes_.data(), dimensions, static_cast<int>(leaves)};
}

void BoxTreeStorage::merge(const Executor& executor, int* least) const {
  for (int first = view_.first_leaf / 2; first > 0; first /= 2)
    for_each(executor, first, MergeBoxes{view_, first, least});
}

PointSet::PointSet(const Executor& executor, const AnyView& points, bool rescale, Repeats repeats) {
  const auto given = static_cast<int>(points.shape[0]);
  const int dimensions = points.rank() == 1 ? 1 : static_cast<int>(points.shape[1]);
  const Buffer<double> mapped(executor, points.size());
  {
    const DenseInput dense(executor, points, ElementType::float64);
    const Survey survey = survey_points(executor, dense.data<double>(), given, dimensions);
    tree_.frame = choose_frame(survey, dimensions, rescale && dimensions > 1);
    for_each(executor, given, MapPoints{tree_.frame, dense.data<double>(), mapped.data()});
  }
  ListBuilder builder(executor, mapped.data(), dimensions, given);
  if (repeats == Repeats::dropped) builder.remove_duplicates(duplicates_, firsts_);
  const int count = builder.lists().count;

  boxes_ = {executor, dimensions, count, PointTree::kLeafSize};
  const int leaves = boxes_.view().first_leaf;
  splits_ = {executor, leaves};
  builder.split(splits_.data(), leaves);

  points_ = {executor, Index{count} * dimensions};
  indices_ = {executor, count};
  least_index_ = {executor, Index{2} * leaves};
  tree_ = {tree_.frame,   points_.data(), indices_.data(),    count,
           boxes_.view(), splits_.data(), least_index_.data()};
  for_each(executor, count, GatherPoints{builder.lists(), points_.data()});
  copy_bytes(executor, builder.lists().items, indices_.data(), count * sizeof(int));
  for_each(executor, leaves, BoundPoints{tree_, least_index_.data()});
  boxes_.merge(executor, least_index_.data());
}

}  // namespace batten::detail::interpolate
