#include "harness.hpp"

#if BATTEN_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace batten::bench {
namespace {

bool cpu_only = false;

/// Calls on a GPU are queued several at a time, so that waiting for it is no part of their cost.
int queued_calls() { return executor().is_cuda() ? 10 : 1; }

double seconds_per_call(const std::function<void()>& call, int calls = queued_calls()) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  executor().synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void plain_copy(const void* from, void* to, std::size_t bytes) {
#if BATTEN_HAS_CUDA
  if (executor().is_cuda()) {
    const cudaError_t status =
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, executor().stream());
    if (status != cudaSuccess) throw CudaError(cudaGetErrorString(status));
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

double copy_seconds(Index bytes) {
  const Array<std::uint64_t> from = noise<std::uint64_t>({bytes / 16});
  Array<std::uint64_t> to(executor(), from.shape());
  std::vector<double> times(9);
  for (double& time : times)
    time = seconds_per_call([&] { plain_copy(from.data(), to.data(), bytes_of(from)); });
  return median(times);
}

}  // namespace

const Executor& executor() {
  static const Executor chosen = cpu_only ? cpu() : best_executor();
  return chosen;
}

void add(const std::string& name, std::function<void(benchmark::State&)> body) {
  // Google Benchmark's registry owns what it allocates here.
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks)
  benchmark::RegisterBenchmark(name.c_str(), std::move(body))
      ->UseManualTime()
      ->Iterations(executor().is_cuda() ? 15 : 5)
      ->Unit(benchmark::kMillisecond);
}

void measure(benchmark::State& state, const std::function<void()>& call) {
  seconds_per_call(call, 1);
  while (state.KeepRunning()) state.SetIterationTime(seconds_per_call(call, 1));
}

void measure(benchmark::State& state, Index bytes, const std::function<void()>& call) {
  const double copy = copy_seconds(bytes);
  seconds_per_call(call);
  double total = 0;
  while (state.KeepRunning()) {
    const double seconds = seconds_per_call(call);
    state.SetIterationTime(seconds);
    total += seconds;
  }
  state.SetBytesProcessed(bytes * state.iterations());
  state.counters["copies"] = total / static_cast<double>(state.iterations()) / copy;
}

}  // namespace batten::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  batten::bench::cpu_only = argc == 2 && std::string_view(argv[1]) == "--cpu";
  if (!batten::bench::cpu_only && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("executor", batten::bench::executor().name());
  batten::bench::add_ndimage();
  batten::bench::add_interpolate();
  batten::bench::add_curves();
  batten::bench::add_neighbors();
  batten::bench::add_nufft();
  batten::bench::add_image();
  batten::bench::add_volumes();
  batten::bench::add_pipelines();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
