// The stages of a PaddedFft, for a few lines side by side in a block's shared memory.
//
// A DFT's matrix is symmetric, so the stages' transposes in reverse order are the same DFT, from
// digit-reversed inputs. On conjugated numbers, that is the inverse.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/core/shared.cuh"
#include "kernels/nufft/butterflies.hpp"
#include "kernels/nufft/convolution_job.hpp"
#include "kernels/nufft/tuning.hpp"

namespace batten::detail::nufft::gpu {

template <class Real>
struct FftTileShape {
  int line_bits;  ///< log2 of the lines in a tile.
  SharedArray<Complex<Real>> cells;

  /// From one position to the next. It is odd, so that lanes along a line use different banks.
  [[nodiscard]] BATTEN_INLINE int pitch() const { return (1 << line_bits) + 1; }
};

/// A thread's line of the tile, and the first of its positions, butterflies or the like there.
struct TileShare {
  int line;
  int first;
};

/// The whole block makes each call.
template <class Real>
class FftTile {
 public:
  template <int Radix>
  using Butterfly = std::array<Complex<Real>, Radix>;

  BATTEN_DEVICE FftTile(const PaddedFft<Real>& fft, const FftTileShape<Real>& shape)
      : fft_(fft), shape_(shape), sharers_(block_size() >> shape.line_bits) {}

  /// Neighbouring threads take neighbouring lines. All butterflies are shared so.
  [[nodiscard]] BATTEN_DEVICE TileShare across() const {
    return {thread_index() & ((1 << shape_.line_bits) - 1), thread_index() >> shape_.line_bits};
  }

  /// Neighbouring threads take neighbouring positions.
  [[nodiscard]] BATTEN_DEVICE TileShare along() const {
    return {thread_index() / sharers_, thread_index() % sharers_};
  }

  /// The number of a share's line among those of all blocks.
  [[nodiscard]] BATTEN_DEVICE Index line_of(TileShare own) const {
    return (Index{block_index()} << shape_.line_bits) + own.line;
  }

  /// Takes the first `count` numbers of a share's line through all stages but the last.
  /// load(position_at) gathers tuning::convolution::kLoads of them.
  template <class Load>
  BATTEN_DEVICE void start(TileShare own, int count, Load load) const {
    fill(own, count, load);
    sync_block();
    BATTEN_NO_UNROLL
    for (int s = 0; s + 1 < fft_.stage_count; ++s) run_stage<false>(fft_.stages[s]);
  }

  /// start's transpose, which calls store(position, value).
  template <class Store>
  BATTEN_DEVICE void finish(TileShare own, int count, Store store) const {
    sync_block();
    BATTEN_NO_UNROLL
    for (int s = fft_.stage_count - 2; s >= 0; --s) run_stage<true>(fft_.stages[s]);
    BATTEN_UNROLL_BY(4)
    for (int p = own.first; p < count; p += sharers_)
      store(p, at(p, own.line) + root(p) * at(p + fft_.length / 2, own.line));
  }

  /// Calls f.template operator()<Radix>(first position) for this thread's butterflies of the last
  /// stage. Their positions are consecutive, and they have no twiddles.
  template <class F>
  BATTEN_DEVICE void for_each_last_butterfly(F f) const {
    visit_radix(fft_.stages[fft_.stage_count - 1].radix, [&]<int Radix>() {
      BATTEN_NO_UNROLL
      for (int first = across().first * Radix; first < fft_.length; first += sharers_ * Radix)
        f.template operator()<Radix>(first);
    });
  }

  template <int Radix>
  [[nodiscard]] BATTEN_DEVICE Butterfly<Radix> read(int first, int stride = 1) const {
    Butterfly<Radix> z;
    BATTEN_UNROLL
    for (int r = 0; r < Radix; ++r) z[r] = at(first + r * stride, across().line);
    return z;
  }

  template <int Radix>
  BATTEN_DEVICE void write(const Butterfly<Radix>& z, int first, int stride = 1) const {
    BATTEN_UNROLL
    for (int r = 0; r < Radix; ++r) at(first + r * stride, across().line) = z[r];
  }

 private:
  [[nodiscard]] BATTEN_DEVICE Complex<Real>& at(int position, int line) const {
    return shape_.cells[position * shape_.pitch() + line];
  }

  [[nodiscard]] BATTEN_DEVICE Complex<Real> root(int power) const {
    return read_only(fft_.roots + power);
  }

  template <class F>
  BATTEN_DEVICE static void visit_radix(int radix, F f) {
    if (radix == 8) return f.template operator()<8>();
    if (radix == 5) return f.template operator()<5>();
    if (radix == 4) return f.template operator()<4>();
    if (radix == 3) return f.template operator()<3>();
    f.template operator()<2>();
  }

  /// The stage of radix 2.
  template <class Load>
  BATTEN_DEVICE void fill(TileShare own, int count, Load load) const {
    constexpr int kLoads = tuning::convolution::kLoads;
    const int half = fft_.length / 2;
    BATTEN_NO_UNROLL
    for (int first = own.first; first < half; first += kLoads * sharers_) {
      const std::array<Complex<Real>, kLoads> values =
          load([&](int k) { return first + k * sharers_ < count ? first + k * sharers_ : -1; });
      BATTEN_UNROLL
      for (int k = 0; k < kLoads; ++k) {
        const int p = first + k * sharers_;
        if (p >= half) break;
        at(p, own.line) = values[k];
        at(p + half, own.line) = root(p) * values[k];
      }
    }
  }

  /// It ends with a barrier.
  template <bool Transposed>
  BATTEN_DEVICE void run_stage(const FftStage& stage) const {
    const auto stride = static_cast<int>(stage.stride.value());
    visit_radix(stage.radix, [&]<int Radix>() {
      BATTEN_NO_UNROLL
      for (int i = across().first; i * Radix < fft_.length; i += sharers_) {
        auto span = static_cast<std::uint32_t>(i);
        const auto offset = static_cast<int>(stage.stride.divide(span));
        const int first = static_cast<int>(span) * Radix * stride + offset;
        Butterfly<Radix> z = read<Radix>(first, stride);
        if constexpr (!Transposed) z = dft(z);
        BATTEN_UNROLL
        for (int r = 1; r < Radix; ++r) z[r] = root(r * offset * stage.root_step) * z[r];
        if constexpr (Transposed) z = dft(z);
        write<Radix>(z, first, stride);
      }
    });
    sync_block();
  }

  const PaddedFft<Real>& fft_;
  const FftTileShape<Real>& shape_;
  int sharers_;  ///< The threads on each line.
};

}  // namespace batten::detail::nufft::gpu
