// A pass over each slot but the last doubles the image along that slot, in place. One pass then
// transforms each row, multiplies it, and transforms it back. The first passes' transposes follow.
// From the multiplication on, all numbers are conjugated.
#include <algorithm>
#include <array>
#include <bit>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/fft_tile.cuh"
#include "kernels/nufft/launchers.hpp"

namespace batten::detail::nufft::gpu {
namespace {

namespace tuned = tuning::convolution;

template <class Real>
constexpr int kBlocks = sizeof(Real) == 4 ? 2 : 1;

/// Lines of the scratch that start side by side, in `slabs` slabs.
template <class Real>
struct Columns {
  Complex<Real>* scratch;
  Index slabs;
  Divisor width;  ///< The lines in a slab.
  Index stride;   ///< Along a line.
  Index slab_size;

  [[nodiscard]] BATTEN_INLINE Index count() const { return slabs * width.value(); }

  [[nodiscard]] BATTEN_INLINE Complex<Real>* start(Index slab, Index column) const {
    return scratch + slab * slab_size + column;
  }
};

/// It reads the images if `input` has any, each of which is then a slab.
template <class Real>
BATTEN_KERNEL(tuned::kMostThreads, kBlocks<Real>)
expand_kernel(const PaddedFft<Real> fft, const FftTileShape<Real> shape,
              const Columns<Real> columns, const ModeInput<Real> input) {
  const FftTile<Real> tile(fft, shape);
  Index slab = tile.line_of(tile.across());
  const Index column = columns.width.divide(slab);
  const bool exists = slab < columns.slabs;
  if (!exists) slab = 0;
  Complex<Real>* const line = columns.start(slab, column);
  tile.start(tile.across(), exists ? fft.count : 0, [&](auto position_at) {
    if (input.vectors == 0)
      return gather<tuned::kLoads>(line, [&](int k) { return position_at(k) * columns.stride; });
    return input.template load<tuned::kLoads>(
        slab, [&](int k) { return position_at(k) * columns.width.value() + column; });
  });
  if (!exists) return;
  tile.for_each_last_butterfly([&]<int Radix>(int first) {
    const auto z = dft(tile.template read<Radix>(first));
    BATTEN_UNROLL
    for (int r = 0; r < Radix; ++r) line[(first + r) * columns.stride] = z[r];
  });
}

template <class Real>
BATTEN_KERNEL(tuned::kMostThreads, kBlocks<Real>)
contract_kernel(const PaddedFft<Real> fft, const FftTileShape<Real> shape,
                const Columns<Real> columns) {
  const FftTile<Real> tile(fft, shape);
  Index slab = tile.line_of(tile.across());
  const Index column = columns.width.divide(slab);
  const bool exists = slab < columns.slabs;
  Complex<Real>* const line = columns.start(exists ? slab : 0, column);
  tile.for_each_last_butterfly([&]<int Radix>(int first) {
    std::array<Complex<Real>, Radix> z{};
    BATTEN_UNROLL
    for (int r = 0; r < Radix; ++r) {
      if (exists) z[r] = line[(first + r) * columns.stride];
    }
    tile.template write<Radix>(dft(z), first);
  });
  tile.finish(tile.across(), exists ? fft.count : 0,
              [&](int p, Complex<Real> value) { line[p * columns.stride] = value; });
}

/// An image has `rows` rows, which is a whole number of tiles.
template <class Real>
BATTEN_KERNEL(tuned::kMostThreads, kBlocks<Real>)
filter_rows_kernel(const PaddedFft<Real> fft, const FftTileShape<Real> shape, const Divisor rows,
                   const Real* const response, Complex<Real>* const scratch) {
  const FftTile<Real> tile(fft, shape);
  Complex<Real>* const row = scratch + tile.line_of(tile.along()) * fft.count;
  tile.start(tile.along(), fft.count,
             [&](auto position_at) { return gather<tuned::kLoads>(row, position_at); });
  Index image = tile.line_of(tile.across());
  const Real* const gains = response + rows.divide(image);
  tile.for_each_last_butterfly([&]<int Radix>(int first) {
    auto z = dft(tile.template read<Radix>(first));
    BATTEN_UNROLL
    for (int r = 0; r < Radix; ++r)
      z[r] = read_only(gains + (first + r) * rows.value()) * conj(z[r]);
    tile.template write<Radix>(dft(z), first);
  });
  tile.finish(tile.along(), fft.count, [&](int p, Complex<Real> value) { row[p] = value; });
}

/// Writes the output from the first slot's columns. A call takes an element of the output.
template <class Real>
struct CollectImages {
  Columns<Real> columns;
  Divisor count;  ///< Along a column.
  ModeOutput<Real> output;

