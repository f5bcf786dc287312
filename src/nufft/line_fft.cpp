#include "src/nufft/line_fft.hpp"

#include <batten/core/detail/parallel.hpp>
#include <batten/core/error.hpp>

#ifdef BATTEN_FFTW
#include <fftw3.h>

#include <array>
#include <mutex>
#elif defined(BATTEN_HAS_EIGEN)
#include <algorithm>
#include <complex>
#include <unsupported/Eigen/FFT>
#endif

namespace batten::detail::nufft::host {

#ifdef BATTEN_FFTW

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

/// The plan is estimated and not timed, so that it is the same on every run.
template <class Real>
struct LineFft<Real>::Library {
  using Api = Fftw<Real>;

  explicit Library(int count) : length(count), pitch(count + kLanes<Real>) {
    alignas(64) std::array<Complex<Real>, 16> unused{};  // An estimate looks only at addresses.
    const std::scoped_lock lock(planner);
    plan = Api::kPlan(length, numbers(unused.data()), numbers(&unused[8]), FFTW_FORWARD,
                      FFTW_ESTIMATE);
  }

  ~Library() {
    const std::scoped_lock lock(planner);
    Api::kDestroy(plan);
  }

  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  static int place_of(int input) { return input; }

  [[nodiscard]] Index scratch() const { return 2 * pitch; }

  /// FFTW's estimates are good only for dense lines and out of place, so the lanes are taken apart.
  void run(ComplexLanes<Real>* lines) const {
    auto* const inputs = reinterpret_cast<Complex<Real>*>(lines + length);
    Complex<Real>* const outputs = inputs + kLanes<Real> * pitch;
    vectorized([=, count = length, apart = pitch] {
      for (int i = 0; i < count; ++i) lines[i].store(inputs + i, apart);
    });
    for (int lane = 0; lane < kLanes<Real>; ++lane)
      Api::kExecute(plan, numbers(inputs + lane * pitch), numbers(outputs + lane * pitch));
    vectorized([=, count = length, apart = pitch] {
      for (int i = 0; i < count; ++i) lines[i] = ComplexLanes<Real>::load(outputs + i, apart);
    });
  }

  static typename Api::Number* numbers(Complex<Real>* line) {
    return reinterpret_cast<typename Api::Number*>(line);
  }

  int length;
  Index pitch;  // Longer by a cache line, so that the lines do not evict each other.
  typename Api::Plan plan;
};

#elif defined(BATTEN_HAS_EIGEN)

namespace {

/// A vector that Eigen's FFT can take for its real type.
template <class Real>
struct alignas(32) RealLanes {
  using Vector = typename ComplexLanes<Real>::Vector;

  RealLanes() = default;
  RealLanes(double x) : lanes(Vector{} + static_cast<Real>(x)) {}
  explicit RealLanes(const Vector& vector) : lanes(vector) {}

  // NOLINTNEXTLINE(modernize-use-equals-default): or AVX2 and plain code would pass it differently.
  RealLanes(const RealLanes& other) : lanes(other.lanes) {}
  RealLanes& operator=(const RealLanes&) = default;

  RealLanes operator-() const { return RealLanes(-lanes); }
  RealLanes operator+(const RealLanes& other) const { return RealLanes(lanes + other.lanes); }
  RealLanes operator-(const RealLanes& other) const { return RealLanes(lanes - other.lanes); }
  RealLanes operator*(const RealLanes& other) const { return RealLanes(lanes * other.lanes); }
  RealLanes& operator+=(const RealLanes& other) { return *this = *this + other; }
  RealLanes& operator-=(const RealLanes& other) { return *this = *this - other; }
  RealLanes& operator*=(const RealLanes& other) { return *this = *this * other; }

  Vector lanes;
};

}  // namespace

/// Eigen chooses the radices, and has the twiddles and the butterflies. Its own loop over them is
/// recursive, which keeps `vectorized` from compiling it for AVX2, and it needs a second buffer.
template <class Real>
struct LineFft<Real>::Library {
  using Butterflies = Eigen::internal::kiss_cpx_fft<RealLanes<Real>>;
  using Number = typename Butterflies::Complex;

  /// Joins `radix` transforms of `part` numbers into one.
  struct Stage {
    /// The twiddles are made in double, where some versions of Eigen would use the lanes' type.
    Stage(int parts, int numbers) : radix(parts), part(numbers) {
      Eigen::internal::kiss_cpx_fft<double> scalar{};
      scalar.make_twiddles(whole(), /*inverse=*/false);
      butterflies.m_twiddles.reserve(whole());
      for (const std::complex<double>& z : scalar.m_twiddles)
        butterflies.m_twiddles.emplace_back(z.real(), z.imag());
    }

    int radix;
    int part;
    Butterflies butterflies{};

    [[nodiscard]] int whole() const { return radix * part; }

    void run(Number* begin, const Number* end) {
      for (Number* first = begin; first != end; first += whole()) {
        switch (radix) {
          case 2: butterflies.bfly2(first, 1, part); break;
          case 3: butterflies.bfly3(first, 1, part); break;
          case 4: butterflies.bfly4(first, 1, part); break;
          default: butterflies.bfly5(first, 1, part);
        }
      }
    }
  };

  explicit Library(int length) {
    Butterflies factors{};
    factors.factorize(length);
    for (auto k = std::ssize(factors.m_stageRadix) - 1; k >= 0; --k)
      stages.emplace_back(factors.m_stageRadix[k], factors.m_stageRemainder[k]);
  }

  static Index scratch() { return 0; }

  /// The input's digits, reversed.
  [[nodiscard]] int place_of(int input) const {
    int place = 0;
    for (auto stage = stages.rbegin(); stage != stages.rend(); input /= stage++->radix)
      place += input % stage->radix * stage->part;
    return place;
  }

  /// Depth first, so that the early stages stay in cache: as soon as all of a stage's parts are
  /// done, it joins them. The butterflies change nothing but the lines.
  void run(ComplexLanes<Real>* lines) {
    constexpr int kInCache = 256;
    auto* const numbers = reinterpret_cast<Number*>(lines);
    int block = 0;
    for (const Stage& stage : stages) block = stage.whole() <= kInCache ? stage.whole() : block;
    vectorized([&] {
      for (int done = block; done <= stages.back().whole(); done += block) {
        for (Stage& stage : stages) {
          if (done % stage.whole() != 0) break;
          stage.run(numbers + done - std::max(block, stage.whole()), numbers + done);
        }
      }
    });
  }

  std::vector<Stage> stages;  // From the shortest.
};

#else

template <class Real>
struct LineFft<Real>::Library {
  explicit Library(int /*length*/) { refuse(); }
  static int place_of(int /*input*/) { refuse(); }
  static Index scratch() { refuse(); }
  static void run(ComplexLanes<Real>* /*lines*/) { refuse(); }

  [[noreturn]] static void refuse() {
    throw BackendUnavailable(
        "this build of batten has no FFT for the CPU: install Eigen (libeigen3-dev), or set "
        "BATTEN_FFTW, and build it again");
  }
};

#endif

template <class Real>
LineFft<Real>::LineFft(int length) : library_(std::make_unique<Library>(length)), places_(length) {
  for (int i = 0; i < length; ++i) places_[i] = library_->place_of(i);
}

template <class Real>
LineFft<Real>::~LineFft() = default;

template <class Real>
Index LineFft<Real>::room() const {
  return length() + library_->scratch();
}

template <class Real>
void LineFft<Real>::run(ComplexLanes<Real>* lines) const {
  library_->run(lines);
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace batten::detail::nufft::host
