// A query's Delaunay simplex in any number of dimensions, with no mesh.
//
// With the query at the origin, its barycentric weights solve a linear program: minimise the sum of
// w |p|^2, for weights w >= 0 whose sum is 1 and whose mean point is the origin. The simplex method
// holds dimensions + 1 columns. Its dual solution is their circumsphere, and the column that enters
// is the point deepest inside that sphere, which the tree finds.
//
// The search starts from the nearest point, and a slack column along each axis makes up the rest of
// the way to the query. The price of slack keeps the sphere's centre within a radius of the query,
// and so keeps the search local. That radius grows until no slack is left, or until the slack costs
// more than any weights could, which proves that the query is outside the hull.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/point_tree.hpp>
#include <batten/interpolate/detail/small_lu.hpp>

namespace batten::detail::interpolate {

/// Finds the point with the least sum of x (x - 2 centre) over the axes, where x is its offset from
/// the query. That is its squared distance from the centre, less the query's.
struct DeepestSearcher {
  using Coordinates = std::array<double, kMaxDimensions>;

  const PointTree& tree;
  Coordinates q;
  Coordinates centre;
  double least;  ///< At first, what a point must be below.

  /// Added to a point's sum, times its size_of(), so that rounding cannot favour a far point.
  double noise = 0;
  const double* lengths = nullptr;  ///< May be null if there is no noise.
  int place = kNone;

  /// The point's greatest offset in the axes' lengths, or 1 if that is more.
  [[nodiscard]] BATTEN_INLINE double size_of(int point) const {
    const double* const p = tree.points + Index{point} * tree.frame.dimensions;
    double size = 1;
    BATTEN_UNROLL
    for (int axis = 0; axis < kMaxDimensions; ++axis) {
      if (axis < tree.frame.dimensions)
        size = std::max(size, std::fabs(p[axis] - q[axis]) / lengths[axis]);
    }
    return size;
  }

  [[nodiscard]] BATTEN_INLINE double depth_of(int point) const {
    const double* const p = tree.points + Index{point} * tree.frame.dimensions;
    return sum([&](int axis) { return p[axis] - q[axis]; });
  }

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    return sum([&](int axis) {
             const double below = std::min(centre[axis], tree.boxes.high(node)[axis] - q[axis]);
             return std::max(below, tree.boxes.low(node)[axis] - q[axis]);
           }) < least;
  }

  [[nodiscard]] BATTEN_INLINE int first_child(int node) const {
    const Split split = tree.splits[node];
    double along = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < kMaxDimensions; ++axis) {
      if (axis == split.axis) along = q[axis] + centre[axis];
    }
    return 2 * node + (along >= split.value ? 1 : 0);
  }

  BATTEN_INLINE void visit(int leaf) {
    const int begin = leaf * PointTree::kLeafSize;
    BATTEN_NO_UNROLL
    for (int i = begin; i < std::min(begin + PointTree::kLeafSize, tree.count); ++i) {
      double depth = depth_of(i);
      if (depth < least && noise > 0) depth += noise * size_of(i);
      place = depth < least ? i : place;
      least = std::min(least, depth);
    }
  }

 private:
  template <class Offset>
  [[nodiscard]] BATTEN_INLINE double sum(Offset offset) const {
    double total = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < kMaxDimensions; ++axis) {
      if (axis >= tree.frame.dimensions) break;
      const double x = offset(axis);
      total += x * (x - 2 * centre[axis]);
    }
    return total;
  }
};

enum class SimplexOutcome : std::uint8_t { inside, outside, unfinished };

/// One query's program. A column is a point's place in the tree, or a slack.
///
/// So that tolerances mean the same beside a cluster or an outlier, every entry and amount is about
/// 1 at most. Row `axis` is in units of lengths_[axis], which follow the points that have weight,
/// and the last row sums the weights. A point's column is divided by its size, and so its amount is
/// its weight times that.
class SimplexProgram {
 public:
  using Coordinates = DeepestSearcher::Coordinates;