  BATTEN_INLINE void operator()(Index i) const {
    Index own = i;
    const Index column = columns.width.divide(own);
    const Index offset = count.divide(own) * columns.stride;
    output.store(i, own, [&](Index image) { return conj(columns.start(image, column)[offset]); });
  }
};

int tile_bytes(int length, int lines, int cell_bytes) { return length * (lines + 1) * cell_bytes; }

/// Launches a kernel on tiles of lines, whose number in a tile divides `multiple`, as any does 0.
template <class Real, class Kernel, class... Arguments>
void launch_tiles(const Executor& executor, Kernel kernel, const PaddedFft<Real>& fft,
                  Index line_count, Index multiple, const Arguments&... arguments) {
  constexpr int kCellBytes = sizeof(Complex<Real>);
  const int limit = device_limits(executor.device()).shared_bytes;
  int lines = tuned::kTileWidthBytes / kCellBytes;
  while (multiple % lines != 0 || tile_bytes(fft.length, lines, kCellBytes) > limit) lines /= 2;
  SharedLayout memory;
  const FftTileShape<Real> shape{std::countr_zero(static_cast<unsigned>(lines)),
                                 memory.add<Complex<Real>>(fft.length * (lines + 1))};
  const int threads =
      memory.bytes() * tuned::kSmallBlocks <= limit ? tuned::kThreads : tuned::kMostThreads;
  launch(executor, kernel, {ceil_div(line_count, Index{lines}), threads, memory.bytes()}, fft,
         shape, arguments...);
}

}  // namespace

bool fits_convolution(const Executor& executor, const GridLayout& padded, int cell_bytes) {
  const int longest = std::ranges::max(padded.cells);
  return padded.rank > 1 && longest <= PaddedFft<float>::kMostLength &&
         tile_bytes(longest, tuned::kLeastTileWidthBytes / cell_bytes, cell_bytes) <=
             device_limits(executor.device()).shared_bytes;
}

int images_at_once(Index scratch_bytes, Index batch) {
  const Index most =
      std::clamp<Index>(tuned::kGroupBytes / scratch_bytes, 1, tuning::kMostGroupVectors);
  return static_cast<int>(ceil_div(batch, ceil_div(batch, most)));
}

template <class Real>
void run(const Executor& executor, const ConvolutionJob<Real>& job) {
  const auto& [planes, rows, columns] = job.ffts;
  const Index images = job.input.vectors;
  const Index plane_size = Index{rows.length} * columns.count;
  const Columns<Real> across_planes{job.scratch, images, Divisor(Index{rows.count} * columns.count),
                                    plane_size, planes.length * plane_size};
  const Columns<Real> across_rows{job.scratch, images * planes.length, Divisor(columns.count),
                                  columns.count, plane_size};
  const Index image_rows = Index{planes.length} * rows.length;
  const bool has_rows = rows.length > 1;

  launch_tiles(executor, expand_kernel<Real>, planes, across_planes.count(), 0, across_planes,
               job.input);
  if (has_rows)
    launch_tiles(executor, expand_kernel<Real>, rows, across_rows.count(), 0, across_rows,
                 ModeInput<Real>{});
  launch_tiles(executor, filter_rows_kernel<Real>, columns, images * image_rows, image_rows,
               Divisor(image_rows), job.response, job.scratch);
  if (has_rows)
    launch_tiles(executor, contract_kernel<Real>, rows, across_rows.count(), 0, across_rows);
  launch_tiles(executor, contract_kernel<Real>, planes, across_planes.count(), 0, across_planes);
  for_each(executor, job.output.element_count(),
           CollectImages<Real>{across_planes, Divisor(planes.count), job.output});
}

template void run(const Executor&, const ConvolutionJob<float>&);
template void run(const Executor&, const ConvolutionJob<double>&);

}  // namespace batten::detail::nufft::gpu
