#include "src/core/copy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <batten/core/detail/copy_job.hpp>
#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>

#include "kernels/core/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/views.hpp"

namespace batten::detail {
namespace {

constexpr Index kGrain = 1 << 15;
constexpr Index kPiece = 256;

/// Copies elements of `size` bytes as they are. The strides count bytes.
void copy_elements(int size, const std::byte* from, Index from_stride, std::byte* to,
                   Index to_stride, Index count) {
  visit_word(size, [&](auto word) {
    for (Index i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(word));
  });
}

/// Copies `count` <= kPiece elements along the job's fastest axis.
void copy_piece(const CopyJob& job, Index first, Index count) {
  const auto [from, to] = job.elements(first);
  const auto [from_stride, to_stride] = job.elements.inner_strides();
  if (job.input.data != nullptr && job.input.type == job.output.type) {
    return copy_elements(size_of(job.input.type), job.input.data + from, from_stride,
                         job.output.data + to, to_stride, count);
  }
  std::array<double, kPiece> values;
  if (job.input.data == nullptr) {
    values.fill(job.fill);
  } else {
    read_row(job.input, from, from_stride, count, values.data());
  }
  write_row(job.output, to, to_stride, count, values.data());
}

void run(const Executor& executor, const CopyJob& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, job);
  }
  const Index row = job.elements.inner_extent();
  const Index size = size_of(job.output.type);
  const bool has_plain_rows = job.input.data != nullptr && job.input.type == job.output.type &&
                              job.elements.inner_strides() == std::array{size, size};
  parallel_for(executor.threads(), job.elements.count(), kGrain, [&](Index begin, Index end) {
    while (begin < end) {
      const Index count = std::min({has_plain_rows ? row : kPiece, end - begin, row - begin % row});
      if (has_plain_rows) {
        const auto [from, to] = job.elements(begin);
        std::memcpy(job.output.data + to, job.input.data + from, count * size);
      } else {
        copy_piece(job, begin, count);
      }
      begin += count;
    }
  });
}

}  // namespace

void copy_elements(const Executor& executor, const AnyView& input, const AnyView& output) {
  if (output.size() == 0) return;
  const Indexer<2> elements = index_pairs(input, output);
  for (int part = 0; part < part_count(output); ++part) {
    run(executor, {source_of(part_of(input, part)), target_of(part_of(output, part)), elements, 0});
  }
}

void fill_elements(const Executor& executor, std::complex<double> value, const AnyView& output) {
  if (output.size() == 0) return;
  const Indexer<2> elements = index_pairs(output, output);
  for (int part = 0; part < part_count(output); ++part) {
    run(executor, {Source{}, target_of(part_of(output, part)), elements, part_of(value, part)});
  }
}

Storage dense_copy(const Executor& executor, const AnyView& input, ElementType type) {
  Storage result(executor, input.shape, type);
  copy_elements(executor, input, result.view());
  return result;
}

}  // namespace batten::detail