  /// A query counts as inside if it misses the hull by at most `tolerance` of its points' distance.
  BATTEN_INLINE SimplexProgram(const PointTree& tree, const Coordinates& q, double tolerance)
      : tree_(tree), q_(q), tolerance_(tolerance), dimensions_(tree.frame.dimensions) {}

  BATTEN_INLINE SimplexOutcome solve() {
    double farthest = 0;  // Squared.
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (tree_.boxes.gap(1, axis, q_[axis]) > allowance(axis, extent(axis)))
        return SimplexOutcome::outside;
      const double reach =
          std::max(tree_.boxes.high(1)[axis] - q_[axis], q_[axis] - tree_.boxes.low(1)[axis]);
      farthest += reach * reach;
    }
    const double nearest = start();
    if (nearest == 0) return SimplexOutcome::inside;
    for (radius_ = 4 * nearest; radius_ < kWidestRadius; radius_ *= kGrowth) {
      rescale();
      if (!optimise()) break;
      const auto [amount, cost] = slack();
      if (amount > kNoSlack && cost <= farthest) continue;
      if (amount > kNoSlack && !is_within_allowance()) return SimplexOutcome::outside;
      refine();
      return SimplexOutcome::inside;
    }
    return SimplexOutcome::unfinished;
  }

  /// For a query that is inside. A point may come twice, with a weight of 0.
  BATTEN_INLINE void write(int* indices, double* weights) const {
    double sum = 0;
    int any_point = 0;
    for (int j = 0; j <= dimensions_; ++j) {
      sum += weight_of(j);
      any_point = std::max(any_point, basis_[j]);
    }
    for (int j = 0; j <= dimensions_; ++j) {
      indices[j] = tree_.indices[is_slack(basis_[j]) ? any_point : basis_[j]];
      weights[j] = weight_of(j) / sum;
    }
  }

 private:
  using Factors = SmallLu<kMaxDimensions + 1>;
  using Vector = Factors::Vector;

  static constexpr double kGrowth = 8;
  static constexpr double kWidestRadius = 0x1p400;
  static constexpr double kEpsilon = 0x1p-52;
  static constexpr double kNoAmount = 0x1p-48;
  static constexpr double kNoSlack = 0x1p-42;
  static constexpr double kOnHull = 0x1p-36;      // What skipped pivots may leave of slack.
  static constexpr double kLeastPivot = 0x1p-44;  // Of the sum of its column.
  static constexpr int kMostPivots = 4096;        // For one radius, which takes tens.

  BATTEN_INLINE static int slack_along(int axis, bool is_negative) {
    return -1 - (2 * axis + (is_negative ? 1 : 0));
  }
  BATTEN_INLINE static bool is_slack(int column) { return column < 0; }
  BATTEN_INLINE static int axis_of(int slack) { return (-1 - slack) / 2; }

  [[nodiscard]] BATTEN_INLINE double extent(int axis) const {
    return tree_.boxes.high(1)[axis] - tree_.boxes.low(1)[axis];
  }

  [[nodiscard]] BATTEN_INLINE double offset(int point, int axis) const {
    return tree_.points[Index{point} * dimensions_ + axis] - q_[axis];
  }

  /// How far outside the hull the query may be along an axis. Its own rounding counts too, which
  /// on a slanted face passes from one axis to another.
  [[nodiscard]] BATTEN_INLINE double allowance(int axis, double length) const {
    double size = 0;
    for (int other = 0; other < dimensions_; ++other) size = std::max(size, std::fabs(q_[other]));
    size = std::max(std::min(size, extent(axis)), std::fabs(q_[axis])) + tree_.frame.offset(axis);
    return (kOnHull + tolerance_) * length + 4 * kEpsilon * size;
  }

  [[nodiscard]] BATTEN_INLINE bool is_within_allowance() const {
    for (int j = 0; j <= dimensions_; ++j) {
      if (!is_slack(basis_[j])) continue;
      const int axis = axis_of(basis_[j]);
      if (amounts_[j] * lengths_[axis] > allowance(axis, lengths_[axis])) return false;
    }
    return true;
  }

  /// One that is centred on the query.
  [[nodiscard]] BATTEN_INLINE DeepestSearcher searcher() const {
    return {tree_, q_, {}, kInfinity, 0, lengths_.data()};
  }

  [[nodiscard]] BATTEN_INLINE double weight_of(int j) const {
    return is_slack(basis_[j]) ? 0 : amounts_[j] / searcher().size_of(basis_[j]);
  }

  [[nodiscard]] BATTEN_INLINE Vector entries_of(int column) const {
    Vector entries{};
    if (is_slack(column)) {
      entries[axis_of(column)] = column == slack_along(axis_of(column), true) ? -1 : 1;
      return entries;
    }
    const double size = searcher().size_of(column);
    for (int axis = 0; axis < dimensions_; ++axis)
      entries[axis] = offset(column, axis) / (lengths_[axis] * size);
    entries[dimensions_] = 1 / size;
    return entries;
  }

  /// Along a thin axis, the centre may go farther than the radius, as those of flat simplices do.
  [[nodiscard]] BATTEN_INLINE double slack_cost(int axis) const {
    return radius_ * lengths_[axis] * (radius_ / within_extent(axis, radius_));
  }

  [[nodiscard]] BATTEN_INLINE double within_extent(int axis, double length) const {
    return extent(axis) > 0 ? std::min(length, extent(axis)) : length;
  }

  [[nodiscard]] BATTEN_INLINE double cost_of(int column) const {
    if (is_slack(column)) return slack_cost(axis_of(column));
    return searcher().depth_of(column) / searcher().size_of(column);
  }

  struct Slack {
    double amount = 0;
    double cost = 0;
  };

  [[nodiscard]] BATTEN_INLINE Slack slack() const {
    Slack total;
    for (int j = 0; j <= dimensions_; ++j) {
      if (!is_slack(basis_[j])) continue;
      total.amount += amounts_[j];
      total.cost += amounts_[j] * cost_of(basis_[j]);
    }
    return total;
  }

  /// Returns the distance of the nearest point, which is infinite if its square overflows.
  BATTEN_INLINE double start() {
    for (double& length : lengths_) length = 1;
    DeepestSearcher nearest = searcher();
    search(tree_.boxes, nearest);
    if (nearest.place == kNone) return kInfinity;
    basis_[dimensions_] = nearest.place;
    amounts_[dimensions_] = nearest.size_of(nearest.place);
    for (int axis = 0; axis < dimensions_; ++axis) {
      basis_[axis] = slack_along(axis, offset(nearest.place, axis) > 0);
      amounts_[axis] = std::fabs(offset(nearest.place, axis));
    }
    return std::sqrt(nearest.least);
  }

  /// Sets the lengths to the mean distance of the points, by their weights, unless they have been
  /// stretched beyond that. A `stretch` above 0 lasts.
  BATTEN_INLINE void rescale(double stretch = 0) {
    double mean = 0;
    for (int j = 0; j <= dimensions_; ++j) {
      const int column = basis_[j];
      amounts_[j] = is_slack(column) ? amounts_[j] * lengths_[axis_of(column)] : weight_of(j);
      if (!is_slack(column)) mean += amounts_[j] * std::sqrt(searcher().depth_of(column));
    }
    least_length_ = std::max(least_length_, stretch * std::max(mean, least_length_));
    for (int axis = 0; axis < dimensions_; ++axis)
      lengths_[axis] = within_extent(axis, std::max(mean, least_length_));
    for (int j = 0; j <= dimensions_; ++j) {
      const int column = basis_[j];
      amounts_[j] *= is_slack(column) ? 1 / lengths_[axis_of(column)] : searcher().size_of(column);
    }
  }

  struct Entering {
    int column;
    double gain;  ///< In units of the rounding errors of the prices. Up to 1, nothing enters.
  };

  /// Returns false if it gives up. Points on one sphere could take turns for ever on the strength
  /// of rounding errors, so a long run asks more of a gain, up to what such errors could explain.
  BATTEN_INLINE bool optimise() {
    shuffle_ties();
    double caution = 1;
    for (int pivots = 0; pivots < kMostPivots; ++pivots) {
      factors_.factor(dimensions_ + 1, [&](int j) { return entries_of(basis_[j]); });
      const Entering entering = price();
      if (!(entering.gain > 1)) return true;
      const Vector change = factors_.solve(entries_of(entering.column));
      double leverage = 1;
      for (int j = 0; j <= dimensions_; ++j) leverage += std::fabs(change[j]);
      if (pivots > 8 * dimensions_) caution *= 1.25;
      if (entering.gain <= std::min(caution, leverage)) return true;
      const int leaving = choose_leaving(change, kLeastPivot * leverage);
      if (leaving != kNone) {
        exchange(leaving, entering.column, change);
      } else {  // Weight must pass to points so far off that these lengths cannot show it.
        rescale(kGrowth * kGrowth);
      }
    }
    return false;
  }

  [[nodiscard]] BATTEN_INLINE Entering price() const {
    Vector costs{};
    for (int j = 0; j <= dimensions_; ++j) costs[j] = cost_of(basis_[j]);
    const Vector prices = factors_.solve_transposed(costs);
    // Any price near its cost keeps the search local, so slack needs no fine tolerance.
    constexpr double kLeastGain = 0x1p32;
    Entering dearest{kNone, kLeastGain};
    DeepestSearcher deepest = searcher();
    BATTEN_UNROLL
    for (int axis = 0; axis < kMaxDimensions; ++axis) {
      if (axis >= dimensions_) break;
      const double gain = (std::fabs(prices[axis]) / slack_cost(axis) - 1) / kEpsilon;
      if (gain > dearest.gain && !is_in_basis(slack_along(axis, prices[axis] < 0)))
        dearest = {slack_along(axis, prices[axis] < 0), gain};
      deepest.centre[axis] = prices[axis] / lengths_[axis] / 2;
    }
    if (dearest.gain > kLeastGain) return dearest;
    const double surface = deepest.least = prices[dimensions_];
    deepest.noise = noise_of(deepest);
    search(tree_.boxes, deepest);
    if (deepest.place == kNone) return {kNone, 0};
    return {deepest.place,
            1 + (surface - deepest.least) / (deepest.noise * deepest.size_of(deepest.place))};
  }

  [[nodiscard]] BATTEN_INLINE bool is_in_basis(int column) const {
    for (int j = 0; j <= dimensions_; ++j) {
      if (basis_[j] == column) return true;
    }
    return false;
  }

  /// Twice as much as a point of the basis could seem to be off its own sphere, for its size.
  [[nodiscard]] BATTEN_INLINE double noise_of(const DeepestSearcher& sphere) const {
    double noise = 0;
    for (int j = 0; j <= dimensions_; ++j) {
      if (is_slack(basis_[j])) continue;
      double terms = 0;
      BATTEN_UNROLL
      for (int axis = 0; axis < kMaxDimensions; ++axis) {
        const double x = axis < dimensions_ ? std::fabs(offset(basis_[j], axis)) : 0;
        terms += x * (x + 2 * std::fabs(sphere.centre[axis]));
      }
      const double miss = std::fabs(sphere.depth_of(basis_[j]) - sphere.least);
      noise = std::max(noise, (miss + 4 * kEpsilon * terms) / sphere.size_of(basis_[j]));
    }
    return 2 * noise;
  }

  /// The column whose amount runs out first. Among ties, it is that whose amount would if the query
  /// were moved a little in no special direction, so no basis comes twice (Wolfe, J. SIAM 11,
  /// 1963).
  [[nodiscard]] BATTEN_INLINE int choose_leaving(const Vector& change, double least_pivot) const {
    double step = kInfinity;
    for (int j = 0; j <= dimensions_; ++j) {
      if (change[j] > least_pivot) step = std::min(step, (amounts_[j] + kNoAmount) / change[j]);
    }
    int leaving = kNone;
    for (int j = 0; j <= dimensions_; ++j) {
      if (!(change[j] > least_pivot) || amounts_[j] / change[j] > step) continue;
      if (leaving == kNone || ties_[j] / change[j] < ties_[leaving] / change[leaving]) leaving = j;
    }
    return leaving;
  }

  /// Updating the amounts keeps their mean point at the query, however thin the simplex is.
  BATTEN_INLINE void exchange(int leaving, int column, const Vector& change) {
    const double step = amounts_[leaving] / change[leaving];
    const double tie_step = ties_[leaving] / change[leaving];
    for (int j = 0; j <= dimensions_; ++j) {
      const double amount = amounts_[j] - step * change[j];
      amounts_[j] = amount > kNoAmount ? amount : 0;
      ties_[j] -= tie_step * change[j];
    }
    basis_[leaving] = column;
    amounts_[leaving] = step;
    ties_[leaving] = tie_step;
    if (step > 0) shuffle_ties();
  }

  BATTEN_INLINE void shuffle_ties() {
    for (int j = 0; j <= dimensions_; ++j) {
      seed_ = 1664525 * seed_ + 1013904223;
      ties_[j] = 1 + seed_ * 0x1p-32;
    }
  }

  /// Solves afresh for the amounts, unless the simplex is too thin for that to keep their signs.
  BATTEN_INLINE void refine() {
    Vector origin{};
    origin[dimensions_] = 1;
    const Vector fresh = factors_.solve(origin);
    for (int j = 0; j <= dimensions_; ++j) {
      if (!(fresh[j] > -kNoSlack) || (is_slack(basis_[j]) && fresh[j] > amounts_[j] + kNoSlack))
        return;
    }
    for (int j = 0; j <= dimensions_; ++j) amounts_[j] = fresh[j] > kNoAmount ? fresh[j] : 0;
  }

  const PointTree& tree_;
  Coordinates q_;
  double tolerance_;
  int dimensions_;
  double radius_ = 0;
  double least_length_ = 0;
  Coordinates lengths_;
  std::array<int, kMaxDimensions + 1> basis_;
  Vector amounts_;
  Vector ties_;  // How fast each amount would change as the query was moved.
  std::uint32_t seed_ = 0;
  Factors factors_;
};

/// A call takes a query.
struct LocateWithoutMesh {
  PointTree tree;
  const double* queries;
  double tolerance;
  const int* nearest;  ///< As in LocateInMesh.
  int* strays;         ///< Counts the searches that gave up.
  Located located;

  BATTEN_INLINE void operator()(Index i) const {
    const int dimensions = tree.frame.dimensions;
    int* const indices = located.indices + i * located.width;
    double* const weights = located.weights + i * located.width;
    SimplexProgram::Coordinates q{};
    if (tree.frame.read(queries + i * dimensions, dimensions, q) &&
        (nearest == nullptr || nearest[i] != kNone)) {
      SimplexProgram program(tree, q, tolerance);
      const SimplexOutcome outcome = program.solve();
      if (outcome == SimplexOutcome::inside) return program.write(indices, weights);
      if (outcome == SimplexOutcome::unfinished) atomic_add(strays, 1);
    }
    for (int j = 0; j <= dimensions; ++j) {
      indices[j] = kNone;
      weights[j] = 0;
    }
  }
};

}  // namespace batten::detail::interpolate
