// Resamples a tilted CT scan with thick slices, and its label mask, onto an upright grid of cubes.
// Lengths are in millimetres, and everything is in the order of the arrays' axes: z, y, x.
#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string_view>
#include <utility>

#include <batten/batten.hpp>

#include "common/picture.hpp"
#include "common/program.hpp"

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
  for (const std::uint8_t label : scan.mask) volumes[label] += voxel;
  return volumes;
}

/// Prints the volumes. False if one has changed by more than 2%, or a label is new.
bool compare_volumes(const Scan& scan, const Scan& upright) {
  const auto before = millilitres(scan);
  const auto after = millilitres(upright);
  std::cout << "       before ml   after ml\n" << std::right << std::fixed << std::setprecision(1);
  for (const Organ& organ : kOrgans) {
    std::cout << organ.name << std::setw(12) << before[organ.label] << std::setw(11)
              << after[organ.label] << '\n';
  }
  bool kept = true;
  for (int label = 1; label < 256; ++label)
    kept = kept && std::abs(after[label] - before[label]) <= 0.02 * before[label];
  example::verdict(kept) << "each label must keep its volume, and none may be new\n";
  return kept;
}

}  // namespace

int main(int argc, char** argv) {
  example::Program program("Resamples a tilted CT scan and its label mask onto an upright grid.",
                           "resample_ct.png");
  return program.run(argc, argv, [&](const batten::Executor& executor) {
    Scan scan = make_scan();
    Scan upright = make_upright(executor, scan);
    example::heading("Resample") << scan.ct.shape() << " to " << upright.ct.shape() << '\n';
    const bool passed = compare_volumes(scan, upright);
    program.draw(example::side_by_side(std::move(scan.ct), std::move(upright.ct), false),
                 "the middle slices, before and after");
    return passed;
  });
}
