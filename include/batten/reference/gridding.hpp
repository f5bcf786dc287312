// Spreading, interpolation and density compensation, through the list of the matrix's entries.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numbers>
#include <vector>

#include <batten/reference/detail/prolate.hpp>
#include <batten/reference/sense.hpp>

namespace batten::reference {

/// batten::GriddingPlan, for one vector. Grids are flat and row-major.
class Gridding {
 public:
  Gridding(const PointLists& points, const Shape& grid, const GriddingOptions& options = {})
      : points_(points.at(0).size()), cells_(static_cast<std::size_t>(element_count(grid))) {
    const double sigma = options.oversampling;
    const double digits = std::log(0.18 * std::pow(1.4, grid.size() - 1) / options.eps);
    const double width =
        std::clamp(std::ceil(1 + digits / (kPi * std::sqrt(1 - 1 / sigma))), 2.0, 16.0);
    const detail::Prolate kernel(kPi * width * (1 - 1 / (2 * sigma)) - 0.05);
    for (std::size_t j = 0; j < points_; ++j) {
      std::vector<Entry> own{{j, 0, 1}};
      for (int axis = 0; axis < grid.size(); ++axis)
        own = along_axis(own, points.at(axis).at(j), grid[axis], width, kernel);
      entries_.insert(entries_.end(), own.begin(), own.end());
    }
  }

  /// From the points to the grid.
  [[nodiscard]] ComplexVector spread(const ComplexVector& strengths) const {
    ComplexVector grid(cells_);
    for (const auto& [point, cell, weight] : entries_) grid[cell] += weight * strengths.at(point);
    return grid;
  }

  /// From the grid to the points.
  [[nodiscard]] ComplexVector interpolate(const ComplexVector& grid) const {
    ComplexVector values(points_);
    for (const auto& [point, cell, weight] : entries_) values[point] += weight * grid.at(cell);
    return values;
  }

 private:
  static constexpr double kPi = std::numbers::pi;

  struct Entry {
    std::size_t point;
    std::size_t cell;
    double weight;
  };

  /// Each entry of the earlier axes, times each of the `width` cells around x on the next.
  static std::vector<Entry> along_axis(const std::vector<Entry>& earlier, double x, Index cells,
                                       double width, const detail::Prolate& kernel) {
    const double position = (x / (2 * kPi) + 0.5) * static_cast<double>(cells);
    const auto first = static_cast<Index>(std::ceil(position - width / 2));
    std::vector<Entry> entries;
    for (Index i = first; i < first + static_cast<Index>(width); ++i) {
      const double tap = kernel((static_cast<double>(i) - position) / (width / 2));
      for (const auto& [point, cell, weight] : earlier)
        entries.push_back({point, cell * cells + (i % cells + cells) % cells, weight * tap});
    }
    return entries;
  }

  std::size_t points_;
  std::size_t cells_;
  std::vector<Entry> entries_;
};

/// batten::density.
[[nodiscard]] inline std::vector<double> density(const PointLists& points, const Shape& shape,
                                                 const DensityOptions& options = {}) {
  const Gridding gridding(points, shape, {.eps = 1e-6, .oversampling = options.oversampling});
  const auto voxels = static_cast<double>(element_count(shape));
  const double scale = std::pow(2, shape.size()) * voxels;
  std::vector<double> weights(points.at(0).size(), 1);
  for (int round = 0; round < options.rounds; ++round) {
    const ComplexVector blur =
        gridding.interpolate(gridding.spread({weights.begin(), weights.end()}));
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] /= std::abs(blur[j]) / scale;
  }
  if (!options.normalize) return weights;

  const ComplexVector ones(static_cast<std::size_t>(voxels), 1);
  double mean = 0;
  for (const std::complex<double> value : Sense{points, shape, {}, weights}.normal(ones))
    mean += std::abs(value) / scale / voxels;
  for (double& weight : weights) weight /= mean;
  return weights;
}

}  // namespace batten::reference
