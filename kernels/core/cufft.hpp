// Every call that batten makes to cuFFT, behind plain C++. The library is loaded when it is first
// needed, so a program that takes no FFT starts without it.
#pragma once

#include <mutex>

#include <batten/core/executor.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::gpu {

/// `count` complex arrays of `shape`. Both steps count elements.
struct FftBatch {
  bool is_double;
  Shape shape;
  Index stride;  ///< Along an array's last axis.
  Index count;
  Index distance;  ///< From one array to the next.

  friend bool operator==(const FftBatch&, const FftBatch&) = default;
};

/// Unscaled and in place. It holds no scratch, so several threads and streams may share it. Making
/// or destroying one may wait for the device.
class Fft {
 public:
  /// Throws BackendUnavailable if cuFFT cannot be loaded.
  Fft(const Executor& executor, const FftBatch& batch);
  ~Fft();
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }

  /// `sign` is the exponent's. It neither allocates nor waits.
  void run(const Executor& executor, void* data, int sign, void* scratch) const;

 private:
  FftBatch batch_;
  int device_;
  int handle_ = 0;
  Index scratch_bytes_ = 0;
  mutable std::mutex mutex_;  // cuFFT takes the stream and the scratch as settings of the plan.
};

}  // namespace batten::detail::gpu
