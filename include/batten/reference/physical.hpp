// Resampling between grids that lie in physical space.
#pragma once

#include <span>

#include <Eigen/Dense>

#include <batten/ndimage/physical.hpp>
#include <batten/reference/warp.hpp>

namespace batten::reference {
namespace detail {

/// A Placement, as the map from indices to points: origin + axes * index.
struct PlacedGrid {
  PlacedGrid(const Placement& placement, int rank)
      : origin(vector_of(one_an_axis(placement.origin, rank, "origin"))),
        axes(vector_of(one_an_axis(placement.spacing, rank, "spacing")).asDiagonal()) {
    if (placement.direction.empty()) return;
    require(placement.direction.shape() == Shape{rank, rank}, "direction does not fit the input");
    // Eigen reads columns first, and a Matrix holds rows first.
    axes = Eigen::MatrixXd::Map(placement.direction.values().data(), rank, rank).transpose() * axes;
  }

  template <class T>
  [[nodiscard]] static Eigen::VectorXd vector_of(const PerAxis<T>& values) {
    return Eigen::VectorX<T>::Map(values.begin(), values.size()).template cast<double>();
  }

  Eigen::VectorXd origin;
  Eigen::MatrixXd axes;
};

/// The input at p + moved_by(index), for the point p at each index of the grid at `to`.
template <class MovedBy>
[[nodiscard]] Grid sample_placed(const Grid& input, const Placement& from, const Placement& to,
                                 const Shape& points, const SampleOptions& options,
                                 MovedBy moved_by) {
  const int rank = interpolated_extents(input, options.axes).size();
  require(points.size() == rank,
          "a grid of shape " + to_string(points) + " does not fit the input");
  const PlacedGrid source(from, rank);
  const PlacedGrid target(to, rank);
  const Eigen::MatrixXd to_indices = source.axes.inverse();
  return resample(input, points, options, [&](const Shape& index) {
    const Eigen::VectorXd point = target.origin + target.axes * PlacedGrid::vector_of(index) +
                                  PlacedGrid::vector_of(moved_by(index));
    const Eigen::VectorXd position = to_indices * (point - source.origin);
    return Position(std::span(position.data(), position.data() + rank));
  });
}

}  // namespace detail

/// The input, which lies at `from`, sampled on a grid of those extents, which lies at `to`.
[[nodiscard]] inline Grid resample(const Grid& input, const Placement& from, const Placement& to,
                                   const Shape& extents, const SampleOptions& options = {}) {
  return detail::sample_placed(input, from, to, extents, options, [](const Shape& index) {
    return detail::Position::filled(index.size(), 0.0);
  });
}

/// The input at p + displacement(p), for each point p of the grid at `to`.
[[nodiscard]] inline Grid warp(const Grid& input, const Grid& displacement, const Placement& from,
                               const Placement& to, const SampleOptions& options = {}) {
  if (options.batched) {
    return detail::for_each_item(input, displacement, options,
                                 [&](const Grid& item, const Grid& own, const auto& each, Index) {
                                   return warp(item, own, from, to, each);
                                 });
  }
  return detail::sample_placed(
      input, from, to, detail::table_points(displacement, input, options.axes), options,
      [&](const Shape& index) { return detail::table_entry(displacement, index); });
}

}  // namespace batten::reference
