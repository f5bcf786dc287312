// What a call waits for, and what it keeps alive for the work that it leaves on a stream.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <batten/core/detail/lifetimes.hpp>

#include "src/core/table_cache.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/device_stream.hpp"
#include "tests/support/every_call.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

/// Each test first makes its calls once, since CUDA may wait while it loads a kernel or a plan.
class DeviceStreams : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    first_ = std::make_unique<OwnStream>();
    second_ = std::make_unique<OwnStream>();
  }

  [[nodiscard]] Executor first() const { return cuda(first_->get()); }
  [[nodiscard]] Executor second() const { return cuda(second_->get()); }

 private:
  std::unique_ptr<OwnStream> first_;
  std::unique_ptr<OwnStream> second_;
};

TEST_F(DeviceStreams, ACallThatAGraphCanHoldDoesNotWaitForItsStream) {
  const Inputs inputs(second(), 2);
  for (const Operation& operation : every_operation()) {
    if (operation.waits) continue;
    const Call call = operation.prepare(first(), inputs);
    const Outputs::Bytes want = result_of(call, first(), first());
    Outputs outputs(first(), second());
    {
      const Gate gate(first().stream());
      call(outputs);
      EXPECT_TRUE(gate.is_shut()) << operation.name;
    }
    EXPECT_TRUE(outputs.bytes() == want) << operation.name;
  }
}

TEST_F(DeviceStreams, NoCallOrDestructorWaitsForAnotherStream) {
  const Inputs inputs(first(), 2);
  static_cast<void>(every_result(first(), inputs));
  for (Stream other : {second().stream(), Stream{}}) {
    for (const Operation& operation : every_operation()) {
      const Gate gate(other);
      static_cast<void>(result_of(operation.prepare(first(), inputs), first(), first()));
      EXPECT_TRUE(gate.is_shut()) << operation.name;
    }
  }
}

/// Makes more than the cache holds, so that it drops every table that it had.
void flood_the_table_cache(const Executor& executor) {
  constexpr Index kWidth = 200'000;  // A table takes 7 MB.
  const Array<std::uint8_t> line(executor, {1, 8});
  for (Index i = 0; i * kWidth * 32 < 2 * detail::kTableCacheBytes; ++i)
    static_cast<void>(resize(executor, line, {1, kWidth + i}));
}

TEST_F(DeviceStreams, TablesThatAreNewOrEvictedServeEveryStream) {
  const auto pixels = noise<std::uint8_t>({61, 67});
  const auto image = upload(first(), view(pixels, {61, 67}));
  flood_the_table_cache(second());
  static_cast<void>(values_of(resize(first(), image, {22, 18})));
  Array<std::uint8_t> made_first(first(), {23, 19});
  Array<std::uint8_t> made_second(second(), {23, 19});
  const OwnStream third;
  {
    const Gate gate(first().stream());
    resize(first(), image, {23, 19}, made_first);
    resize(second(), image, {23, 19}, made_second);  // Its tables have yet to reach the device.
    flood_the_table_cache(cuda(third.get()));
    EXPECT_TRUE(gate.is_shut());
  }
  const auto want = values_of(resize(cpu(), view(pixels, {61, 67}), {23, 19}));
  EXPECT_EQ(values_of(made_first), want);
  EXPECT_EQ(values_of(made_second), want);
}

TEST_F(DeviceStreams, ALongListOfImagesDoesNotWait) {
  const auto image = upload(first(), view(noise<std::uint8_t>({40, 40}), {40, 40}));
  std::vector<View<const std::uint8_t>> list;
  list.reserve(3000);
  for (int i = 0; i < 3000; ++i) list.push_back(image.view().slice(0, 0, 20 + i % 17));
  const auto want = values_of(resize(first(), list, {8, 8}));
  std::vector<Array<std::uint8_t>> results;
  {
    const Gate gate(first().stream());
    results.reserve(3);
    for (int i = 0; i < 3; ++i) results.push_back(resize(first(), list, {8, 8}));
    EXPECT_TRUE(gate.is_shut());
  }
  for (const auto& result : results) EXPECT_EQ(values_of(result), want);
}

