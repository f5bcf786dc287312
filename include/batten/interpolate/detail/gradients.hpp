// The gradients at the vertices that Clough-Tocher patches interpolate: those that minimise the
// bending of the cubics along the mesh's edges.
//
// With e an edge from vertex i to j, d the rise along it and u = e / |e|^1.5, each vertex has
//   sum over j of u (2 u.g[i] + u.g[j]) = 3 sum over j of u d / |e|^1.5.
// Solving each vertex's pair of equations from its neighbours' last gradients at least halves the
// error on any mesh, and Chebyshev's weights make that a factor of 3.7.
#pragma once

#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// Enough to reach 3e-15.
inline constexpr int kGradientSweeps = 26;

/// The weight of sweep k, counted from 0, given that of the sweep before.
constexpr double chebyshev_weight(int k, double previous) {
  return k == 0 ? 1 : 1 / (1 - previous / (k == 1 ? 8 : 16));
}

/// Each vertex's edges, less those that only flat cells have.
struct Edges {
  std::uint32_t* starts;  ///< One more than there are vertices.
  int* ends;
  Point<2>* directions;  ///< u.
};

BATTEN_INLINE double length_to_the_minus_1_5(const Point<2>& edge) {
  const double length = std::sqrt(dot(edge, edge));
  const double power = 1 / (length * std::sqrt(length));
  return std::isfinite(power) ? power : 0;
}

/// Counts a vertex's edges into `starts`, or given `ends`, writes them from there.
struct ListEdges {
  Mesh<2> mesh;
  Edges edges;

  BATTEN_INLINE void operator()(Index i) const {
    const auto vertex = static_cast<int>(i);
    std::uint32_t count = 0;
    const auto add = [&](int end) {
      if (edges.ends != nullptr) {
        const Point<2> edge = mesh.points()[end] - mesh.points()[vertex];
        edges.ends[edges.starts[i] + count] = end;
        edges.directions[edges.starts[i] + count] = moved({}, length_to_the_minus_1_5(edge), edge);
      }
      ++count;
    };
    for (int way = 0; way < 2 && vertex < mesh.tree.count; ++way) {
      if (turn(vertex, way == 0, add)) break;
    }
    if (edges.ends == nullptr) edges.starts[i] = count;
  }

 private:
  /// Turns about a vertex from its home. Returns false if the hull is in the way.
  template <class Add>
  [[nodiscard]] BATTEN_INLINE bool turn(int vertex, bool anticlockwise, Add add) const {
    int cell = mesh.homes[vertex];
    do {
      const int slot = slot_holding(mesh.cells[cell], vertex);
      const int behind = anticlockwise ? next_slot(slot) : previous_slot(slot);
      const int next = cell_of(mesh.cells[cell].links[behind]);
      if (mesh.flat[cell] == 0 || (next != kNone && mesh.flat[next] == 0))
        add(mesh.cells[cell].vertices[3 - slot - behind]);
      if (next == kNone) return false;
      cell = next;
    } while (cell != mesh.homes[vertex]);
    return true;
  }
};

/// A vertex's equations in one field: g = inverse * (rise - sum over j of u u.g[j]).
struct VertexSystem {
  double xx;
  double xy;
  double yy;
  double rise_x;
  double rise_y;
};

/// A call takes one field of one vertex. A value that is not finite has no edges, and so a gradient
/// of 0 that pulls on no other.
struct SetUpGradients {
  PointTree tree;
  Edges edges;
  Fields fields;
  VertexSystem* systems;

  BATTEN_INLINE void operator()(Index i) const {
    Index vertex = i;
    const Index field = fields.count.divide(vertex);
    const auto* const points = reinterpret_cast<const Point<2>*>(tree.points);
    const double own = fields.value(tree.indices[vertex], field);
    VertexSystem sums{};
    for (std::uint32_t k = edges.starts[vertex]; k < edges.starts[vertex + 1]; ++k) {
      const double other = fields.value(tree.indices[edges.ends[k]], field);
      if (!std::isfinite(own) || !std::isfinite(other)) continue;
      const Point<2> u = edges.directions[k];
      const double rise =
          3 * (other - own) * length_to_the_minus_1_5(points[edges.ends[k]] - points[vertex]);
      sums.xx += 2 * u[0] * u[0];
      sums.xy += 2 * u[0] * u[1];
      sums.yy += 2 * u[1] * u[1];
      sums.rise_x += u[0] * rise;
      sums.rise_y += u[1] * rise;
    }
    systems[i] = inverted(sums);
  }

 private:
  /// Where the edges are all in line, this is the pseudo-inverse.
  BATTEN_INLINE static VertexSystem inverted(const VertexSystem& s) {
    const double det = s.xx * s.yy - s.xy * s.xy;
    if (det > 0x1p-48 * s.xx * s.yy)
      return {s.yy / det, -s.xy / det, s.xx / det, s.rise_x, s.rise_y};
    const double square = (s.xx + s.yy) * (s.xx + s.yy);
    if (!(square > 0)) return {};
    return {s.xx / square, s.xy / square, s.yy / square, s.rise_x, s.rise_y};
  }
};

/// One sweep, which overwrites the gradients of the sweep before last.
struct RelaxGradients {
  Edges edges;
  Divisor field_count;
  const VertexSystem* systems;
  double weight;
  const Point<2>* last;
  Point<2>* older;

  BATTEN_INLINE void operator()(Index i) const {
    Index vertex = i;
    const Index field = field_count.divide(vertex);
    const VertexSystem& s = systems[i];
    Point<2> rest{s.rise_x, s.rise_y};
    for (std::uint32_t k = edges.starts[vertex]; k < edges.starts[vertex + 1]; ++k) {
      const Point<2> u = edges.directions[k];
      rest = moved(rest, -dot(u, last[edges.ends[k] * field_count.value() + field]), u);
    }
    const Point<2> solved{s.xx * rest[0] + s.xy * rest[1], s.xy * rest[0] + s.yy * rest[1]};
    older[i] = moved(older[i], weight, solved - older[i]);
  }
};

}  // namespace batten::detail::interpolate
