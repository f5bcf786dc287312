// How a CPU's threads share the spreading. It follows from the points alone, so that every cell's
// terms are added in the same order on any number of threads.
#pragma once

#include <span>
#include <vector>

#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft::host {

/// Points that are worth waking a thread for.
inline constexpr Index kGrain = 4096;

/// Some consecutive samples of one bin.
struct BinPart {
  int key;
  int begin;
  int end;
};

class SpreadSchedule {
 public:
  SpreadSchedule() = default;

  /// `starts` is a Gridding's. A bin with fewer than `least_part` points is never taken in parts.
  SpreadSchedule(const GridLayout& layout, const int* starts, Index least_part);

  /// The first key of each tile that has points, by colour. Tiles of one colour touch no cell in
  /// common, so threads can spread them at once.
  [[nodiscard]] const std::vector<std::vector<int>>& colours() const { return colours_; }

  /// A tile with a large share of the points would keep the other threads waiting. So its crowded
  /// bins are first summed in these parts, each into a window of its own. They ascend by key.
  [[nodiscard]] std::span<const BinPart> parts() const { return parts_; }

  /// Those of one bin, if it has any.
  [[nodiscard]] std::span<const BinPart> parts_of(int key) const;

 private:
  void divide_bins(const GridLayout& layout, const int* starts, int tile_key, Index least_part);

  std::vector<std::vector<int>> colours_;
  std::vector<BinPart> parts_;
};

}  // namespace batten::detail::nufft::host
