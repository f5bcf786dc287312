#include <algorithm>
#include <array>
#include <cmath>

#include "reconstruct.hpp"

namespace reconstruct {
namespace {

/// The cube spans -1 to 1.
using Point = std::array<double, 3>;

struct Ellipsoid {
  Point centre;
  Point radii;
  double value;
};

/// Each is painted over those before it.
constexpr std::array<Ellipsoid, 10> kHead{{
    {{0, 0, 0}, {0.84, 0.92, 0.72}, 1.0},              // Skull.
    {{0, 0, 0}, {0.77, 0.85, 0.65}, 0.3},              // Grey matter.
    {{-0.08, 0, 0}, {0.56, 0.70, 0.52}, 0.45},         // White matter.
    {{-0.10, -0.05, -0.16}, {0.22, 0.34, 0.09}, 0.1},  // Ventricles.
    {{-0.10, -0.05, 0.16}, {0.19, 0.29, 0.08}, 0.1},
    {{0.42, 0.40, 0}, {0.17, 0.22, 0.32}, 0.65},  // Cerebellum.
    {{0.42, 0.04, 0}, {0.28, 0.09, 0.09}, 0.55},  // Brain stem.
    {{0, 0.46, 0.24}, {0.10, 0.10, 0.10}, 0.85},  // Lesions.
    {{0, -0.54, 0}, {0.06, 0.06, 0.06}, 0.85},
    {{-0.46, 0, -0.03}, {0.04, 0.04, 0.04}, 0.85},
}};

/// Edges fade over about `blur`, so that they do not show as steps.
float value_at(const Point& point, double blur) {
  double value = 0;
  for (const auto& [centre, radii, inside] : kHead) {
    const double radius =
        std::hypot((point[0] - centre[0]) / radii[0], (point[1] - centre[1]) / radii[1],
                   (point[2] - centre[2]) / radii[2]);
    const double depth = (1 - radius) * std::ranges::min(radii);
    value = std::lerp(value, inside, std::clamp(0.5 + depth / blur, 0.0, 1.0));
  }
  return static_cast<float>(value);
}

}  // namespace

Vector make_head(int size) {
  const double voxel = 2.0 / size;
  const int middle = size / 2;
  Vector head;
  for (int i = -middle; i < size - middle; ++i) {
    for (int j = -middle; j < size - middle; ++j) {
      for (int k = -middle; k < size - middle; ++k) {
        head.emplace_back(value_at({i * voxel, j * voxel, k * voxel}, voxel));
      }
    }
  }
  return head;
}

}  // namespace reconstruct
