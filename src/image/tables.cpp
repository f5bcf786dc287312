#include "src/image/tables.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <batten/image/detail/arithmetic.hpp>

#include "src/core/caches.hpp"

namespace batten::detail::image {
namespace {

std::int32_t fixed_point(const AxisRule& rule, double weight) {
  const double scaled = weight * (1U << rule.fraction_bits);
  if (rule.fraction_bits == kPillowBits) return round_to_integer<std::int32_t>(scaled);
  return static_cast<std::int32_t>(std::rint(scaled));
}

void add_to_quad(WeightQuad& quad, int place, std::int32_t weight) {
  for (std::uint32_t* const digits : {&quad.low, &quad.middle, &quad.high}) {
    const auto digit = static_cast<std::uint8_t>(weight);
    *digits |= std::uint32_t{digit} << (8 * place);
    weight = (weight - static_cast<std::int8_t>(digit)) / 256;
  }
}

/// As in WeightQuad. An empty span takes a quad that is inside the image, and beside its
/// neighbours'.
std::uint32_t place_of(TapSpan span) {
  const int last = std::max(0, span.end() - 1) / 4;
  const int first = span.count > 0 ? span.first / 4 : last;
  return (static_cast<std::uint32_t>(first) << 8U) + (last - first);
}

/// Lays tables out one after another on the host, so that one copy takes them all to a device.
class TableWriter {
 public:
  /// Where a table's arrays are.
  struct Place {
    AxisTable table;
    Index spans;
    Index weights;
    std::optional<Index> quads;

    [[nodiscard]] AxisTable in(const std::byte* memory) const {
      AxisTable placed = table;
      placed.spans = reinterpret_cast<const TapSpan*>(memory + spans);
      placed.weights = memory + weights;
      placed.quads = quads ? reinterpret_cast<const WeightQuad*>(memory + *quads) : nullptr;
      return placed;
    }
  };

  Place add(const AxisRule& rule, bool for_gpu) {
    const AxisTaps taps = taps_of(rule);
    Place place{};
    AxisTable& table = place.table;
    table.taps = std::max(1, std::ranges::max(taps.spans, {}, &TapSpan::count).count);
    table.quads_each = (table.taps + 6) / 4;
    table.is_identity = rule.rule == TapRule::identity;
    table.scale = taps.scale;
    place.spans = append(taps.spans);
    place.weights = append_weights(rule, taps, table.taps);
    const auto fits_three_bytes = [](double weight) { return std::fabs(weight) < 1.99; };
    if (for_gpu && rule.fraction_bits == kPillowBits && table.taps <= kMostQuadTaps &&
        std::ranges::all_of(taps.weights, fits_three_bytes))
      place.quads = append_quads(rule, taps, table.quads_each);
    return place;
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  template <class T>
  Index append(const std::vector<T>& items) {
    const auto offset = round_up(bytes_.size(), alignof(WeightQuad));
    bytes_.resize(offset + items.size() * sizeof(T));
    std::memcpy(&bytes_[offset], items.data(), items.size() * sizeof(T));
    return static_cast<Index>(offset);
  }

  /// Calls visit(output, tap, weight).
  template <class Visit>
  static void for_each_weight(const AxisTaps& taps, Visit visit) {
    auto weight = taps.weights.begin();
    for (Index i = 0; i < std::ssize(taps.spans); ++i) {
      for (int k = 0; k < taps.spans[i].count; ++k) visit(i, k, *weight++);
    }
  }

  template <class T>
  Index append_as(const AxisRule& rule, const AxisTaps& taps, int stride) {
    std::vector<T> weights(taps.spans.size() * stride);
    for_each_weight(taps, [&](Index i, int k, double weight) {
      weights[i * stride + k] =
          static_cast<T>(std::is_integral_v<T> ? fixed_point(rule, weight) : weight);
    });
    return append(weights);
  }

  Index append_weights(const AxisRule& rule, const AxisTaps& taps, int stride) {
    switch (rule.format) {
      case WeightFormat::int16: return append_as<std::int16_t>(rule, taps, stride);
      case WeightFormat::int32: return append_as<std::int32_t>(rule, taps, stride);
      case WeightFormat::float32: return append_as<float>(rule, taps, stride);
      case WeightFormat::float64: return append_as<double>(rule, taps, stride);
      default: return 0;
    }
  }

  Index append_quads(const AxisRule& rule, const AxisTaps& taps, int stride) {
    std::vector<WeightQuad> quads(taps.spans.size() * stride);
    for_each_weight(taps, [&](Index i, int k, double weight) {
      const int place = taps.spans[i].first % 4 + k;
      add_to_quad(quads[i * stride + place / 4], place % 4, fixed_point(rule, weight));
    });
    for (Index i = 0; i < std::ssize(taps.spans); ++i)
      quads[i * stride].place = place_of(taps.spans[i]);
    return append(quads);
  }

  std::vector<std::byte> bytes_;
};

/// A table, with the residence of its memory if it is in the cache.
struct HeldTable {
  AxisTable table{};
  SharedResidence memory;
};

using TablesByRule = std::map<AxisRule, HeldTable>;

class TableCache {
 public:
  /// What an entry costs beside its arrays.
  static constexpr Index kEntryBytes = 256;

