// Points and queries from a fuzzer's bytes. Most lie on a small lattice, so that repeats, lines and
// circles are the rule.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <batten/reference/grid.hpp>

#include "tests/fuzz/fuzzer.hpp"

namespace batten::fuzz {

/// Both have the shape (n, dimensions).
struct Geometry {
  reference::Grid points;
  reference::Grid queries;
};

struct Lattice {
  double origin;
  double step;
};

/// A byte's low three bits give a place on the lattice, and the others may move it off.
inline double choose_coordinate(const Lattice& lattice, Choices& choices) {
  using Limits = std::numeric_limits<double>;
  const int byte = choices.byte();
  const double place = byte % 8 - 3;
  const auto at = [&](double x) { return lattice.origin + lattice.step * x; };
  switch (byte / 8) {
    case 22: return at(place + 0.5);
    case 23: return at(place + choices.byte() / 256.0);
    case 24: return at(3 * std::cos(place * std::numbers::pi / 4));
    case 25: return at(3 * std::sin(place * std::numbers::pi / 4));
    case 26: return std::nextafter(at(place), Limits::infinity());
    case 27: return std::nextafter(at(place), -Limits::infinity());
    case 28: return at(std::ldexp(place, choices.byte() - 128));
    case 29: return choices.any<double>();
    case 30:
      return place * choices.pick({Limits::denorm_min(), 1e-150, 1e150, Limits::max() / 4,
                                   Limits::infinity(), -0.0});
    default: return at(place);
  }
}

/// Takes `most` rows, or fewer if the input ends.
inline reference::Grid choose_rows(Index most, int dimensions, const Lattice& lattice,
                                   Choices& choices) {
  reference::Grid rows{{0, dimensions}, {}};
  for (; rows.shape[0] < most && !choices.done(); ++rows.shape[0]) {
    for (int axis = 0; axis < dimensions; ++axis) {
      rows.values.push_back(choose_coordinate(lattice, choices));
    }
  }
  return rows;
}

/// There are enough points to fill several leaves of the search trees.
inline Geometry choose_geometry(Choices& choices) {
  const int dimensions = choices.pick({2, 3, 2, 3, 4, 5, 4, 8});
  const double step = choices.pick({1.0, 0.1, 1e-9, 1e-100, 1e100, 1e-310, 5e-324, 4e307});
  const Lattice lattice{step * choices.pick({0.0, 0.0, 0.3, 5e6, 0x1p52}), step};
  Geometry geometry;
  geometry.queries = choose_rows(choices.byte() % 5, dimensions, lattice, choices);
  geometry.points = choose_rows(40, dimensions, lattice, choices);
  return geometry;
}

// The mesh is exact for any doubles, but its searches work in float64 at one scale. Where
// magnitudes are farther apart than these many bits, they run under the sanitizers and are not
// compared.
inline constexpr int kBitsForPlaces = 1000;    // Scaling a query must not round it.
inline constexpr int kBitsForDistances = 200;  // Fourth powers of differences must stay in range.

inline bool is_near(double got, double want, double tolerance) {
  return got == want || std::abs(got - want) <= tolerance || (std::isnan(got) && std::isnan(want));
}

inline double largest_magnitude(const std::vector<double>& values) {
  double largest = 0;
  for (const double x : values) largest = std::max(largest, std::abs(x));
  return largest;
}

/// Whether no coordinate but 0 is below 2^-bits of the points' greatest.
inline bool magnitudes_are_within(int bits, const Geometry& geometry) {
  const double least = std::ldexp(largest_magnitude(geometry.points.values), -bits);
  const auto is_tiny = [&](double x) { return x != 0 && std::abs(x) < least; };
  return std::ranges::none_of(geometry.points.values, is_tiny) &&
         std::ranges::none_of(geometry.queries.values, is_tiny);
}

inline reference::Grid shifted_exponents(reference::Grid grid, int shift) {
  for (double& x : grid.values) x = std::ldexp(x, shift);
  return grid;
}

inline bool is_finite(const reference::Grid& grid) {
  return std::ranges::all_of(grid.values, [](double x) { return std::isfinite(x); });
}

}  // namespace batten::fuzz
