// Spreads values one axis at a time. All lines along an axis share one small sparse matrix, whose
// transpose the host tabulates. Each coefficient then gathers its own terms, and no sums meet.
#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <batten/ndimage/detail/adjoint_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/ndimage/separable.hpp"
#include "src/ndimage/spreading.hpp"

namespace batten::detail::ndimage {
namespace {

/// With fewer lines, an axis's matrix would cost more time and memory than the lines themselves.
constexpr Index kFewestLines = 32;

/// A row is summed in order by one thread, so its length bounds both the time and the rounding.
constexpr int kLongestRow = 4096;
constexpr int kLongestFloatRow = 32;

constexpr Index kRunGrain = 1024;

/// The transpose of sampling along one axis: a row for each coefficient, a column for each value.
class TransposedTaps {
 public:
  /// `space` has one axis, with a pitch of 1.
  TransposedTaps(const SampleSpace& space, const AxisChange& change, Index values)
      : axis_(change.axis), starts_(space.axes[0].length + 1) {
    visit_constant<0, kMaxOrder>(space.order, [&](auto order) {
      list_taps<decltype(order)::value>(space, change.map, values);
    });
    for (const Tap& tap : taps_) longest_row_ = std::max(longest_row_, ++starts_[tap.row + 1]);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  [[nodiscard]] int axis() const { return axis_; }
  [[nodiscard]] int longest_row() const { return longest_row_; }

  /// The two arrays differ only along the axis.
  template <class Real>
  void multiply(const Executor& executor, const AnyView& input, const AnyView& output) const {
    using Step = MultiplyLines<Real>;
    const auto starts = Buffer<int>::uploaded(executor, starts_);
    const auto entries = Buffer<typename Step::Entry>::uploaded(executor, by_rows<Real>());
    std::array<Strides, 3> strides{input.strides, output.strides, Strides::filled(input.rank(), 0)};
    strides[Step::kInput][axis_] = 0;
    strides[Step::kRow][axis_] = 1;
    const typename Step::Elements runs(output.shape, fastest_first(output), strides,
                                       [&](int axis) { return axis != axis_; });
    for (int part = 0; part < part_count(output); ++part) {
      for_each(executor, runs.count(),
               Step{source_of(part_of(input, part)), target_of(part_of(output, part)), runs,
                    input.strides[axis_], starts.data(), entries.data()},
               kRunGrain);
    }
  }

 private:
  struct Tap {
    int row;
    int column;
    double weight;
  };

  template <int Order>
  void list_taps(const SampleSpace& space, const AxisMap& map, Index values) {
    taps_.reserve(static_cast<std::size_t>(values) * (Order + 1));
    for (int column = 0; column < values; ++column) {
      LineStencil<Order> stencil;
      if (!stencil.place(space, {map(column)})) continue;
      spread(stencil, stencil.first(), 1.0, [&](Index row, double weight) {
        if (weight != 0) taps_.push_back({static_cast<int>(row), column, weight});
      });
    }
  }

  template <class Real>
  [[nodiscard]] auto by_rows() const {
    std::vector<typename MultiplyLines<Real>::Entry> entries(taps_.size());
    std::vector<int> next = starts_;
    for (const Tap& tap : taps_)
      entries[next[tap.row]++] = {tap.column, static_cast<Real>(tap.weight)};
    return entries;
  }

  int axis_;
  std::vector<int> starts_;
  std::vector<Tap> taps_;  // By columns.
  int longest_row_ = 0;
};

/// A matrix for each axis, with those that shrink the array most in front, or else none at all.
std::vector<TransposedTaps> tabulate(const AnyView& values, PerAxis<AxisChange> changes,
                                     const Shape& padded, const Settings& settings) {
  constexpr Index kLongestAxis = std::numeric_limits<int>::max() / (kMaxOrder + 1);
  const Index largest = std::max(values.size(), element_count(padded));
  std::ranges::sort(changes, {}, [&](const AxisChange& change) {
    const int axis = change.axis;
    return std::pair(static_cast<double>(padded[axis]) / static_cast<double>(values.shape[axis]),
                     axis);
  });
  std::vector<TransposedTaps> matrices;
  for (const AxisChange& change : changes) {
    const Index length = std::max(padded[change.axis], values.shape[change.axis]);
    if (length > std::min(largest / kFewestLines, kLongestAxis)) return {};
    Settings along = settings;
    along.axes = {0};
    const AnyView line{.type = ElementType::uint8, .shape = {padded[change.axis]}, .strides = {1}};
    const SampleSpace space =
        space_of(padded_shape(line.shape, {0}, -along.pad()), line, along, true);
    if (matrices.emplace_back(space, change, values.shape[change.axis]).longest_row() > kLongestRow)
      return {};
  }
  return matrices;
}

}  // namespace

void spread_separably(const Executor& executor, const AnyView& values,
                      const PerAxis<AxisChange>& changes, const AnyView& coefficients,
                      const Settings& settings) {
  const std::vector<TransposedTaps> matrices =
      tabulate(values, changes, coefficients.shape, settings);
  if (matrices.empty()) {
    const OutputLayout layout(values.rank(), settings.axes, changes.size());
    return scatter(executor, values, axis_map_positions(changes), layout, coefficients, settings);
  }
  Storage held;
  AnyView from = values;
  for (const TransposedTaps& matrix : matrices) {
    Storage next;
    AnyView to = coefficients;
    if (&matrix != &matrices.back()) {
      Shape shape = from.shape;
      shape[matrix.axis()] = coefficients.shape[matrix.axis()];
      next = Storage(executor, shape, settings.working_type_for(values.type));
      to = next.view();
    }
    if (settings.float32 && matrix.longest_row() <= kLongestFloatRow) {
      matrix.multiply<float>(executor, from, to);
    } else {
      matrix.multiply<double>(executor, from, to);
    }
    held = std::move(next);
    from = to;
  }
}

}  // namespace batten::detail::ndimage