  /// The table for each rule, with no memory where the cache has none.
  std::vector<HeldTable> find(int device, std::span<const AxisRule> rules) {
    std::vector<HeldTable> found(rules.size());
    const std::scoped_lock lock(mutex_);
    const TablesByRule& tables = devices_[device].tables;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (const auto entry = tables.find(rules[i]); entry != tables.end()) found[i] = entry->second;
    }
    return found;
  }

  void add(int device, const TablesByRule& tables, Index bytes) {
    const std::scoped_lock lock(mutex_);
    Index total = bytes;
    for (const auto& entry : devices_) total += entry.second.bytes;
    if (total > kTableCacheBytes) devices_.clear();
    devices_[device].tables.insert(tables.begin(), tables.end());
    devices_[device].bytes += bytes;
  }

  void trim(int device) {
    const std::scoped_lock lock(mutex_);
    devices_.erase(device);
  }

 private:
  struct OfDevice {
    TablesByRule tables;
    Index bytes = 0;
  };

  std::mutex mutex_;
  std::map<int, OfDevice> devices_;
};

/// Makes the table for each rule of the map. They join the cache, unless they would crowd it or
/// only a graph is going to write them. Then the result is their memory.
Buffer<std::byte> make_tables(const Executor& executor, TablesByRule& tables) {
  TableWriter writer;
  std::vector<TableWriter::Place> places;
  places.reserve(tables.size());
  for (const auto& entry : tables) places.push_back(writer.add(entry.first, executor.is_cuda()));
  const auto place_in = [&](const std::byte* memory, const SharedResidence& residence) {
    auto place = places.begin();
    for (auto& entry : tables) entry.second = {(place++)->in(memory), residence};
  };
  const Index cost = std::ssize(writer.bytes()) + std::ssize(tables) * TableCache::kEntryBytes;
  if (cost > kTableCacheBytes / 2 || is_capturing(executor)) {
    auto memory = Buffer<std::byte>::uploaded(executor, writer.bytes());
    place_in(memory.data(), nullptr);
    return memory;
  }
  const Resident<Buffer<std::byte>> memory(executor, [&](const Executor& builder) {
    return std::make_shared<Buffer<std::byte>>(
        Buffer<std::byte>::uploaded(builder, writer.bytes()));
  });
  place_in(memory->data(), memory.residence());
  trimmed_cache<TableCache>().add(executor.device(), tables, cost);
  return {};
}

}  // namespace

Tables::Tables(const Executor& executor, std::span<const AxisRule> rules) {
  const std::vector<HeldTable> found = trimmed_cache<TableCache>().find(executor.device(), rules);
  TablesByRule missing;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (!found[i].memory) missing.try_emplace(rules[i]);
  }
  if (!missing.empty()) own_ = make_tables(executor, missing);
  std::vector<SharedResidence> cached;
  tables_.reserve(rules.size());
  cached.reserve(rules.size());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const HeldTable& held = found[i].memory ? found[i] : missing.at(rules[i]);
    tables_.push_back(held.table);
    if (held.memory && (cached.empty() || cached.back() != held.memory))
      cached.push_back(held.memory);
  }
  std::ranges::sort(cached);
  // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot.
  cached.erase(std::unique(cached.begin(), cached.end()), cached.end());
  loan_.emplace(executor, std::move(cached));
}

}  // namespace batten::detail::image
