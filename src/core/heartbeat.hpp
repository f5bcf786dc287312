#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include <batten/core/shape.hpp>

namespace batten::detail {

/// While it lives, the loops that its thread starts with parallel_for stop now and then to call a
/// function on that thread. If the function throws, so does the loop.
class Heartbeat {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPeriod{100};

  /// `listener` gets the sum of add_finished() so far.
  explicit Heartbeat(std::function<void(Index finished)> listener);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

  /// The calling thread's, or null.
  [[nodiscard]] static Heartbeat* current();

  /// Counts elements of an output. Any thread may call it.
  void add_finished(Index elements) { finished_ += elements; }

  /// Calls the listener if a period has passed since the last call.
  void beat();

 private:
  std::function<void(Index)> listener_;
  Heartbeat* outer_;
  Clock::time_point last_ = Clock::now();
  bool is_listening_ = false;
  std::atomic<Index> finished_ = 0;
};

}  // namespace batten::detail
