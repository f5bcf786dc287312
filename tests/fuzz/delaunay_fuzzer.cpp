// The triangulation refuses a set of points for a reason that the reference confirms, or gives the
// mesh that it proves. The searches of that mesh, and griddata, then give the reference's answers,
// as do the searches that need no mesh.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <batten/interpolate.hpp>
#include <batten/reference/check_delaunay.hpp>
#include <batten/reference/griddata.hpp>

#include "tests/fuzz/fuzzer.hpp"
#include "tests/fuzz/geometry.hpp"
#include "tests/fuzz/neighbors.hpp"

namespace batten::fuzz {
namespace {

namespace exact = reference::detail;

/// A mesh that the reference has proved, and queries for it.
struct Proved {
  const Geometry& geometry;
  const Delaunay& mesh;
  reference::Mesh tables;
  exact::Points points;
  exact::Points queries;
};

template <class T>
std::vector<T> values_of(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Whether the point is off the point, line or plane through the corners.
bool leaves_span(const exact::Corners& corners, const exact::Point& point) {
  if (corners.empty()) return true;
  const exact::ExactVector offset = exact::foot_on(corners, point).offset;
  return exact::dot(offset, offset).sign() != 0;
}

bool spans_simplex(const exact::Points& points, int dimensions) {
  if (!std::ranges::all_of(points, exact::is_finite)) return false;
  exact::Corners corners;
  for (const exact::Point& point : points) {
    if (corners.size() <= dimensions && leaves_span(corners, point)) corners.push_back(point);
  }
  return corners.size() > dimensions;
}

std::optional<Delaunay> triangulate(const reference::Grid& points) {
  try {
    return Delaunay(cpu(1), points);
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

bool holds(const Proved& proved, Index simplex, const exact::Point& query) {
  const exact::Corners corners = exact::corners_of(proved.points, proved.tables, simplex);
  for (int k = 0; k < corners.size(); ++k) {
    if (exact::volume_with(corners, k, query).sign() < 0) return false;
  }
  return true;
}

void check_find_simplex(const Proved& proved) {
  const auto found = values_of(proved.mesh.find_simplex(proved.geometry.queries, 0.0));
  if (!magnitudes_are_within(kBitsForPlaces, proved.geometry)) return;
  const exact::SimplexScan scan(proved.points, proved.tables);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const exact::Point& query = proved.queries[i];
    if (found[i] >= 0) {
      require(found[i] < proved.mesh.simplex_count() && exact::is_finite(query) &&
                  holds(proved, found[i], query),
              "find_simplex gave a simplex that does not hold the query");
    } else {
      require(!exact::is_finite(query) || !scan.find(query, 0), "find_simplex missed a simplex");
    }
  }
}

void check_closest_simplex(const Proved& proved) {
  const auto& [points, queries] = proved.geometry;
  const auto got = values_of(proved.mesh.closest_simplex(queries).distances);
  if (!magnitudes_are_within(kBitsForDistances, proved.geometry)) return;
  const auto want = reference::closest_point(points, proved.tables, queries).distances.values;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double size = std::max(largest_magnitude(points.values), want[i]);
    require(is_near(got[i], want[i], 1e-12 * size + std::numeric_limits<double>::min()),
            "closest_simplex gave another distance than the reference");
  }
}

/// Wider than a double, so that it cannot overflow or underflow.
long double squared_distance(const exact::Point& a, const exact::Point& b) {
  long double sum = 0;
  for (int axis = 0; axis < a.size(); ++axis) {
    const long double step = static_cast<long double>(a[axis]) - b[axis];
    sum += step * step;
  }
  return sum;
}

/// It compares distances, since those that round alike may be ranked either way.
void check_nearest(const Proved& proved) {
  const auto& [points, queries] = proved.geometry;
  const auto got =
      values_of(GriddataWeights(cpu(1), points, queries, {GriddataMethod::nearest}).indices());
  if (!magnitudes_are_within(kBitsForDistances, proved.geometry)) return;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const exact::Point& query = proved.queries[i];
    require((got[i] >= 0) == exact::is_finite(query), "nearest gave the fill to the wrong query");
    if (got[i] < 0) continue;
    const long double distance = squared_distance(proved.points.at(got[i]), query);
    for (const exact::Point& point : proved.points) {
      require(distance <= squared_distance(point, query) * (1 + 1e-14L),
              "nearest passed over a nearer point");
    }
  }
}

/// The reference is no oracle in hairline cells. This asks far more of every cell.
bool is_well_shaped(const Proved& proved) {
  const exact::Exact size(largest_magnitude(proved.geometry.points.values));
  const exact::Exact box = proved.tables.dimensions == 2 ? size * size : size * size * size;
  for (Index simplex = 0; simplex < proved.mesh.simplex_count(); ++simplex) {
    const exact::Corners corners = exact::corners_of(proved.points, proved.tables, simplex);
    if (ratio(exact::volume(corners), box) < 1e-4) return false;
  }
  return true;
}

void check_griddata(const Proved& proved, const GriddataOptions& options, double tolerance) {
  const auto& [points, queries] = proved.geometry;
  reference::Grid values{{points.shape[0]}, {}};
  for (Index i = 0; i < points.shape[0]; ++i) values.values.push_back(std::cos(i * i));
  std::vector<double> got;
  try {
    got = values_of(griddata(cpu(1), points, values, queries, options));
  } catch (const InvalidArgument&) {
    require(!magnitudes_are_within(kBitsForDistances, proved.geometry) || !is_well_shaped(proved),
            "griddata refused points that are far from any line or plane");
    return;
  }
  if (!magnitudes_are_within(kBitsForDistances, proved.geometry) || !is_well_shaped(proved)) return;
  // The reference's cubic needs coordinates near 1.
  const int shift = -std::ilogb(largest_magnitude(points.values));
  const auto want = reference::griddata(shifted_exponents(points, shift), proved.tables, values,
                                        shifted_exponents(queries, shift), options)
                        .values;
  for (std::size_t i = 0; i < got.size(); ++i) {
    require(is_near(got[i], want[i], tolerance * std::max(1.0, std::abs(want[i]))),
            "griddata gave another value than the reference");
  }
}

void check(std::string_view input) {
  Choices choices(input);
  const Geometry geometry = choose_geometry(choices);
  const auto dimensions = static_cast<int>(geometry.points.shape[1]);
  const auto size = static_cast<Index>(input.size());
  check_tree(geometry, 1 + size % 11, std::array{2.0, 1.0, 2.0, 3.0}.at(size % 4));
  if (dimensions > 3) return check_simplex_search(geometry);
  const exact::Points points = exact::split_into_points(geometry.points, dimensions);
  const std::optional<Delaunay> mesh = triangulate(geometry.points);
  require(mesh.has_value() == spans_simplex(points, dimensions),
          "the points were wrongly refused, or wrongly taken");
  if (!mesh) return;

  const Proved proved{geometry,
                      *mesh,
                      {dimensions, values_of(mesh->simplices()), values_of(mesh->neighbors())},
                      points,
                      exact::split_into_points(geometry.queries, dimensions)};
  const std::string fault = reference::check_delaunay(geometry.points, proved.tables);
  require(fault.empty(), fault);
  check_find_simplex(proved);
  check_closest_simplex(proved);
  check_nearest(proved);
  check_griddata(proved, {GriddataMethod::linear}, 1e-11);
  if (dimensions != 2) return;
  check_griddata(proved, {GriddataMethod::cubic}, 1e-9);
  check_griddata(proved, {GriddataMethod::natural}, 1e-10);
}

}  // namespace
}  // namespace batten::fuzz

BATTEN_FUZZ(batten::fuzz::check)
