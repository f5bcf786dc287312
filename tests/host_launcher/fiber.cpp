// This file is itself compiled without sanitizers, which would treat each jump as an unwind.
#include "tests/host_launcher/fiber.hpp"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <cstdlib>

namespace batten::host_launcher {
namespace {

Fiber* starting = nullptr;

/// __builtin_longjmp may not share a function with __builtin_setjmp.
[[noreturn, gnu::noinline]] void jump_to(void** buffer) { __builtin_longjmp(buffer, 1); }

}  // namespace

void Fiber::start() {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kStackBytes};
  context.uc_link = nullptr;
  makecontext(&context, &Fiber::enter, 0);
  starting = this;
  setcontext(&context);
  std::abort();
}

void Fiber::enter() {
  __sanitizer_finish_switch_fiber(nullptr, &starting->outer_stack_, &starting->outer_stack_bytes_);
  starting->body_();
}

void Fiber::resume() {
  const bool started = stack_ != nullptr;
  if (!started) stack_ = std::make_unique_for_overwrite<Stack>();
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, stack_.get(), kStackBytes);
  if (__builtin_setjmp(outside_.data()) == 0) started ? jump_to(inside_.data()) : start();
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::yield() {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, outer_stack_, outer_stack_bytes_);
  if (__builtin_setjmp(inside_.data()) == 0) jump_to(outside_.data());
  __sanitizer_finish_switch_fiber(fake_stack, &outer_stack_, &outer_stack_bytes_);
}

}  // namespace batten::host_launcher
