// The seams of the CPU's NUFFT: groups of lanes, a line as a matrix, and the threads' shares.
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include "src/nufft/line_fft.hpp"
#include "tests/support/waves.hpp"

namespace batten::testing {
namespace {

template <class Real>
void expect_direct_sums(const PointLists& points, const Shape& modes, const NufftOptions& options) {
  SCOPED_TRACE(::testing::Message() << to_string(modes) << ", " << 8 * sizeof(Real) << " bits");
  const ComplexVector strengths = random_complex(std::ssize(points[0]), 1);
  const ComplexVector values = random_complex(element_count(modes), 2);
  NufftPlan<Real> plan(cpu(3), modes, options);
  plan.set_points(axes_of(points));
  // What this leaves in the plan's grid must not reach a later result.
  const std::complex<Real> nan(std::numeric_limits<Real>::quiet_NaN());
  static_cast<void>(plan.type2(view(std::vector(values.size(), nan), modes)));

  const NufftOptions opposite{options.eps, -options.sign.value_or(1), options.mode_order};
  EXPECT_LE(relative_error(values_of(plan.type2(view(narrowed<Real>(values), modes))),
                           reference::nufft2(points, values, modes, opposite)),
            2 * options.eps);
  EXPECT_LE(relative_error(values_of(plan.type1(narrowed<Real>(strengths))),
                           reference::nufft1(points, strengths, modes, options)),
            2 * options.eps);
}

/// Lane k holds a single 1, at input 3 k + 1.
template <class Real>
void expect_impulse_responses(int length) {
  using namespace detail::nufft::host;
  const LineFft<Real> fft(length);
  std::vector<ComplexLanes<Real>> lines(fft.room());
  const auto impulse = [&](int lane) { return (3 * lane + 1) % length; };
  for (int lane = 0; lane < kLanes<Real>; ++lane) lines[fft.places()[impulse(lane)]].re[lane] = 1;
  fft.run(lines.data());
  for (int k = 0; k < length; ++k) {
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      const std::complex<double> want =
          std::polar(1.0, -2 * kPi * (k * impulse(lane) % length) / length);
      ASSERT_LT(std::abs(std::complex<double>(lines[k].re[lane], lines[k].im[lane]) - want),
                8 * std::numeric_limits<Real>::epsilon())
          << "output " << k << " of " << length << ", lane " << lane;
    }
  }
}

TEST(CpuNufft, LinesOfEveryMixOfRadices) {
  for (int twos = 4; twos <= 4096; twos *= 2) {
    for (const int rest : {1, 3, 5, 9, 15, 25, 135, 625}) {
      if (twos * rest > 5000) continue;
      expect_impulse_responses<float>(twos * rest);
      expect_impulse_responses<double>(twos * rest);
    }
  }
}

/// The modes end at every place in a group of lanes, on both sides.
TEST(CpuNufft, EveryCountOfModesAlongTheLastAxis) {
  for (Index count = 1; count <= 36; ++count) {
    for (const ModeOrder order : {ModeOrder::ascending, ModeOrder::fft}) {
      const NufftOptions options{1e-5, count % 3 == 0 ? -1 : 1, order};
      for (const Shape& modes :
           {Shape{count}, Shape{count + 250}, Shape{3, count}, Shape{2, 3, count}}) {
        const PointLists points = uniform_points(modes.size(), 40, count);
        expect_direct_sums<float>(points, modes, options);
        expect_direct_sums<double>(points, modes, options);
      }
    }
  }
}

TEST(CpuNufft, LongAxes) {
  for (const Shape& modes :
       {Shape{40'000}, Shape{46'655}, Shape{65'537}, Shape{9000, 3}, Shape{3, 9000}}) {
    const PointLists points = uniform_points(modes.size(), 12, 1);
    expect_direct_sums<float>(points, modes, {1e-6});
    expect_direct_sums<double>(points, modes, {1e-10, -1, ModeOrder::fft});
  }
}

/// The points fill several pieces and buckets of the sort, and the centre's bins are spread in
/// parts.
TEST(CpuNufft, ManyCrowdedPointsGiveTheSameBitsOnAnyThreads) {
  for (const Shape& modes : {Shape{30}, Shape{70'000}, Shape{150, 140}, Shape{20, 24, 40}}) {
    PointLists points = radial_points(modes.size(), 201, 200);
    for (auto& axis : points) {
      for (double& x : axis) x *= std::pow(x / kPi, 6);
    }
    const auto strengths = narrowed<float>(random_complex(std::ssize(points[0]), 1));
    const auto there_and_back = [&](int threads) {
      const auto spectrum = nufft1(cpu(threads), axes_of(points), strengths, modes, {1e-4});
      return values_of(nufft2(cpu(threads), axes_of(points), spectrum, {1e-4}));
    };
    EXPECT_TRUE(there_and_back(1) == there_and_back(7)) << to_string(modes);
    if (modes == Shape{30}) expect_direct_sums<float>(points, modes, {1e-6});
  }
}

/// Aligns its blocks to 16 bytes and no more, which is all that a MemoryResource must do.
class BarelyAlignedMemory final : public MemoryResource {
 public:
  void* allocate(std::size_t bytes, Stream stream) override {
    return static_cast<std::byte*>(pool_->allocate(bytes + 16, stream)) + 16;
  }

  void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept override {
    pool_->deallocate(static_cast<std::byte*>(memory) - 16, bytes + 16, stream);
  }

 private:
  std::shared_ptr<MemoryResource> pool_ = cpu().memory();
};

TEST(CpuNufft, TakesABarelyAlignedAllocator) {
  const Executor barely = cpu(3).with_memory(std::make_shared<BarelyAlignedMemory>());
  for (const Shape& modes : {Shape{40'000}, Shape{200, 190}}) {
    const PointLists points = uniform_points(modes.size(), 100, 1);
    const ComplexVector strengths = random_complex(100, 2);
    EXPECT_TRUE(values_of(nufft1(barely, axes_of(points), strengths, modes)) ==
                values_of(nufft1(cpu(3), axes_of(points), strengths, modes)));
  }
}

TEST(CpuNufft, NamesTheFirstOfSeveralBadPoints) {
  PointLists points = uniform_points(2, 30'001, 1);
  NufftPlan<float> plan(cpu(4), {8, 8});
  points[0][30'000] = std::numeric_limits<double>::quiet_NaN();
  BATTEN_EXPECT_REFUSED(plan.set_points(axes_of(points)), "at index 30000");
  points[0][9011] = std::numeric_limits<double>::infinity();
  points[1][9010] = -std::numeric_limits<double>::infinity();
  BATTEN_EXPECT_REFUSED(plan.set_points(axes_of(points)), "at index 9010");
}

}  // namespace
}  // namespace batten::testing
