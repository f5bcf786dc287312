#include "kernels/core/launchers.hpp"
#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kItems = 4;

BATTEN_KERNEL(kThreads, 4) copy_kernel(const CopyJob job) {
  const Index first = Index{block_index()} * kThreads * kItems + thread_index();
  const auto wanted = [&](int item) {
    return first + Index{item} * kThreads < job.elements.count();
  };
  std::array<Indexer<2>::Offsets, kItems> offsets{};
  BATTEN_UNROLL
  for (int item = 0; item < kItems; ++item) {
    if (wanted(item)) offsets[item] = job.elements(first + Index{item} * kThreads);
  }
  const auto from = [&](int item) { return offsets[item][0]; };
  const auto to = [&](int item) { return offsets[item][1]; };

  if (job.input.data != nullptr && job.input.type == job.output.type) {
    return visit_word(size_of(job.input.type), [&](auto word) {
      using Word = decltype(word);
      std::array<Word, kItems> words;
      BATTEN_UNROLL
      for (int item = 0; item < kItems; ++item) {
        words[item] = *reinterpret_cast<const Word*>(job.input.data + from(item));
      }
      BATTEN_UNROLL
      for (int item = 0; item < kItems; ++item) {
        if (wanted(item)) *reinterpret_cast<Word*>(job.output.data + to(item)) = words[item];
      }
    });
  }
  std::array<double, kItems> values;
  BATTEN_UNROLL
  for (int item = 0; item < kItems; ++item) values[item] = job.fill;
  if (job.input.data != nullptr) values = job.input.read<double, kItems>(from);
  job.output.write(values, to, wanted);
}

}  // namespace

void run(const Executor& executor, const CopyJob& job) {
  const Index blocks = ceil_div(job.elements.count(), Index{kThreads} * kItems);
  launch(executor, copy_kernel, {blocks, kThreads}, job);
}

}  // namespace batten::detail::gpu
