// Checked, non-empty work on images, which either back end can run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batten/core/detail/element.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::image {

/// Of one job. An image with more takes several.
inline constexpr int kMaxChannels = 4;

/// So that an int holds an offset into a dense row.
inline constexpr Index kMaxImageSide = Index{1} << 26;

/// The inputs of one output along an axis. Those beyond an edge repeat the edge, and an output with
/// none is 0. Neither end of a span moves back from one output to the next.
struct alignas(8) TapSpan {
  int first;
  int count;

  [[nodiscard]] BATTEN_INLINE int end() const { return first + count; }
};

/// The fixed-point weights of the four inputs from a multiple of 4, each cut into three signed
/// bytes: low + 2^8 middle + 2^16 high.
struct alignas(16) WeightQuad {
  std::uint32_t low;
  std::uint32_t middle;
  std::uint32_t high;

  /// In an output's first: 2^8 times its first quad of inputs, plus how many more it has.
  std::uint32_t place;

  [[nodiscard]] BATTEN_INLINE int first_quad() const { return static_cast<int>(place >> 8U); }
  [[nodiscard]] BATTEN_INLINE int last_quad() const {
    return first_quad() + static_cast<int>(place & 0xffU);
  }
};

/// The longest span that quads can describe.
inline constexpr int kMostQuadTaps = 1000;

/// How the outputs along one axis are made, in an executor's memory.
struct AxisTable {
  const TapSpan* spans;
  const void* weights;      ///< `taps` for each output, of the arithmetic's type.
  const WeightQuad* quads;  ///< If not null, the same again, with `quads_each` for each output.
  int taps;                 ///< The longest span.
  int quads_each;
  bool is_identity;  ///< Whether each output is one input, unchanged.
  double
      scale;  ///< For Pillow's filters, i + 1 spans cover at most ceil(i scale) + 1 + taps inputs.

  template <class Weight>
  [[nodiscard]] BATTEN_INLINE const Weight* weights_of(int output) const {
    return static_cast<const Weight*>(weights) +
           (std::is_empty_v<Weight> ? 0 : Index{output} * taps);
  }

  [[nodiscard]] BATTEN_INLINE const WeightQuad* quads_of(int output) const {
    return quads + Index{output} * quads_each;
  }
};

/// Images of one size. Strides count bytes.
template <class Offset>
struct Raster {
  std::byte* data;
  Index image_stride;
  Index row_stride;
  Offset column_stride;
  Offset channel_stride;
  int height;
  int width;
  bool is_packed;  ///< Whether each row is a plain array of samples, a pixel at a time.

  [[nodiscard]] BATTEN_INLINE std::byte* row(Index image, int y) const {
    return data + image * image_stride + y * row_stride;
  }

  [[nodiscard]] BATTEN_INLINE Offset offset(int x, int channel) const {
    return x * column_stride + channel * channel_stride;
  }
};

/// What preprocess does with a resized sample.
struct Normalization {
  bool enabled;
  ElementType type;  ///< The output's: float32, float16 or bfloat16.
  bool swap_rb;
  bool multiplies;  ///< Else it divides.
  float factor;
  std::array<float, kMaxChannels> mean;
  std::array<float, kMaxChannels> deviation;
};

/// Runs the columns' table along each row, and then the rows' table down the results.
struct ResizeJob {
  Raster<int> input;
  Raster<Index> output;  ///< It does not count as packed if it is normalised.
  Index count;
  int channels;
  AxisTable rows;
  AxisTable columns;

  /// From this sample of an output row on, OpenCV leaves its vector code, and adds in another
  /// order.
  int tail;

  bool premultiply;
  bool unpremultiply;
  Normalization normalization;

  /// The addresses that the input spans. A wide load may touch any of them.
  std::intptr_t input_begin;
  std::intptr_t input_end;
};

/// With the samples' type, this names an arithmetic.
enum class Scheme : std::uint8_t {
  pick,
  pillow,
  pillow_reduce,
  area,
  exact_mean,
  ordered_mean,
  linear,
  linear_exact,
  cubic,
  lanczos4,
};

}  // namespace batten::detail::image
