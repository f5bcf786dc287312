// The steps of adjoints that work along one axis.
#pragma once

#include <array>
#include <cstdint>

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/runs.hpp>

namespace batten::detail::ndimage {

/// Multiplies each line along an axis by a sparse matrix. A call takes one row, in a run of lines.
template <class Real>
struct MultiplyLines {
  enum : std::uint8_t { kInput, kOutput, kRow };
  using Elements = Runs<3, 8>;

  struct alignas(2 * sizeof(Real)) Entry {
    int column;
    Real weight;
  };

  Source input;
  Target output;
  Elements runs;
  Index column_stride;    ///< In bytes of the input.
  const int* row_starts;  ///< Among the entries. One more follows the last row's.
  const Entry* entries;

  BATTEN_INLINE void operator()(Index i) const {
    const Elements::Run run = runs(i);
    std::array<Real, Elements::kLength> sums{};
    const int end = row_starts[run.first[kRow] + 1];
    BATTEN_NO_UNROLL
    for (int e = row_starts[run.first[kRow]]; e < end; ++e) {
      const Entry entry = entries[e];
      const Source column{input.data + entry.column * column_stride, input.type};
      const auto values =
          column.read<Real, Elements::kLength>([&](int k) { return run.offset(kInput, k); });
      BATTEN_UNROLL
      for (int k = 0; k < Elements::kLength; ++k) sums[k] += entry.weight * values[k];
    }
    output.write(
        sums, [&](int k) { return run.offset(kOutput, k); }, [&](int k) { return k < run.length; });
  }
};

/// Adds the pad at each end of a line to the sample beside it, and multiplies that sample by a
/// factor. A call takes a line.
struct FoldEnds {
  Target array;
  Indexer<2> lines;  ///< Both offsets are that of a line's first element, pad included.
  Index length;      ///< With the pad.
  Index stride;
  int pad;
  double factor;

  BATTEN_INLINE void operator()(Index i) const {
    const Index first = lines(i)[0];
    fold(first, stride);
    fold(first + (length - 1) * stride, -stride);
  }

 private:
  BATTEN_INLINE void fold(Index end, Index inward) const {
    double sum = 0;
    for (int k = 0; k <= pad; ++k) sum += array.source().read(end + k * inward);
    array.write(factor * sum, end + pad * inward);
  }
};

}  // namespace batten::detail::ndimage
