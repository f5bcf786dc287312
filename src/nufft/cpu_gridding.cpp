#include "src/nufft/cpu_gridding.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "src/nufft/cpu_window.hpp"

namespace batten::detail::nufft::host {
namespace {

/// The most points that are added one after another in the data's own precision.
constexpr Index kRun = 256;

/// Points that are worth waking a thread for.
constexpr Index kGrain = 4096;

/// One thread's window, with the rank and the width as run-time values.
template <class Real>
class BinWorker {
 public:
  using Samples = std::span<const Sample<Real>>;

  explicit BinWorker(const Gridding<Real>& gridding)
      : layout_(gridding.layout),
        context_{gridding.kernel, gridding.samples + gridding.starts[layout_.key_count()], {}} {
    visit_footprint<Real>(layout_, [&]<int Rank, int Width>() {
      using Typed = Window<Real, Rank, Width>;
      spread_ = Typed::spread;
      interpolate_ = Typed::interpolate;
      copy_from_grid_ = Typed::copy_from_grid;
      add_to_grid_ = Typed::add_to_grid;
      box_.row_pitch = Typed::kRowPitch;
      box_.plane_pitch = Typed::kPlanePitch;
    });
    cells_.resize(static_cast<std::size_t>(reach(0)) * box_.plane_pitch);
  }

  void spread(int key, Samples samples, const Complex<Real>* strengths, Complex<Real>* grid) {
    for_each_window(key, samples, [&](Samples own) {
      prefetch_window(grid);
      fill_window(own, strengths);
      add_to_grid_(layout_, box_, cells_.data(), grid);
    });
  }

  void interpolate(int key, Samples samples, const Complex<Real>* grid, Complex<Real>* values) {
    for_each_window(key, samples, [&](Samples own) {
      copy_from_grid_(layout_, box_, grid, cells_.data());
      interpolate_(context_, own, cells_.data(), values);
    });
  }

 private:
  [[nodiscard]] int reach(int slot) const {
    return (1 << layout_.bin_bits.at(slot)) + layout_.taps(slot) - 1;
  }

  /// Calls f(samples) with the window placed: once for the bin, or for each point if they are few.
  template <class F>
  void for_each_window(int key, Samples samples, F f) {
    constexpr std::size_t kFew = 3;
    const PerSlot<int> origin = layout_.origin(key);
    if (samples.size() > kFew) {
      box_.origin = origin;
      box_.extent = {reach(0), reach(1), reach(2)};
      context_.corner = {};
      return f(samples);
    }
    for (const Sample<Real>& sample : samples) {
      PerSlot<int>& corner = context_.corner;
      for (int slot = 0; slot < kSlots; ++slot) {
        corner.at(slot) = sample.cell(slot);
        box_.origin.at(slot) = origin.at(slot) + corner.at(slot);
        box_.extent.at(slot) = layout_.taps(slot);
      }
      f(Samples(&sample, 1));
    }
  }

  /// Starts fetching both ends of each row, so that they arrive while the window is being filled.
  void prefetch_window(const Complex<Real>* grid) const {
    box_.for_each_run(layout_, [grid](int /*from*/, Index to, int count) {
      __builtin_prefetch(grid + to, /*write=*/1, /*locality=*/2);
      __builtin_prefetch(grid + to + count - 1, /*write=*/1, /*locality=*/2);
      asm volatile("");  // Or g++ finds that the loop has no effect, and drops it.
    });
  }

  void spread_run(Samples run, const Complex<Real>* strengths) {
    std::fill_n(cells_.data(), box_.extent[0] * box_.plane_pitch, Complex<Real>{});
    spread_(context_, run, strengths, cells_.data());
  }

  void fill_window(Samples samples, const Complex<Real>* strengths) {
    if (std::ssize(samples) <= kRun) return spread_run(samples, strengths);
    totals_.assign(cells_.size(), {});
    for (Index first = 0; first < std::ssize(samples); first += kRun) {
      spread_run(samples.subspan(first, std::min(kRun, std::ssize(samples) - first)), strengths);
      for (std::size_t i = 0; i < cells_.size(); ++i)
        totals_[i].add(1, cells_[i].template as<double>());
    }
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = totals_[i].template as<Real>();
  }

