#include "tests/host_launcher/scheduler.hpp"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "tests/host_launcher/fiber.hpp"

namespace batten::host_launcher {

Running running;

namespace {

constexpr int kMaxThreads = 1024;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, done };

[[noreturn]] void thread_body();

struct Thread {
  Fiber fiber{thread_body};
  State state = State::done;
  std::uint64_t given = 0;
  std::uint64_t received = 0;
  int source_lane = 0;
};

const std::function<void()>* current_kernel = nullptr;

std::span<Thread> block_threads() {
  static auto* const threads = new std::vector<Thread>(kMaxThreads);
  return {threads->data(), static_cast<std::size_t>(running.block_size)};
}

Thread& this_thread() { return block_threads()[running.thread]; }

std::uint64_t wait_in(State state, std::uint64_t value) {
  Thread& thread = this_thread();
  thread.state = state;
  thread.given = value;
  thread.fiber.yield();
  return thread.received;
}

void thread_body() {
  while (true) {
    (*current_kernel)();
    wait_in(State::done, 0);
  }
}

bool all_in(std::span<const Thread> threads, State state) {
  return std::ranges::all_of(threads, [&](const Thread& thread) { return thread.state == state; });
}

/// Runs a warp until it needs the rest of the block.
void run_warp(int warp, bool backwards) {
  const int first = warp * kWarpSize;
  const int count = std::min(kWarpSize, running.block_size - first);
  const std::span<Thread> lanes = block_threads().subspan(first, count);
  while (true) {
    for (int i = 0; i < count; ++i) {
      running.thread = first + (backwards ? count - 1 - i : i);
      if (this_thread().state == State::ready) this_thread().fiber.resume();
    }
    if (count < kWarpSize || !all_in(lanes, State::at_shuffle)) return;
    for (Thread& lane : lanes) {
      lane.received = lanes[lane.source_lane].given;
      lane.state = State::ready;
    }
  }
}

void run_block(bool backwards) {
  const std::span<Thread> threads = block_threads();
  const int warps = (running.block_size + kWarpSize - 1) / kWarpSize;
  do {
    const bool any = std::ranges::any_of(threads, [](const Thread& t) { return t.given != 0; });
    for (Thread& thread : threads) {
      thread.received = any ? 1 : 0;
      thread.state = State::ready;
    }
    for (int i = 0; i < warps; ++i) run_warp(backwards ? warps - 1 - i : i, backwards);
  } while (all_in(threads, State::at_barrier));
  if (!all_in(threads, State::done)) fail("only some threads reached a barrier or a shuffle");
}

}  // namespace

void run_grid(const detail::gpu::Launch& shape, const std::function<void()>& kernel) {
  static std::mutex mutex;
  static bool backwards = false;
  const std::scoped_lock lock(mutex);
  if (shape.blocks < 1 || shape.blocks > std::numeric_limits<int>::max() || shape.threads < 1 ||
      shape.threads > kMaxThreads ||
      shape.shared_bytes > detail::gpu::device_limits(0).shared_bytes) {
    fail("a launch is outside the device's limits");
  }
  std::vector<std::byte> shared(shape.shared_bytes);
  current_kernel = &kernel;
  for (unsigned block = 0; std::cmp_less(block, shape.blocks); ++block) {
    std::ranges::fill(shared, std::byte{0xff});
    running = {0, shape.threads, block, shared.data()};
    backwards = !backwards;
    run_block(backwards);
  }
  current_kernel = nullptr;
}

bool sync_block(bool flag) { return wait_in(State::at_barrier, flag ? 1 : 0) != 0; }

std::uint64_t exchange_in_warp(std::uint64_t value, int lane) {
  this_thread().source_lane = lane;
  return wait_in(State::at_shuffle, value);
}

void fail(const char* reason) {
  std::fprintf(stderr, "host launcher: %s (block %u, thread %d)\n", reason, running.block,
               running.thread);
  __sanitizer_print_stack_trace();
  std::abort();
}

}  // namespace batten::host_launcher
