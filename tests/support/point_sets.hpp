// Sets of points that are hard to triangulate, for the tests and the benchmarks.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <ostream>
#include <vector>

#include "tests/support/random.hpp"

namespace batten::testing {

enum class Layout : std::uint8_t {
  uniform,
  clustered,
  lattice,         ///< With a step that float64 cannot hold, so that ties need all their bits.
  turned_lattice,  ///< Rounding leaves its hull ragged, and its cells nearly cocircular.
  sphere,          ///< A circle in 2-D.
  tracks,
  map_offset,  ///< A 10 m square or cube at UTM coordinates.
};

inline constexpr std::array kEveryLayout = {
    Layout::uniform, Layout::clustered, Layout::lattice,   Layout::turned_lattice,
    Layout::sphere,  Layout::tracks,    Layout::map_offset};

inline std::ostream& operator<<(std::ostream& stream, Layout layout) {
  constexpr std::array kNames = {"uniform", "clustered", "lattice",   "turned_lattice",
                                 "sphere",  "tracks",    "map_offset"};
  return stream << kNames.at(static_cast<std::size_t>(layout));
}

/// Makes about `count` points of a layout, in or near the unit box unless it says otherwise.
class PointMaker {
 public:
  PointMaker(Layout layout, int dimensions, Index count, std::uint64_t seed = 0)
      : layout_(layout),
        dimensions_(dimensions),
        side_(std::llround(std::ceil(std::pow(static_cast<double>(count), 1.0 / dimensions)))),
        count_(layout == Layout::lattice || layout == Layout::turned_lattice
                   ? std::llround(std::pow(side_, dimensions))
                   : count),
        random_(seed) {}

  /// In row-major order.
  std::vector<double> coordinates() {
    std::vector<double> all;
    all.reserve(count_ * dimensions_);
    for (Index i = 0; i < count_; ++i) {
      const Point point = make(i);
      all.insert(all.end(), point.begin(), point.begin() + dimensions_);
    }
    return all;
  }

 private:
  using Point = std::array<double, 3>;

  template <class F>
  static Point each_axis(F f) {
    return {f(0), f(1), f(2)};
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.real(0, 1)));
    return radius * std::cos(random_.real(0, 2 * std::numbers::pi));
  }

  [[nodiscard]] Point on_lattice(Index i) const {
    return each_axis([&](int axis) {
      const Index place = i / std::llround(std::pow(side_, axis)) % side_;
      return static_cast<double>(place) / static_cast<double>(side_ - 1);
    });
  }

  [[nodiscard]] Point turned(Point p) const {
    for (int axis = 0; axis + 1 < dimensions_; ++axis) {
      const double x = p.at(axis);
      p.at(axis) = std::cos(0.3) * x - std::sin(0.3) * p.at(axis + 1);
      p.at(axis + 1) = std::sin(0.3) * x + std::cos(0.3) * p.at(axis + 1);
    }
    return p;
  }

  Point on_sphere() {
    const Point p = each_axis([&](int axis) { return axis < dimensions_ ? normal() : 0; });
    return each_axis([&](int axis) { return p.at(axis) / std::hypot(p[0], p[1], p[2]); });
  }

  /// Twelve clusters, whose widths go from 0.1 down to 5e-5.
  Point in_cluster(Index i) {
    Random centre(i % 12);
    const double width = std::ldexp(0.1, -static_cast<int>(i % 12));
    return each_axis([&](int) { return centre.real(0, 1) + width * normal(); });
  }

  /// Straight lines, logged to five decimals.
  [[nodiscard]] Point on_track(Index i) const {
    const Index tracks = side_ / 2 + 2;
    Random ends(i % tracks);
    const double t = static_cast<double>(i) / static_cast<double>(count_);
    return each_axis([&](int) {
      const double start = ends.real(0, 1);
      return std::round(1e5 * std::lerp(start, ends.real(0, 1), t)) / 1e5;
    });
  }

  Point make(Index i) {
    constexpr Point kOffset{5e5, 5e6, 100};
    switch (layout_) {
      case Layout::clustered: return in_cluster(i);
      case Layout::lattice: return on_lattice(i);
      case Layout::turned_lattice: return turned(on_lattice(i));
      case Layout::sphere: return on_sphere();
      case Layout::tracks: return on_track(i);
      case Layout::map_offset:
        return each_axis([&](int axis) { return kOffset.at(axis) + random_.real(0, 10); });
      default: return each_axis([&](int) { return random_.real(0, 1); });
    }
  }

  Layout layout_;
  int dimensions_;
  Index side_;
  Index count_;
  Random random_;
};

}  // namespace batten::testing