  const GridLayout& layout_;
  WindowContext<Real> context_;
  decltype(&Window<Real, 1, 4>::spread) spread_ = nullptr;
  decltype(&Window<Real, 1, 4>::interpolate) interpolate_ = nullptr;
  decltype(&Window<Real, 1, 4>::copy_from_grid) copy_from_grid_ = nullptr;
  decltype(&Window<Real, 1, 4>::add_to_grid) add_to_grid_ = nullptr;
  WindowBox box_{};
  std::vector<Complex<Real>> cells_;
  std::vector<Complex<double>> totals_;
};

/// Tiles of one colour touch no cell in common. Along a slot the colours repeat, except over the
/// last tiles, which reach round to the first.
int colour_along(const GridLayout& layout, int slot, int tile) {
  const int size = 1 << (layout.bin_bits.at(slot) + layout.tile_bits.at(slot));
  const int period = ceil_div(layout.tile_reach(slot), size);
  const int repeating = layout.cells.at(slot) / size / period * period;
  return tile < repeating ? tile % period : period + tile - repeating;
}

/// The tiles that have points, by colour.
template <class Real>
std::map<PerSlot<int>, std::vector<int>> colour_tiles(const Gridding<Real>& gridding) {
  const GridLayout& layout = gridding.layout;
  std::map<PerSlot<int>, std::vector<int>> colours;
  for (int key = 0; key < layout.key_count(); key += layout.bins_per_tile()) {
    if (gridding.starts[key] == gridding.starts[key + layout.bins_per_tile()]) continue;
    PerSlot<int> colour = layout.origin(key);
    for (int slot = 0; slot < kSlots; ++slot) {
      const int tile = colour.at(slot) >> (layout.bin_bits.at(slot) + layout.tile_bits.at(slot));
      colour.at(slot) = colour_along(layout, slot, tile);
    }
    colours[colour].push_back(key);
  }
  return colours;
}

}  // namespace

template <class Real>
void spread(int threads, const Gridding<Real>& gridding, const Complex<Real>* strengths,
            Complex<Real>* grid) {
  const GridLayout& layout = gridding.layout;
  const int* const starts = gridding.starts;
  if (starts[layout.key_count()] < kGrain) threads = 1;
  for (const auto& entry : colour_tiles(gridding)) {
    const std::vector<int>& tiles = entry.second;
    parallel_for(threads, std::ssize(tiles), 1, [&](Index begin, Index end) {
      BinWorker<Real> worker(gridding);
      for (Index i = begin; i < end; ++i) {
        for (int key = tiles[i]; key < tiles[i] + layout.bins_per_tile(); ++key) {
          if (starts[key] == starts[key + 1]) continue;
          worker.spread(key, {gridding.samples + starts[key], gridding.samples + starts[key + 1]},
                        strengths, grid);
        }
      }
    });
  }
}

template <class Real>
void interpolate(int threads, const Gridding<Real>& gridding, const Complex<Real>* grid,
                 Complex<Real>* values) {
  const int* const starts = gridding.starts;
  const int keys = gridding.layout.key_count();
  parallel_for(threads, starts[keys], kGrain, [&](Index begin, Index end) {
    BinWorker<Real> worker(gridding);
    for (auto key = static_cast<int>(std::upper_bound(starts, starts + keys, begin) - starts) - 1;
         begin < end; ++key) {
      const Index stop = std::min<Index>(end, starts[key + 1]);
      if (stop > begin)
        worker.interpolate(key, {gridding.samples + begin, gridding.samples + stop}, grid, values);
      begin = stop;
    }
  });
}

template void spread(int, const Gridding<float>&, const Complex<float>*, Complex<float>*);
template void spread(int, const Gridding<double>&, const Complex<double>*, Complex<double>*);
template void interpolate(int, const Gridding<float>&, const Complex<float>*, Complex<float>*);
template void interpolate(int, const Gridding<double>&, const Complex<double>*, Complex<double>*);

}  // namespace batten::detail::nufft::host