TEST_F(DeviceStreams, PageLockedInputsAreReadInTheOrderOfTheStream) {
  const std::vector<double> nodes{0, 1, 2, 4};
  const auto on_device = upload(first(), nodes);
  const auto query = upload(first(), view(std::vector{3.0}, {1, 1}));
  void* memory = nullptr;
  BATTEN_EXPECT_CUDA(cudaMallocHost(&memory, 4 * sizeof(double)));
  const auto locked = view(static_cast<double*>(memory), {4});
  const auto write_late = [&] {
    std::fill_n(locked.data(), 4, 0);
    const auto pause = [](void* /*nothing*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    };
    BATTEN_EXPECT_CUDA(cudaLaunchHostFunc(first().stream(), pause, nullptr));
    BATTEN_EXPECT_CUDA(cudaMemcpyAsync(memory, on_device.data(), 4 * sizeof(double),
                                       cudaMemcpyDefault, first().stream()));
  };
  write_late();
  EXPECT_EQ(values_of(shift(first(), locked, 0, {.order = 0})), nodes);
  write_late();
  EXPECT_EQ(values_of(shift(first(), locked.flip(0), 0, {.order = 0})).front(), 4);
  write_late();
  EXPECT_EQ(values_of(interpn(first(), {locked}, on_device, query)).front(), 3);
  BATTEN_EXPECT_CUDA(cudaFreeHost(memory));
}

class DeviceResident : public DeviceStreams {
 protected:
  [[nodiscard]] detail::Resident<int> make() {
    return {first(), [&](const Executor& /*builder*/) {
              auto made = std::make_shared<int>();
              object_ = made;
              return made;
            }};
  }

  /// Building another object reclaims those that are done with.
  [[nodiscard]] bool is_kept() const {
    const detail::Resident<int> other(first(),
                                      [](const Executor&) { return std::make_shared<int>(); });
    return !object_.expired();
  }

 private:
  std::weak_ptr<int> object_;
};

TEST_F(DeviceResident, OutlastsTheWorkThatBorrowedIt) {
  const Executor borrower = second();
  {
    std::optional resident = make();
    first().synchronize();
    const Gate gate(borrower.stream());
    static_cast<void>(resident->lend(borrower));
    resident.reset();
    EXPECT_TRUE(is_kept());
  }
  EXPECT_FALSE(is_kept());
}

TEST_F(DeviceResident, OutlastsAGraphThatBorrowedIt) {
  const Executor borrower = second();
  {
    std::optional resident = make();
    const Graph graph(borrower.stream(), [&] { static_cast<void>(resident->lend(borrower)); });
    resident.reset();
    graph.replay();
    BATTEN_EXPECT_CUDA(cudaDeviceSynchronize());
    EXPECT_TRUE(is_kept());
  }
  // CUDA drops a graph's objects on a thread of its own.
  for (int i = 0; i < 500 && is_kept(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(is_kept());
}

TEST_F(DeviceResident, OutlastsAllWorkIfItsReadersAreUnknown) {
  {
    const Gate gate(second().stream());
    detail::lend_to_unknown_streams(*make().residence());
    first().synchronize();
    EXPECT_TRUE(is_kept());
    detail::reclaim_from_unknown_streams(first());
    first().synchronize();
    EXPECT_TRUE(is_kept());
    EXPECT_TRUE(gate.is_shut());
  }
  BATTEN_EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_FALSE(is_kept());
}

/// So a call for another device makes no context on the thread's default one.
TEST_F(DeviceStreams, ACallLeavesAThreadWithNoContextAsItWas) {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* const get_context = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  const Inputs inputs(first(), 1);
  std::thread([&] {
    const Executor executor = first();
    for (const Operation& operation : every_operation()) {
      static_cast<void>(result_of(operation.prepare(executor, inputs), executor, executor));
      EXPECT_EQ(detail::device_of(inputs.volume.data()), executor.device());
      void* context = nullptr;
      EXPECT_EQ(get_context(&context), 0);
      ASSERT_EQ(context, nullptr) << operation.name;
    }
  }).join();
}

}  // namespace
}  // namespace batten::testing
