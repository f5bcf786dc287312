// Converting evenly spaced elements on the CPU. Offsets and strides count bytes.
#pragma once

#include <span>

#include <batten/core/detail/convert.hpp>

namespace batten::detail {

void read_row(const Source& source, Index offset, Index stride, Index count, double* values);
void read_row(const Source& source, Index offset, Index stride, Index count, float* values);

/// `count` chunks of `length` adjacent elements, whose starts lie `pitch` elements apart.
struct ChunkShape {
  int count;
  Index pitch;
  int length;
};

/// The most elements that one call of read_chunks reads.
inline constexpr int kMaxChunkElements = 1024;

/// Reads such chunks from each of the offsets in turn, which here count elements.
void read_chunks(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                 double* values);
void read_chunks(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                 float* values);

void write_row(const Target& target, Index offset, Index stride, Index count, const double* values);
void write_row(const Target& target, Index offset, Index stride, Index count, const float* values);

}  // namespace batten::detail
