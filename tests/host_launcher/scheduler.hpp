// Runs a grid on the host: one block after another, with a fibre for each thread.
//
// A thread runs until it reaches a barrier or a shuffle, and successive blocks take their threads
// in opposite orders, so a missing barrier changes the result. Shared memory has its exact size and
// starts out as NaNs. A barrier or shuffle that some threads never reach is fatal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels/core/runtime.hpp"

namespace batten::host_launcher {

inline constexpr int kWarpSize = 32;

struct Running {
  int thread;
  int block_size;
  unsigned block;
  std::byte* shared_memory;
};

/// Launches take turns, so one is enough.
extern Running running;

void run_grid(const detail::gpu::Launch& shape, const std::function<void()>& kernel);

/// Returns whether any thread passed true.
bool sync_block(bool flag);

/// Returns the value that `lane` passed.
std::uint64_t exchange_in_warp(std::uint64_t value, int lane);

[[noreturn]] void fail(const char* reason);

}  // namespace batten::host_launcher
