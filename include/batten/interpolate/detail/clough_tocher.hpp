// The Clough-Tocher patch: a triangle cut in three at its centroid, with a cubic in each part.
#pragma once

#include <array>
#include <cmath>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// A call takes one field of one query.
struct EvaluatePatches {
  Mesh<2> mesh;
  Located located;
  Fields fields;
  const Point<2>* gradients;

  BATTEN_INLINE void operator()(Index i) const {
    Index query = i;
    const Index field = fields.count.divide(query);
    const int cell = located.pieces[query];
    fields.output[i] =
        cell == kNone ? fields.fill(field) : evaluate(cell, located.weights + 3 * query, field);
  }

 private:
  /// A corner, with the Bezier ordinates a third of the way from it to the next corner, to the
  /// previous one and to the centroid.
  struct Corner {
    Point<2> position;
    double weight;
    double value;
    double onward;
    double back;
    double inward;
  };

  [[nodiscard]] BATTEN_INLINE Corner corner(int cell, int slot, const double* weights,
                                            Index field) const {
    const auto point = [&](int s) { return mesh.points()[mesh.cells[cell].vertices[s]]; };
    double value = fields.value(mesh.index(cell, slot), field);
    if (weights[slot] == 0 && !std::isfinite(value)) value = 0;  // It has no part in the result.
    const Point<2> gradient =
        gradients[mesh.cells[cell].vertices[slot] * fields.count.value() + field];
    const double onward = value + dot(gradient, point(next_slot(slot)) - point(slot)) / 3;
    const double back = value + dot(gradient, point(previous_slot(slot)) - point(slot)) / 3;
    return {point(slot), weights[slot], value, onward, back, (value + onward + back) / 3};
  }

  /// How far along the edge from a to b it is crossed by the line to the neighbour's centroid. That
  /// line is shared with the neighbour, and unlike the normal it survives affine maps.
  [[nodiscard]] BATTEN_INLINE double crossing(int cell, int slot, const Point<2>& a,
                                              const Point<2>& b, const Point<2>& apex) const {
    const int link = mesh.cells[cell].links[slot];
    if (link == kNone || mesh.flat[cell] != 0 || mesh.flat[cell_of(link)] != 0) return 0.5;
    const Point<2> across = mesh.points()[mesh.cells[cell_of(link)].vertices[slot_of(link)]] - apex;
    return (1 + determinant(apex - a, across) / determinant(b - a, across)) / 3;
  }

  /// The middle ordinate of the part on the edge from a to b. It makes the derivative along the
  /// line to the neighbour's centroid linear on the edge, and so the same from both sides.
  [[nodiscard]] BATTEN_INLINE double middle(int cell, int slot, const Corner& a, const Corner& b,
                                            const Corner& apex) const {
    const double t = crossing(cell, slot, a.position, b.position, apex.position);
    const double at_a = a.inward - (1 - t) * a.value - t * a.onward;
    const double at_b = b.inward - (1 - t) * b.back - t * b.value;
    return (at_a + at_b) / 2 + (1 - t) * a.onward + t * b.back;
  }

  [[nodiscard]] BATTEN_INLINE double evaluate(int cell, const double* weights, Index field) const {
    // The query is in the part opposite c, the corner of least weight.
    int least = weights[1] < weights[0] ? 1 : 0;
    least = weights[2] < weights[least] ? 2 : least;
    const Corner a = corner(cell, next_slot(least), weights, field);
    const Corner b = corner(cell, previous_slot(least), weights, field);
    const Corner c = corner(cell, least, weights, field);

    if (a.weight == 0 && c.weight == 0) return b.value;
    if (b.weight == 0 && c.weight == 0) return a.value;

    const double on_ab = middle(cell, least, a, b, c);
    const double on_bc = middle(cell, next_slot(least), b, c, a);
    const double on_ca = middle(cell, previous_slot(least), c, a, b);
    const double inner_a = (a.inward + on_ab + on_ca) / 3;
    const double inner_b = (b.inward + on_ab + on_bc) / 3;
    const double inner_c = (c.inward + on_bc + on_ca) / 3;
    const double centre = (inner_a + inner_b + inner_c) / 3;

    const double u = a.weight - c.weight;
    const double v = b.weight - c.weight;
    const double w = 3 * c.weight;
    const double edge =
        u * u * (u * a.value + 3 * v * a.onward) + v * v * (v * b.value + 3 * u * b.back);
    if (w == 0) return edge;
    const double first = u * u * a.inward + 2 * u * v * on_ab + v * v * b.inward;
    return edge + w * (3 * first + w * (3 * (u * inner_a + v * inner_b) + w * centre));
  }
};

}  // namespace batten::detail::interpolate
