#pragma once

#include <optional>

#include <batten/interpolate/detail/api.hpp>
#include <batten/interpolate/detail/located.hpp>

#include "src/interpolate/mesh_storage.hpp"
#include "src/interpolate/point_set.hpp"

namespace batten::detail::interpolate {

struct Geometry {
  Shape shape;  ///< Of the caller's points.
  PointSet points;
  std::optional<MeshStorage<2>> triangles;
  std::optional<MeshStorage<3>> tetrahedra;

  [[nodiscard]] const PointTree& tree() const { return points.tree(); }
  [[nodiscard]] int dimensions() const { return tree().frame.dimensions; }

  /// Checks the options, that they ask for no other frame than this one, and that the points leave
  /// their method room to interpolate in.
  void check_serves(const GriddataOptions& options) const;

  /// Calls f(storage) with whichever mesh there is.
  template <class F>
  void visit_mesh(F f) const {
    if (triangles) f(*triangles);
    if (tetrahedra) f(*tetrahedra);
  }
};

/// Queries are costly enough that this many are worth waking a CPU thread for.
inline constexpr Index kQueryGrain = 512;

/// Counts the walks of one call that go astray.
class Strays {
 public:
  explicit Strays(const Executor& executor) : count_(Buffer<int>::holding(executor, 0)) {}

  [[nodiscard]] int* count() const { return count_.data(); }

  /// Waits, and throws if there were any.
  void check(const Executor& executor) const;

 private:
  Buffer<int> count_;
};

/// Locates queries for a method, up to `most` at a time.
class QueryLocator {
 public:
  QueryLocator(const Executor& executor, const Geometry& geometry, const GriddataOptions& options,
               Index most);

  /// How many points a query draws on. The natural method is located as the linear one.
  [[nodiscard]] int width() const;

  /// `queries` is dense. Weights are not written for GriddataMethod::nearest.
  void locate(const double* queries, Index count, const Located& located) const;

  /// Waits.
  void finish() const;

 private:
  void find_nearest(const double* queries, Index count, int* nearest) const;

  const Executor& executor_;
  const Geometry& geometry_;
  const GriddataOptions& options_;
  double max_distance_;  // In the frame.
  Strays strays_;
  Buffer<int> nearest_;
};

/// The memory in which a method's queries are located.
class RowStorage {
 public:
  RowStorage(const Executor& executor, GriddataMethod method, int width, Index queries);

  [[nodiscard]] const Located& located() const { return located_; }

 private:
  Buffer<int> indices_;
  Buffer<double> weights_;
  Buffer<int> pieces_;
  Located located_;
};

}  // namespace batten::detail::interpolate
