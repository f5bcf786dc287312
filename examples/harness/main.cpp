// A test project that holds batten's results, on a GPU if there is one, to its reference. Build it
// against an installed batten, and put your own data and options in place of these.
#include <cstdint>
#include <random>
#include <vector>

#include <batten/reference.hpp>
#include <batten/testing.hpp>

namespace {

namespace reference = batten::reference;
using namespace batten::matchers;

class Batten : public testing::Test {
 protected:
  /// A host array of random numbers from 0 to `limit`.
  template <class T = double>
  batten::Array<T> noise(const batten::Shape& shape, double limit = 1) {
    batten::Array<T> array(batten::cpu(), shape);
    std::uniform_real_distribution<double> uniform(0, limit);
    for (T& value : array) value = static_cast<T>(uniform(random_));
    return array;
  }

  const batten::Executor executor = batten::best_executor();

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

TEST_F(Batten, ZoomsAVolume) {
  const auto volume = noise<std::int16_t>({20, 22, 24}, 3000);
  const batten::ZoomOptions options{.order = 3, .mode = batten::Mode::mirror};
  const auto want = reference::zoom(reference::real_part(volume), 1.3, options);
  EXPECT_THAT(batten::zoom(executor, volume, 1.3, options), matches_ndimage(want, volume, options));
}

TEST_F(Batten, ResizesAPictureToPillowsBytes) {
  const auto pixels = noise<std::uint8_t>({120, 160, 3}, 256);
  const reference::Image<std::uint8_t> picture{120, 160, 3, {pixels.begin(), pixels.end()}};
  const auto want = reference::resize(picture, {45, 60});
  EXPECT_THAT(batten::resize(executor, pixels, {45, 60}), is_identical_to(want));
}

TEST_F(Batten, GridsAHundredThousandPoints) {
  const auto points = reference::real_part(noise({100'000, 2}));
  const auto values = reference::real_part(noise({100'000}));
  const auto queries = reference::real_part(noise({2'000, 2}));
  // The reference proves that the mesh is the Delaunay mesh, and only then uses it.
  const reference::Mesh mesh = reference::proven_mesh(points, batten::Delaunay(executor, points));
  for (const auto method : {batten::GriddataMethod::linear, batten::GriddataMethod::natural}) {
    const batten::GriddataOptions options{.method = method};
    const auto want = reference::griddata(points, mesh, values, queries, options);
    EXPECT_THAT(batten::griddata(executor, points, values, queries, options),
                matches_griddata(want, points, values, options));
  }
}

TEST_F(Batten, TransformsScatteredSamples) {
  const std::vector<double> x = reference::real_part(noise({300}, 6)).values;
  const std::vector<double> y = reference::real_part(noise({300}, 6)).values;
  const reference::ComplexVector strengths = reference::complex_vector(noise({300}));
  const auto want = reference::nufft1({x, y}, strengths, {16, 12});
  EXPECT_THAT(batten::nufft1(executor, {x, y}, strengths, {16, 12}, {.eps = 1e-9}),
              matches_nufft(want, 1e-9));
}

}  // namespace
