#include "src/nufft/cpu_schedule.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace batten::detail::nufft::host {
namespace {

/// Along a slot the colours repeat, except over the last tiles, which reach round to the first.
PerSlot<int> colour_of(const GridLayout& layout, int tile_key) {
  PerSlot<int> colour = layout.origin(tile_key);
  for (int slot = 0; slot < kSlots; ++slot) {
    const int size = 1 << (layout.bin_bits.at(slot) + layout.tile_bits.at(slot));
    const int period = ceil_div(layout.tile_reach(slot), size);
    const int repeating = layout.cells.at(slot) / size / period * period;
    const int tile = colour.at(slot) / size;
    colour.at(slot) = tile < repeating ? tile % period : period + tile - repeating;
  }
  return colour;
}

}  // namespace

SpreadSchedule::SpreadSchedule(const GridLayout& layout, const int* starts, Index least_part) {
  constexpr int kLargeShare = 512;
  const Index heavy = std::max<Index>(kGrain, starts[layout.key_count()] / kLargeShare);
  std::map<PerSlot<int>, std::vector<int>> tiles;
  for (int key = 0; key < layout.key_count(); key += layout.bins_per_tile()) {
    const int points = starts[key + layout.bins_per_tile()] - starts[key];
    if (points > 0) tiles[colour_of(layout, key)].push_back(key);
    if (points > heavy) divide_bins(layout, starts, key, least_part);
  }
  for (auto& entry : tiles) colours_.push_back(std::move(entry.second));
}

void SpreadSchedule::divide_bins(const GridLayout& layout, const int* starts, int tile_key,
                                 Index least_part) {
  for (int key = tile_key; key < tile_key + layout.bins_per_tile(); ++key) {
    const Index points = starts[key + 1] - starts[key];
    if (points < least_part) continue;
    const Index count = ceil_div(points, std::max(kGrain, 2 * least_part));
    const auto start = [&](Index part) {
      return starts[key] + static_cast<int>(part * points / count);
    };
    for (Index part = 0; part < count; ++part)
      parts_.push_back({key, start(part), start(part + 1)});
  }
}

std::span<const BinPart> SpreadSchedule::parts_of(int key) const {
  return {std::ranges::lower_bound(parts_, key, {}, &BinPart::key),
          std::ranges::upper_bound(parts_, key, {}, &BinPart::key)};
}

}  // namespace batten::detail::nufft::host
