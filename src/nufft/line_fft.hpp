// The CPU's FFT of one line: FFTW's, or else Eigen's.
#pragma once

#include <memory>

#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft {

/// How many taps of spreading cost as much as one cell of the grid's FFT.
[[nodiscard]] double cpu_taps_per_cell();

/// Unscaled. It serves one thread at a time.
template <class Real>
class LineFft {
 public:
  /// Throws BackendUnavailable in a build that has neither library.
  explicit LineFft(int length);
  ~LineFft();
  LineFft(const LineFft&) = delete;
  LineFft& operator=(const LineFft&) = delete;

  /// The two lines are apart, and aligned to 16 bytes. `sign` is the exponent's.
  void run(const Complex<Real>* input, Complex<Real>* output, int sign);

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace batten::detail::nufft
