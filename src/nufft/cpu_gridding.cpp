#include "src/nufft/cpu_gridding.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "src/nufft/cpu_window.hpp"

namespace batten::detail::nufft::host {
namespace {

/// The most points that are added one after another in the data's own precision.
constexpr Index kRun = 256;

/// The cells that a bin's points can touch.
int bin_reach(const GridLayout& layout, int slot) {
  return (1 << layout.bin_bits.at(slot)) + layout.taps(slot) - 1;
}

template <class Real>
Index window_size(const GridLayout& layout) {
  Index size = 0;
  visit_footprint<Real>(layout,
                        [&]<int Rank, int Width>() { size = Window<Real, Rank, Width>::kSize; });
  return size;
}

/// The fewest samples that get a window to themselves, which then takes no more memory than they
/// do.
template <class Real>
Index least_part(Index window_cells) {
  return std::max<Index>(kRun, window_cells * sizeof(Complex<Real>) / sizeof(Sample<Real>));
}

/// One thread's window for each vector, with the rank and the width as run-time values.
template <class Real>
class alignas(64) BinWorker {
 public:
  using Samples = std::span<const Sample<Real>>;

  BinWorker(const Gridding<Real>& gridding, int vectors)
      : layout_(gridding.layout),
        context_{gridding.kernel,
                 gridding.samples + gridding.starts[layout_.key_count()],
                 gridding.starts[layout_.key_count()],
                 vectors,
                 {}},
        window_size_(window_size<Real>(layout_)),
        cells_(vectors * window_size_) {
    visit_footprint<Real>(layout_, [&]<int Rank, int Width>() {
      using Typed = Window<Real, Rank, Width>;
      spread_ = Typed::spread;
      interpolate_ = Typed::interpolate;
      copy_from_grid_ = Typed::copy_from_grid;
      add_to_grid_ = Typed::add_to_grid;
      box_.row_pitch = Typed::kRowPitch;
      box_.plane_pitch = Typed::kPlanePitch;
    });
  }

  void spread(int key, Samples samples, const Strengths<Real>& strengths, Complex<Real>* grids) {
    for_each_window(key, samples, [&](Samples own) {
      for (int v = 0; v < context_.vectors; ++v) prefetch_window(grids + v * layout_.cell_count());
      fill_window(own, strengths);
      add_to_grids(grids);
    });
  }

  /// Spreads some of a bin's samples into `window`.
  void sum_part(Samples samples, const Strengths<Real>& strengths,
                std::span<Complex<Real>> window) {
    place_on_bin(0);
    fill_window(samples, strengths);
    std::ranges::copy(cells_, window.begin());
  }

  /// Adds the consecutive windows of a bin's parts to the grid.
  void add_parts(int key, std::span<const Complex<Real>> windows, Complex<Real>* grids) {
    place_on_bin(key);
    const Index size = std::ssize(cells_);
    sum_in_double(std::ssize(windows) / size, [&](Index part) { return &windows[part * size]; });
    add_to_grids(grids);
  }

  void interpolate(int key, Samples samples, const Complex<Real>* grids, Complex<Real>* values) {
    for_each_window(key, samples, [&](Samples own) {
      for (int v = 0; v < context_.vectors; ++v)
        copy_from_grid_(layout_, box_, grids + v * layout_.cell_count(), window(v));
      interpolate_(context_, own, cells_.data(), values);
    });
  }

 private:
  [[nodiscard]] Complex<Real>* window(int vector) { return cells_.data() + vector * window_size_; }

  void add_to_grids(Complex<Real>* grids) {
    for (int v = 0; v < context_.vectors; ++v)
      add_to_grid_(layout_, box_, window(v), grids + v * layout_.cell_count());
  }

  void place_on_bin(int key) {
    box_.origin = layout_.origin(key);
    box_.extent = {bin_reach(layout_, 0), bin_reach(layout_, 1), bin_reach(layout_, 2)};
    context_.corner = {};
  }

