#include "src/interpolate/derivatives.hpp"

#include <cstdint>
#include <utility>

#include <batten/interpolate/detail/gradients.hpp>
#include <batten/interpolate/detail/line.hpp>

#include "src/core/algorithms.hpp"
#include "src/interpolate/band_solver.hpp"

namespace batten::detail::interpolate {

Buffer<double> spline_moments(const Executor& executor, const PointTree& tree,
                              const Fields& fields) {
  const Index field_count = fields.count.value();
  const Buffer<int> spoilt = filled(executor, field_count, 0);
  Buffer<double> values(executor, tree.count * field_count);
  const Moments moments{tree, fields, spoilt.data(), values.data()};
  for_each(executor, values.size(), FindSpoiltFields{fields, spoilt.data()});
  for_each(executor, values.size(), ListMomentSums{moments});
  const BandSolver solver(executor, executor, {tree.count, 1}, [&](const BandMatrix& matrix) {
    for_each(executor, tree.count, AssembleMoments{moments, matrix});
  });
  const LineLayout layout{1, field_count};
  solver.solve(layout.lines(values.data(), tree.count), layout);
  for_each(executor, field_count, FinishMoments{moments});
  return values;
}

Buffer<Point<2>> vertex_gradients(const Executor& executor, const Mesh<2>& mesh,
                                  const Fields& fields) {
  const Index vertices = mesh.tree.count;
  const Buffer<std::uint32_t> starts(executor, vertices + 1);
  for_each(executor, vertices + 1, ListEdges{mesh, {starts.data(), nullptr, nullptr}});
  exclusive_sum(executor, starts.data(), vertices + 1);

  // By Euler's formula there are vertices + cells - 1 edges, and each is listed from both ends.
  const Buffer<int> ends(executor, 2 * (vertices + mesh.cell_count - 1));
  const Buffer<Point<2>> directions(executor, ends.size());
  const Edges edges{starts.data(), ends.data(), directions.data()};
  for_each(executor, vertices, ListEdges{mesh, edges});

  const Index count = vertices * fields.count.value();
  const Buffer<VertexSystem> systems(executor, count);
  for_each(executor, count, SetUpGradients{mesh.tree, edges, fields, systems.data()});
  Buffer<Point<2>> last = filled(executor, count, Point<2>{});
  Buffer<Point<2>> older = filled(executor, count, Point<2>{});
  double weight = 1;
  for (int sweep = 0; sweep < kGradientSweeps; ++sweep) {
    weight = chebyshev_weight(sweep, weight);
    for_each(
        executor, count,
        RelaxGradients{edges, fields.count, systems.data(), weight, last.data(), older.data()});
    std::swap(last, older);
  }
  return last;
}

}  // namespace batten::detail::interpolate
