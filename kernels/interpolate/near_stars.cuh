// Finding most points' stars from their near neighbours alone, in float. A warp copies the points
// around its own 32 into shared memory. A star stands only if float's rounding cannot have decided
// any test, and no circle of the star reaches a point that was left out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/small_array.hpp>
#include <batten/interpolate/detail/stars.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/interpolate/gpu.hpp"
#include "kernels/interpolate/tuning.hpp"

namespace batten::detail::interpolate::gpu {

/// A point in units of a Patch's radius.
struct alignas(8) Spot {
  float x;
  float y;

  BATTEN_DEVICE Spot operator-(const Spot& other) const { return {x - other.x, y - other.y}; }
  [[nodiscard]] BATTEN_DEVICE float dot(const Spot& other) const {
    return x * other.x + y * other.y;
  }
  [[nodiscard]] BATTEN_DEVICE float cross(const Spot& other) const {
    return x * other.y - y * other.x;
  }
};

/// A warp's shared memory. A slot is a place in `spots`.
struct PatchMemory {
  static constexpr int kSlots = 256;
  static constexpr int kMostNeighbors = tuning::stars::kMostNeighbors;
  static constexpr int kMostEdges = 16;

  SmallArray<Spot, kSlots> spots;
  SmallArray<int, kSlots> points;
  SmallArray<SmallArray<std::uint8_t, kWarpSize>, kMostNeighbors> neighbors;  ///< Slots, by lane.
  SmallArray<SmallArray<std::uint8_t, kWarpSize>, kMostEdges + 1> rims;       ///< Likewise.
};

/// The points within a radius of a warp's box. The whole warp makes each call.
class Patch {
 public:
  /// `node` holds the warp's points.
  BATTEN_DEVICE Patch(const PointTree& tree, int node, PatchMemory& memory)
      : tree_(tree), memory_(memory) {
    const Point<2> size = corner(node, 1) - corner(node, 0);
    const double radius = tuning::stars::kRadius * std::sqrt(size[0] * size[1] / kWarpSize);
    const double half_side = std::max(size[0], size[1]) / 2 + radius;
    // Bounds that are far from the origin must not have lost much of the radius to rounding.
    const double magnitude = std::fabs(corner(node, 0)[0]) + std::fabs(corner(node, 0)[1]);
    is_whole_ = radius > 0x1p-400 && radius < 0x1p400 && half_side < kWidest * radius &&
                magnitude < 0x1p40 * radius;
    if (!is_whole_) return;
    low_ = moved(corner(node, 0), -radius, {{1, 1}});
    high_ = moved(corner(node, 1), radius, {{1, 1}});
    centre_ = moved(corner(node, 0), 0.5, size);
    scale_ = 1 / radius;
    rounding_ = static_cast<float>(2 * half_side * scale_ + 1) * 0x1.1p-24F;
    search(tree.boxes, *this);
    sync_warp();
  }

  /// Whether it has every point within its radius of any of the warp's.
  [[nodiscard]] BATTEN_DEVICE bool is_whole() const { return is_whole_; }
  [[nodiscard]] BATTEN_DEVICE int size() const { return size_; }

  /// Bounds the error in each coordinate of a difference of two spots that is at most 1 long.
  [[nodiscard]] BATTEN_DEVICE float rounding() const { return rounding_; }

  [[nodiscard]] BATTEN_DEVICE Spot spot_of(const Point<2>& point) const {
    const Point<2> offset = point - centre_;
    return {static_cast<float>(offset[0] * scale_), static_cast<float>(offset[1] * scale_)};
  }

  // For search().

  [[nodiscard]] BATTEN_DEVICE bool may_gain(int node) const {
    return is_whole_ && meets(corner(node, 0), corner(node, 1));
  }

  [[nodiscard]] BATTEN_DEVICE static int first_child(int node) { return 2 * node; }

  /// The tree's leaves here are the nodes of a warp's size.
  BATTEN_DEVICE void visit(int leaf) {
    const int i = leaf * kWarpSize + lane_index();
    const Point<2> point =
        reinterpret_cast<const Point<2>*>(tree_.points)[std::min(i, tree_.count - 1)];
    const bool is_wanted = i < tree_.count && meets(point, point);
    const unsigned lanes = ballot(is_wanted);
    const int slot = size_ + bit_count(lanes & ((1U << lane_index()) - 1));
    size_ += bit_count(lanes);
    is_whole_ = size_ <= PatchMemory::kSlots;
    if (!is_wanted || !is_whole_) return;
    memory_.spots[slot] = spot_of(point);
    memory_.points[slot] = i;
  }

 private:
  /// In radii. A longer patch would leave float too few bits.
  static constexpr double kWidest = 8;

  [[nodiscard]] BATTEN_DEVICE Point<2> corner(int node, int end) const {
    return reinterpret_cast<const Point<2>*>(tree_.boxes.boxes)[2 * node + end];
  }

  [[nodiscard]] BATTEN_DEVICE bool meets(const Point<2>& low, const Point<2>& high) const {
    return low[0] <= high_[0] && low[1] <= high_[1] && high[0] >= low_[0] && high[1] >= low_[1];
  }

