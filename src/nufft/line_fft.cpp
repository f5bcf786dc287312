#include "src/nufft/line_fft.hpp"

#include <batten/core/error.hpp>

#ifdef BATTEN_FFTW
#include <fftw3.h>

#include <array>
#include <mutex>
#elif defined(BATTEN_EIGEN_FFT)
#include <complex>
#include <unsupported/Eigen/FFT>
#endif

namespace batten::detail::nufft {

#ifdef BATTEN_FFTW

double cpu_taps_per_cell() { return 40; }

namespace {

/// FFTW's planner serves one thread at a time.
std::mutex planner;

template <class Real>
struct Fftw;

template <>
struct Fftw<float> {
  using Number = fftwf_complex;
  using Plan = fftwf_plan;
  static constexpr auto kPlan = fftwf_plan_dft_1d;
  static constexpr auto kExecute = fftwf_execute_dft;
  static constexpr auto kDestroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Number = fftw_complex;
  using Plan = fftw_plan;
  static constexpr auto kPlan = fftw_plan_dft_1d;
  static constexpr auto kExecute = fftw_execute_dft;
  static constexpr auto kDestroy = fftw_destroy_plan;
};

}  // namespace

/// Plans are estimated and not timed, so that they are the same on every run.
template <class Real>
struct LineFft<Real>::Library {
  using Api = Fftw<Real>;

  explicit Library(int length) {
    alignas(16) std::array<Complex<Real>, 4> unused{};  // An estimate looks only at addresses.
    const std::scoped_lock lock(planner);
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD})
      plan(sign) =
          Api::kPlan(length, numbers(unused.data()), numbers(&unused[2]), sign, FFTW_ESTIMATE);
  }

  ~Library() {
    const std::scoped_lock lock(planner);
    for (const auto made : plans) Api::kDestroy(made);
  }

  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  void run(const Complex<Real>* input, Complex<Real>* output, int sign) {
    Api::kExecute(plan(sign), numbers(const_cast<Complex<Real>*>(input)), numbers(output));
  }

  static typename Api::Number* numbers(Complex<Real>* line) {
    return reinterpret_cast<typename Api::Number*>(line);
  }

  typename Api::Plan& plan(int sign) { return plans.at(sign > 0 ? 1 : 0); }

  std::array<typename Api::Plan, 2> plans{};
};

#elif defined(BATTEN_EIGEN_FFT)

double cpu_taps_per_cell() { return 150; }

template <class Real>
struct LineFft<Real>::Library {
  explicit Library(int count) : length(count) { fft.SetFlag(Eigen::FFT<Real>::Unscaled); }

  void run(const Complex<Real>* input, Complex<Real>* output, int sign) {
    const auto* const from = reinterpret_cast<const std::complex<Real>*>(input);
    auto* const to = reinterpret_cast<std::complex<Real>*>(output);
    if (sign > 0) return fft.inv(to, from, length);
    fft.fwd(to, from, length);
  }

  int length;
  Eigen::FFT<Real> fft;
};

#else

double cpu_taps_per_cell() { return 1; }

template <class Real>
struct LineFft<Real>::Library {
  explicit Library(int /*length*/) { refuse(); }
  static void run(const Complex<Real>* /*input*/, Complex<Real>* /*output*/, int /*sign*/) {
    refuse();
  }

  static void refuse() {
    throw BackendUnavailable(
        "this build of batten has no FFT for the CPU: install Eigen (libeigen3-dev), or set "
        "BATTEN_FFTW, and build it again");
  }
};

#endif

template <class Real>
LineFft<Real>::LineFft(int length) : library_(std::make_unique<Library>(length)) {}

template <class Real>
LineFft<Real>::~LineFft() = default;

template <class Real>
void LineFft<Real>::run(const Complex<Real>* input, Complex<Real>* output, int sign) {
  library_->run(input, output, sign);
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace batten::detail::nufft
