// Every call either replays in a CUDA graph, or refuses the capture and leaves it good.
#include <unistd.h>

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/backend.hpp"
#include "tests/support/device_stream.hpp"
#include "tests/support/every_call.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

constexpr const char* kRefusal = "capturing a CUDA graph";

using DeviceGraph = DeviceTest;

/// One operation, as a graph that is kept with all that it points to.
struct Captured {
  Captured(const Operation& operation, const Executor& executor, const Executor& home,
           const Inputs& inputs)
      : call(operation.prepare(executor, inputs)), outputs(executor, home) {
    executor.synchronize();
    graph = std::make_unique<Graph>(executor.stream(), [&] {
      if (!operation.waits) return call(outputs);
      EXPECT_TRUE(throws([&] { call(outputs); }, kRefusal));
    });
    EXPECT_TRUE(outputs.are_untouched());
  }

  Call call;
  Outputs outputs;
  std::unique_ptr<Graph> graph;
};

/// Between the captures and the replays, other calls run and every cache is emptied.
void capture_and_replay_every_operation(unsigned stream_flags) {
  const OwnStream stream(stream_flags);
  const OwnStream aside;
  const Executor executor = cuda(stream.get());
  const Executor home = cuda(aside.get());
  const Inputs inputs(home, 2);
  std::list<Captured> captured;
  for (const Operation& operation : every_operation()) {
    SCOPED_TRACE(operation.name);
    captured.emplace_back(operation, executor, home, inputs);
  }
  const std::vector<Outputs::Bytes> want = every_result(executor, inputs);
  executor.trim();
  static_cast<void>(every_result(executor, Inputs(home, 3)));

  auto own = captured.begin();
  for (std::size_t i = 0; i < want.size(); ++i, ++own) {
    const Operation& operation = every_operation()[i];
    for (int replay = 0; replay < 2; ++replay) {
      own->graph->replay();
      EXPECT_TRUE(operation.waits ? own->outputs.are_untouched() : own->outputs.bytes() == want[i])
          << operation.name;
    }
  }
}

TEST_F(DeviceGraph, EveryCallReplaysOrRefuses) {
  static_cast<void>(every_result(cuda(), Inputs(cuda(), 2)));  // The captures find cached tables.
  capture_and_replay_every_operation(cudaStreamNonBlocking);
}

/// During the capture of a blocking stream, any use of the default stream is an error.
TEST_F(DeviceGraph, EveryCallKeepsOffTheDefaultStream) {
  capture_and_replay_every_operation(cudaStreamDefault);
}

template <class Check>
void expect_in_a_new_process(Check check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    check();
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), "");
}

TEST_F(DeviceGraph, EveryCallReplaysWhenItIsTheFirstOfItsKind) {
  expect_in_a_new_process([] { capture_and_replay_every_operation(cudaStreamNonBlocking); });
}

TEST_F(DeviceGraph, TheFirstCallOfAProcessReplays) {
  expect_in_a_new_process([] {
    const std::vector<double> values = noise({30, 40});
    const std::size_t bytes = values.size() * sizeof(double);
    void* memory = nullptr;
    BATTEN_EXPECT_CUDA(cudaMalloc(&memory, bytes));
    BATTEN_EXPECT_CUDA(cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice));
    BATTEN_EXPECT_CUDA(cudaDeviceSynchronize());
    const auto image = view(static_cast<double*>(memory), {30, 40}, MemorySpace::device);
    const OwnStream stream;
    Graph(stream.get(), [&] { shift(cuda(stream.get()), image, 0.5, image); }).replay();
    EXPECT_TRUE(values_of(download(cuda(), image)) ==
                values_of(shift(cuda(), view(values, {30, 40}), 0.5)));
  });
}

/// The volume is large enough that, outside a graph, its shift would be fetched.
TEST_F(DeviceGraph, AReplayReadsItsMapsAnew) {
  const OwnStream stream;
  const Executor executor = cuda(stream.get());
  const Shape shape{90, 90, 90};
  const std::vector<double> samples = noise(shape);
  const Array<double> volume = upload(executor, view(samples, shape));
  Array<double> map(executor, {3, 4});
  const auto shifts = map.view().select(1, 3);
  Array<double> turned(executor, shape);
  Array<double> shifted(executor, shape);
  executor.synchronize();
  const Graph graph(stream.get(), [&] {
    affine_transform(executor, volume, {map}, turned);
    shift(executor, volume, shifts, shifted);
  });
  for (const double x : {0.25, -1.5}) {
    const std::vector<double> entries{1, x / 8, 0, x, 0, 1, x / 4, 2 * x, 0, 0, 1, 3 * x};
    BATTEN_EXPECT_CUDA(cudaMemcpyAsync(map.data(), entries.data(), entries.size() * sizeof(double),
                                       cudaMemcpyHostToDevice, stream.get()));
    graph.replay();
    EXPECT_TRUE(near(values_of(turned),
                     values_of(affine_transform(executor, volume, {view(entries, {3, 4})})), 1e-9));
    EXPECT_TRUE(
        near(values_of(shifted), values_of(shift(executor, volume, {x, 2 * x, 3 * x})), 1e-9));
  }
}

/// A replay would not read or write the host's arrays again.
TEST_F(DeviceGraph, HostArraysAreRefused) {
  const OwnStream stream;
  const Executor executor = cuda(stream.get());
  const Inputs inputs(cpu(1), 1);
  for (const Operation& operation : every_operation()) {
    const Call call = operation.prepare(executor, inputs);
    Outputs outputs(executor, cpu(1));
    Graph(stream.get(), [&] {
      EXPECT_TRUE(throws([&] { call(outputs); }, kRefusal)) << operation.name;
    }).replay();
    EXPECT_TRUE(outputs.are_untouched()) << operation.name;
  }
}

TEST_F(DeviceGraph, CallsOnAnotherStreamLeaveACaptureGood) {
  const OwnStream captured;
  const OwnStream other;
  const Executor executor = cuda(other.get());
  const Inputs inputs(executor, 1);
  const std::vector<Outputs::Bytes> want = every_result(executor, inputs);
  const Graph graph(captured.get(), [&] { EXPECT_TRUE(every_result(executor, inputs) == want); });
}

}  // namespace
}  // namespace batten::testing
