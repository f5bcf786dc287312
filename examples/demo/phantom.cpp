#include "phantom.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace example {
namespace {

using batten::Index;

/// Each coordinate runs from -1 to 1 across the volume.
struct Point {
  double x;
  double y;
  double z;
};

struct Tissue {
  double brightness;
  /// The share of the brightness that is left in each next volume.
  double persistence;
};

constexpr Tissue kAir{6, 1.0};
constexpr Tissue kFat{245, 0.97};
constexpr Tissue kBone{28, 0.9};
constexpr Tissue kFluid{58, 0.995};
constexpr Tissue kGreyMatter{125, 0.97};
constexpr Tissue kWhiteMatter{185, 0.95};
constexpr Tissue kLesion{235, 0.99};

struct Ellipsoid {
  Point centre;
  Point radii;
  /// How far the surface is pushed in and out, as the brain's is.
  double folds;
  Tissue tissue;
};

/// Where they overlap, the first one wins.
constexpr std::array<Ellipsoid, 14> kAnatomy{{
    {{0.34, 0.27, 0.02}, {0.05, 0.04, 0.06}, 0, kLesion},
    {{0.02, -0.09, 0.05}, {0.27, 0.055, 0.14}, 0.05, kFluid},
    {{0.02, 0.09, 0.05}, {0.25, 0.05, 0.14}, 0.05, kFluid},
    {{0.06, -0.23, 0}, {0.13, 0.07, 0.1}, 0, kGreyMatter},
    {{0.06, 0.23, 0}, {0.13, 0.07, 0.1}, 0, kGreyMatter},
    {{0.04, 0, 0.05}, {0.76, 0.012, 0.72}, 0, kFluid},
    {{0.04, 0, 0.05}, {0.6, 0.46, 0.56}, 0.3, kWhiteMatter},
    {{0.04, 0, 0.05}, {0.73, 0.59, 0.69}, 0.04, kGreyMatter},
    {{0.04, 0, 0.05}, {0.77, 0.63, 0.73}, 0, kFluid},
    {{0.04, 0, 0.05}, {0.82, 0.68, 0.78}, 0, kBone},
    {{0.04, 0, 0}, {0.87, 0.73, 0.9}, 0, kFat},
    {{-0.82, 0, -0.12}, {0.14, 0.08, 0.26}, 0, kFat},
    {{0.1, -0.74, -0.1}, {0.14, 0.06, 0.22}, 0, kFat},
    {{0.1, 0.74, -0.1}, {0.14, 0.06, 0.22}, 0, kFat},
}};

double square(double value) { return value * value; }

Tissue tissue_at(const Point& p) {
  const double ripple = std::sin(27 * p.x + 9 * p.z) * std::cos(31 * p.y - 7 * p.z);
  for (const auto& [centre, radii, folds, tissue] : kAnatomy) {
    const double distance = square((p.x - centre.x) / radii.x) +
                            square((p.y - centre.y) / radii.y) + square((p.z - centre.z) / radii.z);
    if (distance < 1 + folds * ripple) return tissue;
  }
  return kAir;
}

double coordinate(Index i, Index extent) {
  return static_cast<double>(2 * i + 1) / static_cast<double>(extent) - 1;
}

/// Whole numbers from -8 to 7, from the top bits of a linear congruential generator.
class Grain {
 public:
  int next() {
    state_ = state_ * 6364136223846793005U + 1;
    return static_cast<int>(state_ >> 60U) - 8;
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace

batten::Array<std::uint8_t> head_phantom(const batten::Shape& shape) {
  batten::Array<std::uint8_t> scan(batten::cpu(), shape);
  const Index volumes = shape.size() > 3 ? shape[3] : 1;
  std::uint8_t* voxel = scan.data();
  Grain grain;
  for (Index i = 0; i < shape[0]; ++i) {
    for (Index j = 0; j < shape[1]; ++j) {
      for (Index k = 0; k < shape[2]; ++k) {
        auto [brightness, persistence] =
            tissue_at({coordinate(i, shape[0]), coordinate(j, shape[1]), coordinate(k, shape[2])});
        for (Index volume = 0; volume < volumes; ++volume) {
          const int value = static_cast<int>(brightness) + grain.next();
          *voxel++ = static_cast<std::uint8_t>(std::clamp(value, 0, 255));
          brightness *= persistence;
        }
      }
    }
  }
  return scan;
}

}  // namespace example
