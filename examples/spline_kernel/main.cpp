// Finds the peaks of blobs to a fraction of a voxel, with Spline::view in a loop or a kernel of
// one's own. climb.hpp has the function that both call.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <vector>

#include "climb.hpp"

namespace peaks {
namespace {

using Point = std::array<double, 3>;

constexpr int kSize = 40;
constexpr double kWidth = 2.5;  // A blob's standard deviation, in voxels.
constexpr double kTolerance = 0.01;
constexpr std::array kPlanted{Point{10.3, 11.7, 9.45}, Point{28.6, 12.25, 27.9},
                              Point{12.85, 29.4, 26.15}, Point{29.1, 28.55, 10.7}};

double distance(const Point& a, const Point& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// The position of a voxel, from its number in row-major order.
Point position_of(int voxel) {
  const int row = voxel / kSize;
  const int plane = row / kSize;
  return {1.0 * plane, 1.0 * (row % kSize), 1.0 * (voxel % kSize)};
}

std::vector<float> make_volume() {
  std::vector<float> volume;
  for (int voxel = 0; voxel < kSize * kSize * kSize; ++voxel) {
    double sum = 0;
    for (const Point& peak : kPlanted) {
      sum += std::exp(-0.5 * std::pow(distance(position_of(voxel), peak) / kWidth, 2));
    }
    volume.push_back(static_cast<float>(sum));
  }
  return volume;
}

/// The bright voxels. Elsewhere the volume is too flat to climb.
std::vector<Point> choose_starts(const std::vector<float>& volume) {
  std::vector<Point> starts;
  for (int voxel = 0; voxel < std::ssize(volume); ++voxel) {
    if (volume[voxel] >= 0.25) starts.push_back(position_of(voxel));
  }
  return starts;
}

/// A view works where its spline's executor does, so this goes by the executor of `points`.
void climb_all(const CubicView& spline, batten::Array<double>& points) {
#if BATTEN_HAS_CUDA
  if (points.executor().is_cuda()) return climb_on_gpu(spline, points);
#endif
  for (batten::Index i = 0; i < points.shape()[0]; ++i) climb(spline, &points(i, 0));
}

/// Prints each peak. False unless all were found, and every climb ended on one.
bool report(const batten::Array<double>& ends) {
  batten::Index arrived = 0;
  bool all_found = true;
  std::cout << std::fixed << std::setprecision(4);
  for (const Point& peak : kPlanted) {
    int count = 0;
    double worst = 0;
    for (batten::Index i = 0; i < ends.shape()[0]; ++i) {
      const double error = distance({ends(i, 0), ends(i, 1), ends(i, 2)}, peak);
      if (std::isnan(error) || error > kTolerance) continue;
      ++count;
      worst = std::max(worst, error);
    }
    for (const double coordinate : peak) std::cout << std::setw(9) << coordinate;
    std::cout << "  reached by " << count << " climbs, to " << worst << " of a voxel\n";
    arrived += count;
    all_found = all_found && count > 0;
  }
  return all_found && arrived == ends.shape()[0];
}

bool run() {
  const batten::Executor executor = batten::best_executor();
  const std::vector<float> volume = make_volume();
  const std::vector<Point> starts = choose_starts(volume);
  std::cout << starts.size() << " climbs on " << (executor.is_cuda() ? executor.name() : "the CPU")
            << '\n';

  // The spline owns the coefficients, so it must outlive its view.
  const batten::Spline spline(executor, batten::view(volume, {kSize, kSize, kSize}), {.order = 3});
  batten::Array<double> points = batten::upload(executor, starts);
  climb_all(spline.view<3, 3>(), points);
  return report(batten::download(points));
}

}  // namespace
}  // namespace peaks

int main() {
  try {
    if (peaks::run()) return EXIT_SUCCESS;
    std::cerr << "batten_spline_kernel: a peak is not where it was planted\n";
  } catch (const std::exception& error) {
    std::cerr << "batten_spline_kernel: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
