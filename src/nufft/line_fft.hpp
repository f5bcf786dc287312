// The CPU's FFT of several lines at once, one in each lane: FFTW's, or else Eigen's.
#pragma once

#include <memory>
#include <vector>

#include "src/nufft/complex_lanes.hpp"

namespace batten::detail::nufft::host {

/// Unscaled, with a negative exponent, and in place. Several threads may share it.
template <class Real>
class LineFft {
 public:
  /// `length` has no prime factor above 5. Throws BackendUnavailable in a build that has neither
  /// library.
  explicit LineFft(int length);
  ~LineFft();
  LineFft(const LineFft&) = delete;
  LineFft& operator=(const LineFft&) = delete;

  [[nodiscard]] int length() const { return static_cast<int>(places_.size()); }

  /// How many entries `lines` must have. Those after the length are scratch.
  [[nodiscard]] Index room() const;

  /// Where each input must be put. The outputs come in their own order.
  [[nodiscard]] const int* places() const { return places_.data(); }

  void run(ComplexLanes<Real>* lines) const;

 private:
  struct Library;
  std::unique_ptr<Library> library_;
  std::vector<int> places_;
};

}  // namespace batten::detail::nufft::host
