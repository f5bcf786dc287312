#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace batten::host_launcher {

/// A function with its own stack, which runs when it is resumed and until it yields. It tells
/// AddressSanitizer of each switch. swapcontext would do, but for a system call each time and for
/// wiping the sanitizer's guards from the stack.
class Fiber {
 public:
  /// `body` never returns.
  explicit Fiber(void (*body)()) : body_(body) {}

  void resume();

  /// Called from the body.
  void yield();

 private:
  static constexpr std::size_t kStackBytes = std::size_t{256} << 10U;
  using Stack = std::array<std::byte, kStackBytes>;
  using JumpBuffer = std::array<void*, 5>;

  static void enter();
  [[noreturn]] void start();

  void (*body_)();
  std::unique_ptr<Stack> stack_;
  JumpBuffer inside_{};
  JumpBuffer outside_{};
  const void* outer_stack_ = nullptr;
  std::size_t outer_stack_bytes_ = 0;
};

}  // namespace batten::host_launcher