  const PointTree& tree_;
  PatchMemory& memory_;
  Point<2> low_;
  Point<2> high_;
  Point<2> centre_;
  double scale_ = 0;
  float rounding_ = 0;
  int size_ = 0;
  bool is_whole_;
};

/// One lane's star, from the points of a whole patch that are within the radius of its hub.
class NearStar {
 public:
  BATTEN_DEVICE NearStar(const Patch& patch, PatchMemory& memory, int hub, const Point<2>& point)
      : memory_(memory), origin_(patch.spot_of(point)), rounding_(patch.rounding()) {
    list_neighbors(patch.size(), hub);
    BATTEN_NO_UNROLL
    while (is_certain_ && (edges_ == 0 || rim(edges_) != rim(0))) {
      is_certain_ = edges_ < PatchMemory::kMostEdges;
      if (!is_certain_) return;
      const int apex = find_apex(rim(edges_));
      rim(++edges_) = static_cast<std::uint8_t>(apex);
    }
  }

  [[nodiscard]] BATTEN_DEVICE bool is_certain() const { return is_certain_; }
  [[nodiscard]] BATTEN_DEVICE bool has_tie() const { return has_tie_; }
  [[nodiscard]] BATTEN_DEVICE int edges() const { return edges_; }

  /// The far end of an edge. They go counter-clockwise, and edge edges() is edge 0.
  [[nodiscard]] BATTEN_DEVICE int end_of(int edge) const { return memory_.points[rim(edge)]; }

 private:
  /// With shorter edges, the square of the rounding would count.
  static constexpr float kShortest = 0x1p-10F;

  /// The part of the radius that rounding cannot have emptied.
  static constexpr float kSafeRadius = 0.99F;

  [[nodiscard]] BATTEN_DEVICE std::uint8_t& rim(int edge) const {
    return memory_.rims[edge][lane_index()];
  }

  /// The rim starts at the nearest.
  BATTEN_DEVICE void list_neighbors(int slots, int hub) {
    float least = 1;
    float second = 1;
    int nearest = 0;
    BATTEN_UNROLL_BY(2)
    for (int slot = 0; slot < slots; ++slot) {
      const Spot q = memory_.spots[slot] - origin_;
      const float lift = memory_.points[slot] == hub ? 2 : q.dot(q);
      const int place = std::min(count_, PatchMemory::kMostNeighbors - 1);
      memory_.neighbors[place][lane_index()] = static_cast<std::uint8_t>(slot);
      count_ += lift <= 1 ? 1 : 0;
      second = std::fmin(second, std::fmax(least, lift));
      nearest = lift < least ? slot : nearest;
      least = std::fmin(least, lift);
    }
    rim(0) = static_cast<std::uint8_t>(nearest);
    const bool has_nearest = least > kShortest * kShortest && least < kSafeRadius * kSafeRadius;
    has_tie_ = has_nearest && second - least <= 8 * rounding_;
    is_certain_ = has_nearest && !has_tie_ && count_ < PatchMemory::kMostNeighbors;
  }

  /// As ApexSearcher does, where `a` is the end and b the best apex so far. At first b is a made-up
  /// point, 1 from the hub at right angles to `a`, whose circle is too large to be certain.
  BATTEN_DEVICE int find_apex(int end) {
    const Spot a = memory_.spots[end] - origin_;
    const float lift_a = a.dot(a);
    // Moving a, b and q changes the determinant below by at most 4 times the distance times the sum
    // of their lifts. Its own roundings add less than 32 ulp of that sum.
    const float doubt = 6 * rounding_ + 0x1p-19F;
    int apex = kNone;
    float area = std::sqrt(lift_a);  // a x b
    float power = 1;                 // b . (b - a)
    float own_doubt = doubt * (lift_a + 1);
    float margin = 1;
    float least_area = 1;
    BATTEN_UNROLL_BY(4)
    for (int i = 0; i < count_; ++i) {
      const int slot = memory_.neighbors[i][lane_index()];
      const Spot q = memory_.spots[slot] - origin_;
      const float lift = q.dot(q);
      const float q_area = a.cross(q);
      const float q_power = lift - a.dot(q);
      const float inside = slot == end ? -1 : power * q_area - q_power * area;
      margin = std::fmin(margin, std::fabs(inside) - (own_doubt + doubt * lift));
      if (inside > 0) {
        apex = slot;
        area = q_area;
        power = q_power;
        own_doubt = doubt * (lift_a + lift);
      }
      least_area = std::fmin(least_area, area);
    }
    has_tie_ = margin <= 0;
    is_certain_ = apex != kNone && !has_tie_ && least_area > 4 * rounding_ &&
                  is_within_radius(a, memory_.spots[apex] - origin_);
    return apex;
  }

  /// A circle's diameter is the product of its triangle's sides over twice the area.
  [[nodiscard]] BATTEN_DEVICE bool is_within_radius(const Spot& a, const Spot& b) const {
    const auto longest = [&](const Spot& side) {
      return std::sqrt(side.dot(side)) + 4 * rounding_;
    };
    return longest(a) * longest(b) * longest(a - b) < kSafeRadius * (a.cross(b) - 4 * rounding_);
  }

  PatchMemory& memory_;
  Spot origin_;
  float rounding_;
  int count_ = 0;
  int edges_ = 0;
  bool is_certain_;
  bool has_tie_;  // Whether a test was too close for float.
};

}  // namespace batten::detail::interpolate::gpu
