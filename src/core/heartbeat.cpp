#include "src/core/heartbeat.hpp"

#include <utility>

namespace batten::detail {
namespace {

thread_local Heartbeat* innermost = nullptr;

}  // namespace

Heartbeat::Heartbeat(std::function<void(Index)> listener)
    : listener_(std::move(listener)), outer_(std::exchange(innermost, this)) {}

Heartbeat::~Heartbeat() { innermost = outer_; }

/// A listener may call batten itself, and those loops are not this heartbeat's.
Heartbeat* Heartbeat::current() {
  return innermost != nullptr && !innermost->is_listening_ ? innermost : nullptr;
}

void Heartbeat::beat() {
  if (Clock::now() - last_ < kPeriod) return;
  is_listening_ = true;
  listener_(finished_);
  is_listening_ = false;
  last_ = Clock::now();
}

}  // namespace batten::detail
