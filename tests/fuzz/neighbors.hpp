// The searches that need no mesh: KDTree's, and the linear method from 4-D up.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <batten/interpolate.hpp>
#include <batten/reference/griddata.hpp>
#include <batten/reference/neighbors.hpp>

#include "tests/fuzz/fuzzer.hpp"
#include "tests/fuzz/geometry.hpp"

namespace batten::fuzz {

/// It compares distances, since those that round alike may be ranked either way.
inline void check_tree(const Geometry& geometry, Index k, double p) {
  const auto& [points, queries] = geometry;
  if (!is_finite(points) || !is_finite(queries) || points.values.empty()) return;
  if (!magnitudes_are_within(kBitsForPlaces, {queries, points})) return;
  const KDTree tree(cpu(1), points);
  const Neighbors found = tree.query(queries, k, {p});
  const double radius = largest_magnitude(points.values) / 2;
  const Array<Index> counts = tree.count_within(queries, radius, {p});
  if (!magnitudes_are_within(kBitsForDistances, geometry)) return;
  const auto want = reference::neighbors(points, queries, p);
  for (Index i = 0; i < queries.shape[0]; ++i) {
    for (Index rank = 0; rank < std::min(k, points.shape[0]); ++rank) {
      const double distance = want[i][rank].distance;
      require(is_near(found.distances.view()(i, rank), distance,
                      1e-14 * distance + std::numeric_limits<double>::min()),
              "a neighbour has another distance than the reference's");
    }
    const auto count_within = [&](double bound) {
      return std::ranges::count_if(want[i], [&](const auto& one) { return one.distance <= bound; });
    };
    const double doubt = 1e-14 * radius + std::numeric_limits<double>::min();
    require(counts.data()[i] >= count_within(radius - doubt) &&
                counts.data()[i] <= count_within(radius + doubt),
            "a radius holds another number of points than the reference's");
  }
}

/// The sum of weight x squared distance from the query, which a Delaunay simplex makes least.
inline double height_of(const reference::detail::Shares& shares,
                        const reference::detail::Points& points,
                        const reference::detail::Point& query) {
  double height = 0;
  for (const auto& [point, weight] : shares)
    height +=
        weight * std::pow(reference::detail::periodic_distance(points[point], query, 2, {}), 2);
  return height;
}

/// The search always ends, with weights whose mean point is the query. Where the reference finds a
/// simplex with the query well inside, the search finds one that is no higher.
inline void check_simplex_search(const Geometry& geometry) {
  namespace exact = reference::detail;
  const auto dimensions = static_cast<int>(geometry.points.shape[1]);
  if (!is_finite(geometry.points)) return;
  const int shift = -std::ilogb(std::max(largest_magnitude(geometry.points.values), 1e-300));
  const exact::Points points =
      exact::split_into_points(shifted_exponents(geometry.points, shift), dimensions);
  const exact::Points queries =
      exact::split_into_points(shifted_exponents(geometry.queries, shift), dimensions);
  const auto distinct = exact::distinct_points(points);
  if (std::ssize(distinct) <= dimensions) return;
  const bool is_in_range = magnitudes_are_within(kBitsForDistances, geometry);
  std::optional<GriddataWeights> located;
  try {
    located.emplace(cpu(1), geometry.points, geometry.queries);
  } catch (const InvalidArgument&) {
    return require(!is_in_range, "the search for a simplex gave up");
  }
  if (!is_in_range) return;
  const GriddataWeights& table = *located;
  for (Index i = 0; i < std::ssize(queries); ++i) {
    exact::Shares got;
    for (int k = 0; k <= dimensions && table.indices().view()(i, 0) >= 0; ++k)
      got.push_back({table.indices().view()(i, k), table.weights().view()(i, k)});
    for (int axis = 0; axis < dimensions; ++axis) {
      double miss = 0;
      for (const auto& [point, weight] : got)
        miss += weight * (points[point][axis] - queries[i][axis]);
      require(std::abs(miss) <= 1e-10, "the weights do not give back the query");
    }
    require(std::ranges::all_of(got, [](const auto& share) { return share.weight >= 0; }),
            "a weight is negative");
    if (std::ssize(distinct) > dimensions + 4 || !exact::is_finite(queries[i])) continue;
    const auto want = exact::delaunay_shares(points, distinct, queries[i]);
    if (!want || std::ranges::any_of(*want, [](const auto& share) { return share.weight < 1e-6; }))
      continue;
    require(!got.empty(), "a query inside the hull got the fill");
    require(height_of(got, points, queries[i]) <=
                height_of(*want, points, queries[i]) * (1 + 1e-6) + 1e-12,
            "the simplex is not a Delaunay one");
  }
}

}  // namespace batten::fuzz
