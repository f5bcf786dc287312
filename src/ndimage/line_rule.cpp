#include "src/ndimage/line_rule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <batten/core/detail/message.hpp>

#include "src/ndimage/line_taps.hpp"

namespace batten::detail::ndimage {
namespace {

/// No table has more weights. Only a transposed one could, as the others are cut into slabs.
constexpr Index kMostWeights = Index{1} << 28;

/// A table on the host. Its pointers are not set.
struct HostTable {
  TapTable table{};
  std::vector<TapRow> rows;
  std::vector<double> weights;
};

HostTable forward_table(const LineRule& rule) {
  const LineTaps taps(rule);
  HostTable host;
  host.table.extension = taps.extension();
  host.table.step = rule.map.scale;
  host.table.repeats = rule.is_convolution() ? rule.kept - 1 : 0;
  for (Index j = 0; j < rule.kept - host.table.repeats; ++j) {
    const Window window = taps.row(rule.first_kept + j);
    host.rows.push_back({window.first, static_cast<int>(window.weights.size()),
                         static_cast<int>(host.weights.size())});
    host.weights.insert(host.weights.end(), window.weights.begin(), window.weights.end());
  }
  return host;
}

/// Calls visit(input, output, weight) for each weight of an input that is not 0. Of the numbers
/// that stand for the output on a periodic line, it passes the one that lies nearest to the input.
template <class Visit>
void for_each_entry(const LineRule& rule, Visit visit) {
  const LineTaps taps(rule);
  for (Index j = 0; j < rule.outputs; ++j) {
    const Window window = taps.row(j);
    for (Index tap = window.first; tap < window.end(); ++tap) {
      const Index i = extend(tap, rule.inputs, taps.extension());
      const double weight = window.weights[tap - window.first];
      if (i == kFilled || weight == 0) continue;
      const double nearest =
          (static_cast<double>(i - rule.pad) - rule.map.after) / rule.map.scale - rule.map.before;
      visit(i, nearest_alias(j, rule.outputs, nearest), weight);
    }
  }
}

HostTable transposed_table(const LineRule& rule) {
  require(rule.most_taps() <= kMostWeights / rule.outputs, "the adjoint would need ",
          rule.most_taps(), " weights for each of ", rule.outputs,
          " samples along an axis, which is more than ", kMostWeights, " in all");
  HostTable host;
  host.table.extension = Extension::periodic;
  host.table.step = 1 / rule.map.scale;
  host.rows.resize(rule.inputs);
  for_each_entry(rule, [&](Index i, Index j, double /*weight*/) {
    TapRow& row = host.rows[i];
    const Index end = row.count == 0 ? j + 1 : std::max(j + 1, row.first + row.count);
    row.first = row.count == 0 ? j : std::min(j, row.first);
    row.count = static_cast<int>(end - row.first);
  });
  for (TapRow& row : host.rows) {
    row.weights = static_cast<int>(host.weights.size());
    host.weights.resize(host.weights.size() + row.count);
  }
  for_each_entry(rule, [&](Index i, Index j, double weight) {
    host.weights[host.rows[i].weights + (j - host.rows[i].first)] += weight;
  });
  return host;
}

/// Away from its ends, the transpose of a smoothing is a convolution too. So the table of a short
/// line serves a long one, with its middle row repeated.
HostTable transposed_smoothing(LineRule rule) {
  const Index middle = 2 * rule.reach();
  const Index length = rule.inputs;
  rule.inputs = rule.outputs = std::min(length, 2 * middle + 1);
  HostTable host = transposed_table(rule);
  host.table.repeated = middle;
  host.table.repeats = length - rule.inputs;
  return host;
}

HostTable table_of(const LineRule& rule) {
  if (!rule.is_transposed) return forward_table(rule);
  return rule.sampling == Sampling::none ? transposed_smoothing(rule) : transposed_table(rule);
}

/// A repeated row keeps its distance from its anchor, so the rows that are stored decide.
void set_envelope(HostTable& host) {
  TapTable& table = host.table;
  table.low = std::numeric_limits<Index>::max();
  table.high = std::numeric_limits<Index>::min();
  for (Index j = 0; j < std::ssize(host.rows); ++j) {
    const TapRow& row = host.rows[j];
    if (row.count == 0) continue;
    table.low = std::min(table.low, row.first - table.anchor(j));
    table.high = std::max(table.high, row.first + row.count - table.anchor(j));
  }
  if (table.low < table.high) return;
  table.low = 0;
  table.high = 1;
}

}  // namespace

Index LineRule::reach() const {
  Index sampled = 1;
  if (sampling == Sampling::spline) {
    sampled = (prefilter ? prefilter_for<double>(order).reach : 0) + order / 2 + 2;
  } else if (sampling != Sampling::none) {
    sampled = static_cast<Index>(std::min(map.scale / 2, static_cast<double>(inputs))) + 2;
  }
  return std::min(smoothing.radius, inputs) + sampled;
}

Index LineRule::most_taps() const { return 2 * reach() + 1; }

double LineRule::gain() const {
  if (sampling != Sampling::block_means || is_transposed) return 1;
  return map.scale / static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(map.scale)));
}

bool LineRule::is_periodic() const {
  return smoothing.sigma > 0 ? smoothing.extension == Extension::periodic : mode == Mode::grid_wrap;
}

TapLayout::TapLayout(const LineRule& rule, const Executor& /*executor*/, TableBytes& bytes) {
  HostTable host = table_of(rule);
  set_envelope(host);
  table_ = host.table;
  table_.is_float = rule.is_float;
  rows_ = bytes.append(host.rows);
  weights_ = table_.is_float
                 ? bytes.append(std::vector<float>(host.weights.begin(), host.weights.end()))
                 : bytes.append(host.weights);
}

TapTable TapLayout::in(const std::byte* memory) const {
  TapTable placed = table_;
  placed.rows = reinterpret_cast<const TapRow*>(memory + rows_);
  placed.weights = memory + weights_;
  return placed;
}

}  // namespace batten::detail::ndimage
