// Resamples a tilted CT scan with thick slices, and its label mask, onto an upright grid of cubes.
// Lengths are in millimetres, and everything is in the order of the arrays' axes: z, y, x.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <batten/batten.hpp>

#include "io/png.hpp"

namespace {

using batten::Index;
using Point = std::array<double, 3>;

struct Scan {
  batten::Placement placement;
  batten::Array<std::int16_t> ct;
  batten::Array<std::uint8_t> mask;
};

/// An ellipsoid of one tissue, which covers those listed before it.
struct Organ {
  std::string_view name;
  std::uint8_t label;
  std::int16_t hounsfield;
  Point centre;
  Point radii;
};

constexpr std::int16_t kAir = -1000;
// The labels have gaps, so that a blend of two of them would show as a new one.
constexpr std::array kOrgans{Organ{"body", 10, 40, {0, 0, 0}, {70, 55, 70}},
                             Organ{"lung", 20, -800, {5, -12, 10}, {40, 24, 30}},
                             Organ{"bone", 30, 900, {0, 32, 0}, {42, 9, 11}}};

bool contains(const Organ& organ, const Point& point) {
  const auto along = [&](int axis) {
    return (point[axis] - organ.centre[axis]) / organ.radii[axis];
  };
  return std::hypot(along(0), along(1), along(2)) <= 1;
}

/// The phantom, as a scanner sees it that is tilted by 16 degrees about x.
Scan make_scan() {
  constexpr double kCos = 0.96;
  constexpr double kSin = 0.28;
  const batten::Shape shape{64, 144, 160};
  const batten::Placement placement{.spacing = {2.5, 1, 1},
                                    .origin = {-56, -91, -80},
                                    .direction = {{kCos, -kSin, 0}, {kSin, kCos, 0}, {0, 0, 1}}};
  Scan scan{placement, {batten::cpu(), shape}, {batten::cpu(), shape}};
  for (Index i = 0; i < scan.ct.size(); ++i) {
    const auto along = [&](int axis, Index stride) {
      const Index index = i / stride % shape[axis];
      return placement.spacing[axis] * static_cast<double>(index);
    };
    const Point offset{along(0, shape[1] * shape[2]), along(1, shape[2]), along(2, 1)};
    const Point point{placement.origin[0] + kCos * offset[0] - kSin * offset[1],
                      placement.origin[1] + kSin * offset[0] + kCos * offset[1],
                      placement.origin[2] + offset[2]};
    scan.ct.data()[i] = kAir;
    scan.mask.data()[i] = 0;
    for (const Organ& organ : kOrgans) {
      if (!contains(organ, point)) continue;
      scan.ct.data()[i] = organ.hounsfield;
      scan.mask.data()[i] = organ.label;
    }
  }
  return scan;
}

Scan make_upright(const batten::Executor& executor, const Scan& scan) {
  const batten::Placement to{.spacing = {1.25, 1.25, 1.25}, .origin = -80.0};
  const batten::Shape shape{128, 128, 128};
  // The arrays are on the host. A CUDA executor copies them to the device and back.
  Scan upright{to, {batten::cpu(), shape}, {batten::cpu(), shape}};
  batten::resample(executor, scan.ct, scan.placement, to, upright.ct, {.order = 3, .cval = kAir});
  // Order 0 takes the nearest voxel, so labels are never blended.
  batten::resample(executor, scan.mask, scan.placement, to, upright.mask, {.order = 0});
  return upright;
}

/// The volume that each label takes.
std::array<double, 256> millilitres(const Scan& scan) {
  const auto& spacing = scan.placement.spacing;
  const double voxel = spacing[0] * spacing[1] * spacing[2] / 1000;
  std::array<double, 256> volumes{};
  for (Index i = 0, size = scan.mask.size(); i < size; ++i) volumes[scan.mask.data()[i]] += voxel;
  return volumes;
}

/// Prints the volumes. Throws if one has changed by more than 2%, or a label is new.
void compare_volumes(const Scan& scan, const Scan& upright) {
  const auto before = millilitres(scan);
  const auto after = millilitres(upright);
  std::cout << "       before ml   after ml\n" << std::fixed << std::setprecision(1);
  for (const Organ& organ : kOrgans) {
    std::cout << organ.name << std::setw(12) << before[organ.label] << std::setw(11)
              << after[organ.label] << '\n';
  }
  for (int label = 1; label < 256; ++label) {
    if (std::abs(after[label] - before[label]) <= 0.02 * before[label]) continue;
    throw std::runtime_error(before[label] == 0 ? "a new label appeared" : "a volume changed");
  }
}

/// The middle slices across x, side by side and a pixel a voxel, from -1000 to 1000 HU.
batten::Array<std::uint8_t> draw_slices(const Scan& scan, const Scan& upright) {
  const Index rows = std::max(scan.ct.shape()[0], upright.ct.shape()[0]);
  const Index columns = scan.ct.shape()[1] + upright.ct.shape()[1];
  batten::Array<std::uint8_t> picture(batten::cpu(), {rows, columns, 1});
  std::fill_n(picture.data(), picture.size(), 0);
  Index left = 0;
  for (const auto& ct : {scan.ct.view(), upright.ct.view()}) {
    const auto slice = ct.select(2, ct.shape()[2] / 2);
    const Index top = (rows - slice.shape()[0]) / 2;
    for (Index z = 0; z < slice.shape()[0]; ++z) {
      for (Index y = 0; y < slice.shape()[1]; ++y) {
        const int grey = std::clamp((slice(z, y) - kAir) * 255 / 2000, 0, 255);
        picture.view()(top + z, left + y, 0) = static_cast<std::uint8_t>(grey);
      }
    }
    left += slice.shape()[1];
  }
  return picture;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    if (!words.empty() && (words.size() != 2 || words[0] != "--picture")) {
      throw std::invalid_argument("the only option is --picture FILE");
    }
    const batten::Executor executor = batten::best_executor();
    const Scan scan = make_scan();
    const Scan upright = make_upright(executor, scan);
    std::cout << batten::to_string(scan.ct.shape()) << " to "
              << batten::to_string(upright.ct.shape()) << " on " << executor.name() << '\n';
    if (!words.empty()) demo::write_png(words[1], draw_slices(scan, upright));
    compare_volumes(scan, upright);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "batten_resample_ct: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