  /// Calls f(samples) with the window placed: once for the bin, or for each point if they are few.
  template <class F>
  void for_each_window(int key, Samples samples, F f) {
    constexpr std::size_t kFew = 3;
    place_on_bin(key);
    if (samples.size() > kFew) return f(samples);
    const PerSlot<int> origin = box_.origin;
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

  void spread_run(Samples run, const Strengths<Real>& strengths) {
    for (int v = 0; v < context_.vectors; ++v)
      std::fill_n(window(v), box_.extent[0] * box_.plane_pitch, Complex<Real>{});
    spread_(context_, run, strengths, cells_.data());
  }

  void fill_window(Samples samples, const Strengths<Real>& strengths) {
    if (std::ssize(samples) <= kRun) return spread_run(samples, strengths);
    sum_in_double(ceil_div(std::ssize(samples), kRun), [&](Index run) {
      spread_run(samples.subspan(run * kRun, std::min(kRun, std::ssize(samples) - run * kRun)),
                 strengths);
      return cells_.data();
    });
  }

  /// Fills the window with the sum of `count` others. window_at(i) gives each.
  template <class WindowAt>
  void sum_in_double(Index count, WindowAt window_at) {
    totals_.assign(cells_.size(), {});
    for (Index k = 0; k < count; ++k) {
      vectorized([window = window_at(k), totals = std::span(totals_)] {
        for (std::size_t i = 0; i < totals.size(); ++i)
          totals[i].add(1, window[i].template as<double>());
      });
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
  Index window_size_;
  std::vector<Complex<Real>> cells_;
  std::vector<Complex<double>> totals_;
};

}  // namespace

template <class Real>
Spreader<Real>::Spreader(const Executor& executor, const Gridding<Real>& gridding, int most_vectors)
    : window_size_(window_size<Real>(gridding.layout)),
      schedule_(gridding.layout, gridding.starts, least_part<Real>(window_size_)),
      part_windows_(executor, std::ssize(schedule_.parts()) * most_vectors * window_size_) {}

template <class Real>
void Spreader<Real>::run(int threads, const Gridding<Real>& gridding,
                         const Strengths<Real>& strengths, Complex<Real>* grids) const {
  const int* const starts = gridding.starts;
  const auto samples = [&](int begin, int end) {
    return std::span(gridding.samples + begin, gridding.samples + end);
  };
  const auto windows_of = [&](std::span<const BinPart> some) {
    const Index size = strengths.vectors * window_size_;
    return std::span(part_windows_.data() + (some.data() - schedule_.parts().data()) * size,
                     some.size() * size);
  };
  if (starts[gridding.layout.key_count()] < kGrain) threads = 1;

  parallel_for(threads, std::ssize(schedule_.parts()), 1, [&](Index begin, Index end) {
    BinWorker<Real> worker(gridding, strengths.vectors);
    for (const BinPart& part : schedule_.parts().subspan(begin, end - begin))
      worker.sum_part(samples(part.begin, part.end), strengths, windows_of({&part, 1}));
  });
  const auto spread_tile = [&](BinWorker<Real>& worker, int tile_key) {
    for (int key = tile_key; key < tile_key + gridding.layout.bins_per_tile(); ++key) {
      if (starts[key] == starts[key + 1]) continue;
      if (const std::span<const BinPart> parts = schedule_.parts_of(key); !parts.empty()) {
        worker.add_parts(key, windows_of(parts), grids);
      } else {
        worker.spread(key, samples(starts[key], starts[key + 1]), strengths, grids);
      }
    }
  };
  for (const std::vector<int>& tiles : schedule_.colours()) {
    parallel_for(threads, std::ssize(tiles), 1, [&](Index begin, Index end) {
      BinWorker<Real> worker(gridding, strengths.vectors);
      for (Index i = begin; i < end; ++i) spread_tile(worker, tiles[i]);
    });
  }
}

template <class Real>
void interpolate(int threads, const Gridding<Real>& gridding, int vectors,
                 const Complex<Real>* grids, Complex<Real>* values) {
  const int* const starts = gridding.starts;
  const int keys = gridding.layout.key_count();
  // They are made first, so that no value is written if one cannot be.
  std::vector workers(useful_threads(threads, starts[keys], kGrain),
                      BinWorker<Real>(gridding, vectors));
  parallel_for_workers(threads, starts[keys], kGrain, [&](int number, Index begin, Index end) {
    BinWorker<Real>& worker = workers[number];
    for (auto key = static_cast<int>(std::upper_bound(starts, starts + keys, begin) - starts) - 1;
         begin < end; ++key) {
      const Index stop = std::min<Index>(end, starts[key + 1]);
      if (stop > begin)
        worker.interpolate(key, {gridding.samples + begin, gridding.samples + stop}, grids, values);
      begin = stop;
    }
  });
}

template class Spreader<float>;
template class Spreader<double>;
template decltype(interpolate<float>) interpolate<float>;
template decltype(interpolate<double>) interpolate<double>;

}  // namespace batten::detail::nufft::host
