// resample and warp, against map_coordinates at positions that Eigen works out.
#include <cstdint>
#include <vector>

#include <Eigen/Dense>

#include <batten/reference/physical.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

class PhysicalSpace : public BackendTest {
 protected:
  /// The position in the input of each point of the grid, moved by `displacement`.
  [[nodiscard]] std::vector<double> positions(const std::vector<double>& displacement) const {
    const Index count = element_count(grid);
    const Eigen::Matrix3d to_indices =
        (shear * Eigen::Vector3d(2.5, 0.7, 0.8).asDiagonal()).inverse();
    std::vector<double> table(3 * count);
    for (Index i = 0; i < count; ++i) {
      const Eigen::Vector3<Index> index(i / grid[2] / grid[1], i / grid[2] % grid[1], i % grid[2]);
      const Eigen::Vector3d moved(displacement[i], displacement[count + i],
                                  displacement[2 * count + i]);
      const Eigen::Vector3d point =
          Eigen::Vector3d(-8, 6, 2) + turn * (1.1 * index.cast<double>()) + moved;
      const Eigen::Vector3d place = to_indices * (point - Eigen::Vector3d(-10, 4, 1));
      for (Index r = 0; r < 3; ++r) table[r * count + i] = place(r);
    }
    return table;
  }

  const Eigen::Matrix3d shear{{0, 0.1, -1}, {1, 0, 0}, {0.2, 1, 0}};
  const Eigen::Matrix3d turn{Eigen::AngleAxisd(0.4, Eigen::Vector3d(1, 2, 3).normalized())};
  const Placement from{{2.5, 0.7, 0.8}, {-10.0, 4.0, 1.0}, shear};
  const Placement to{1.1, {-8.0, 6.0, 2.0}, turn};
  const Shape grid{6, 7, 8};
  const Shape field{3, 6, 7, 8};
  const std::vector<std::int16_t> values = noise<std::int16_t>({2, 9, 12, 11});
  const View<const std::int16_t> volumes = view(values, {2, 9, 12, 11});
  const SampleOptions options{.mode = Mode::mirror, .axes = {1, 2, 3}};
};

TEST_P(PhysicalSpace, ResampleAgreesWithMapCoordinates) {
  const auto table = positions(std::vector<double>(element_count(field)));
  EXPECT_TRUE(near(
      values_of(resample<double>(executor(), volumes, from, to, grid, options)),
      values_of(map_coordinates<double>(executor(), volumes, view(table, field), options)), 1e-10));
}

TEST_P(PhysicalSpace, WarpAgreesWithMapCoordinates) {
  std::vector<double> displacement = noise(field);
  for (double& value : displacement) value /= 50;
  const auto table = positions(displacement);
  EXPECT_TRUE(near(
      values_of(warp<double>(executor(), volumes, view(displacement, field), from, to, options)),
      values_of(map_coordinates<double>(executor(), volumes, view(table, field), options)), 1e-10));
}

TEST_P(PhysicalSpace, BothAgreeWithTheReference) {
  const reference::Grid input = reference::real_part(volumes);
  EXPECT_TRUE(near(values_of(resample<double>(executor(), volumes, from, to, grid, options)),
                   reference::resample(input, from, to, grid, options).values, 1e-10));
  reference::Grid displacement{field, noise(field)};
  for (double& value : displacement.values) value /= 50;
  EXPECT_TRUE(near(values_of(warp<double>(executor(), volumes, displacement, from, to, options)),
                   reference::warp(input, displacement, from, to, options).values, 1e-10));
}

TEST_P(PhysicalSpace, AGridMapsToItselfExactly) {
  EXPECT_EQ(index_map(to, to, grid).matrix.values(), (std::vector<double>{1, 1, 1}));
  const SampleOptions linear{.order = 1, .axes = {1, 2, 3}};
  EXPECT_EQ(values_of(resample(executor(), volumes, from, from, {9, 12, 11}, linear)), values);
  const std::vector<float> still(element_count({3, 9, 12, 11}));
  EXPECT_EQ(values_of(warp(executor(), volumes, view(still, {3, 9, 12, 11}), from, from, linear)),
            values);
}

/// In doubles, 1 + 0.2 * -5 is 0 only if the product is rounded first.
TEST_P(PhysicalSpace, ADisplacementOfOneSpacingReachesTheFirstSample) {
  const Placement coarse{.spacing = 5.0};
  const reference::Grid line{{3}, {10, 20, 30}};
  const reference::Grid back{{1, 3}, {-5, -5, -5}};
  EXPECT_EQ(values_of(warp(executor(), line, back, coarse, coarse, {.order = 1, .cval = -1.0})),
            (std::vector<double>{-1, 10, 20}));
}

TEST_P(PhysicalSpace, RefusesBadPlacements) {
  const auto call = [&](const Placement& bad) {
    return resample(executor(), volumes, bad, to, grid, options);
  };
  BATTEN_EXPECT_REFUSED(call({.spacing = {1.0, 0.0, 1.0}}), "must be positive");
  BATTEN_EXPECT_REFUSED(call({.origin = {1.0, 2.0}}), "origin (1, 2) has 2 values");
  BATTEN_EXPECT_REFUSED(call({.direction = Eigen::Matrix3d(Eigen::Matrix3d::Ones())}), "singular");
  BATTEN_EXPECT_REFUSED(call({.direction = Eigen::Matrix2d(Eigen::Matrix2d::Ones())}),
                        "must have shape (3, 3)");
  BATTEN_EXPECT_REFUSED(warp(executor(), volumes, volumes, from, to, options),
                        "displacement has shape");
}

BATTEN_ON_EVERY_BACKEND(PhysicalSpace);

}  // namespace
}  // namespace batten::testing
