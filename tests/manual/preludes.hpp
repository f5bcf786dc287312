// The names that the manual's C++ samples use without defining. docs/some_topic.md has the fixture
// SomeTopicPage for its `cpp` blocks, and SomeTopicCudaPage for its `cuda` blocks.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <batten/batten.hpp>

class Page : public ::testing::Test {
 protected:
  /// A host array of random numbers from 0 to `limit`.
  template <class T = double>
  batten::Array<T> noise(const batten::Shape& shape, double limit = 1) {
    batten::Array<T> array(batten::cpu(), shape);
    std::uniform_real_distribution<double> uniform(0, limit);
    for (T& value : array) value = static_cast<T>(uniform(random_));
    return array;
  }

  /// 0, 1, 2 and so on.
  static std::vector<double> ramp(std::size_t size) {
    std::vector<double> values(size);
    std::iota(values.begin(), values.end(), 0.0);
    return values;
  }

  /// The samples' name for an executor of either kind.
  batten::Executor gpu = batten::cpu();

 private:
  std::mt19937 random_;
};

class ReadmePage : public Page {
 protected:
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(std::size_t{208} * 208 * 224);
};

class BlocksPage : public Page {
 protected:
  batten::Array<float> read_from_anywhere(const batten::InputRegion& region) {
    return noise<float>(region.shape());
  }

  bool user_gave_up = false;
  batten::Array<float> host_volume = noise<float>({20, 30, 40});
  batten::Array<float> host_output{gpu, {22, 33, 44}};
};

class CorePage : public Page {
 protected:
  batten::Executor executor = gpu;
  batten::Array<double> input = noise({4, 6});
  batten::PerAxis<double> factors{2, 0.5};
  batten::Array<double> output{gpu, {8, 3}};
  batten::ZoomOptions options;
};

class CurvesPage : public Page {
 protected:
  std::vector<double> levels = ramp(137);
  batten::Array<float> temperature = noise<float>({137, 20, 30});
  batten::Array<double> heights = noise({5}, 136);
};

class FirstProgramPage : public Page {};

class GradientsPage : public Page {
 protected:
  batten::Array<float> volume = noise<float>({20, 30, 40});
  batten::Array<double> coordinates = noise({3, 100}, 19);
};

class ImagePage : public Page {
 protected:
  batten::Array<std::uint8_t> photo = noise<std::uint8_t>({300, 400, 3}, 255);
  batten::View<const std::uint8_t> landscape = photo.view();
  batten::View<const std::uint8_t> portrait = landscape.slice(1, 0, 200);
};

class MigratingPage : public Page {
 protected:
  batten::Array<double> x = noise({100});
  batten::Array<double> y = noise({100});
  batten::Array<std::complex<double>> c = noise<std::complex<double>>({100});
  batten::Index nx = 8;
  batten::Index ny = 6;
  double eps = 1e-9;
};

class NdimagePage : public Page {
 protected:
  batten::Array<double> line = noise({50});
  batten::Array<float> volume = noise<float>({20, 30, 40});
  batten::Array<double> coordinates = noise({3, 100}, 19);
  batten::PerAxis<double> corner{-10, 20, 5};
  batten::AffineMap::Matrix cosines{{1, 0, 0}, {0, 0.8, -0.6}, {0, 0.6, 0.8}};
  batten::Array<std::int16_t> hounsfield = noise<std::int16_t>({20, 30, 40}, 1000);
  batten::Array<std::uint8_t> labels = noise<std::uint8_t>({20, 30, 40}, 4);
  batten::Array<float> displacement = noise<float>({3, 10, 10, 10});
  batten::Array<std::uint8_t> images = noise<std::uint8_t>({16, 3, 32, 32}, 255);
  batten::Array<float> matrices = noise<float>({16, 2, 3});
};

class NdimageCudaPage : public NdimagePage {
 protected:
  void SetUp() override {
    if (!batten::cuda_available()) GTEST_SKIP() << "there is no CUDA device";
    gpu = batten::cuda();
    spline = batten::Spline(gpu, volume);
    result = batten::Array<double>(gpu, {1});
    out = result.data();
  }

  void TearDown() override { gpu.synchronize(); }

  batten::Spline<float> spline{gpu, volume};
  batten::Array<double> result;
  double* out = nullptr;
};

class NufftPage : public Page {
 protected:
  batten::Array<float> x = noise<float>({1000});
  batten::Array<float> y = noise<float>({1000});
  batten::Array<float> z = noise<float>({1000});
  batten::Array<std::complex<float>> samples = noise<std::complex<float>>({1000});
};

class MriPage : public NufftPage {
 protected:
  batten::Array<std::complex<float>> maps = noise<std::complex<float>>({8, 64, 64});
  batten::Array<std::complex<float>> image = noise<std::complex<float>>({64, 64});
};

class PipelinesPage : public NdimagePage {
 protected:
  batten::Array<float> logits = noise<float>({5, 10, 15, 20});
};

class RegularGridPage : public Page {
 protected:
  std::vector<double> pressure = ramp(4);
  std::vector<double> latitude = ramp(5);
  std::vector<double> longitude = ramp(6);
  batten::Array<double> temperature = noise({4, 5, 6});
  batten::Array<double> track = noise({100, 3}, 3);
  std::vector<double> x = ramp(4);
  std::vector<double> y = ramp(5);
  batten::Array<double> heights = noise({4, 5});
  batten::Array<double> positions = noise({10, 2}, 3);
};

class ScatteredPage : public Page {
 protected:
  batten::Array<double> points = noise({100, 2});
  batten::Array<double> values = noise({100});
  batten::Array<double> temperature = noise({100});
  batten::Array<double> queries = noise({8, 9, 2});
  batten::Array<double> out{gpu, {8, 9}};
};

class NeighborsPage : public ScatteredPage {};

class TestingPage : public ScatteredPage {
 protected:
  batten::Array<float> volume = noise<float>({8, 9, 10});
};
