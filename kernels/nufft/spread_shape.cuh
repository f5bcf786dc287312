// How a warp that spreads lays out its sums in registers, and its points in shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

#include "kernels/core/shared.cuh"
#include "kernels/nufft/jobs.hpp"

namespace batten::detail::nufft::gpu {

template <class T, int N>
struct alignas(std::min<std::size_t>(16, std::bit_ceil(sizeof(T) * N))) Packed {
  std::array<T, N> items;
};

template <class Real, int Rank, int Width, int Vectors>
struct SpreadShape : Footprint<Real, Rank, Width> {
  using Base = Footprint<Real, Rank, Width>;

  static constexpr int kOwnColumns = Base::kBinRows * Base::kBinColumns / kWarpSize;
  static constexpr int kLanesPerRow = Base::kBinColumns / kOwnColumns;
  static constexpr int kPlanes = Base::kBinPlanes + Base::kPlaneTaps - 1;

  /// The bins of one layer whose points reach the segment.
  static constexpr int kSourceColumns = 1 + ceil_div(Width - 1, Base::kBinColumns);
  static constexpr int kSources =
      kSourceColumns * (1 + ceil_div(Base::kRowTaps - 1, Base::kBinRows));

  /// Those for one vector's sums.
  static constexpr int kSumRegisters = kPlanes * kOwnColumns * int{sizeof(Complex<Real>)} / 4;
  static constexpr int kRegisters =
      Vectors * kSumRegisters + Width * int{sizeof(Real)} / 4 + tuning::spread::kWorkingRegisters;
  static constexpr int kWarpsPerMultiprocessor =
      std::clamp(65536 / kWarpSize / kRegisters / 4 * 4, 8, 32);

  using PerVector = Packed<Complex<Real>, Vectors>;

  /// A point's weights, with zeros in the rows and columns that it misses.
  struct BoxWeights {
    Packed<Real, Base::kPlaneTaps> planes;
    Packed<PerVector, Base::kBinRows> rows;  ///< Times the strengths.
    Packed<Packed<Real, kOwnColumns>, kLanesPerRow> columns;
  };

  /// A 1-D bin is long, so a point keeps weights only for the lanes that it may reach, and then
  /// zeros for all the others.
  struct LineWeights {
    static constexpr int kLanes = 1 + ceil_div(Width - 1, kOwnColumns);

    PerVector strengths;
    int first_lane;
    Packed<Packed<Real, kOwnColumns>, kLanes + 1> columns;
  };

  using Weights = std::conditional_t<Rank == 1, LineWeights, BoxWeights>;

  /// An odd number of 16-byte units, so that lanes write to different banks.
  struct PaddedWeights : Weights {
    Packed<int, 4> padding;
  };
  using Visit = std::conditional_t<sizeof(Weights) / 16 % 2 == 0, PaddedWeights, Weights>;

  struct Shared {
    SharedArray<Visit> visits;
    SharedArray<int> waiting;
    SharedArray<int> source_starts;  ///< Each source's first sample, less the candidates before it.
    SharedArray<int> source_ends;    ///< The candidates up to each source's last.
    int bytes;
  };

  BATTEN_INLINE static constexpr Shared shared() {
    SharedLayout layout;
    return {layout.add<Visit>(kWarpSize), layout.add<int>(2 * kWarpSize), layout.add<int>(kSources),
            layout.add<int>(kSources), layout.bytes()};
  }
};

}  // namespace batten::detail::nufft::gpu
