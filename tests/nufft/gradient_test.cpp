// Gradients in a transform's points and targets, against finite differences of the direct sum.
#include <complex>
#include <cstddef>
#include <vector>

#include <batten/reference/derivatives.hpp>
#include <batten/reference/detail/items.hpp>
#include <batten/reference/nufft.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"

namespace batten::testing {
namespace {

using reference::ComplexVector;
using reference::Grid;

/// A complex array is held as a Grid with a last axis of its two parts.
View<const std::complex<double>> joined(const Grid& parts) {
  return {reinterpret_cast<const std::complex<double>*>(parts.values.data()),
          std::span(parts.shape.begin(), parts.shape.end() - 1)};
}

reference::PointLists lists_of(const Grid& coordinates) {
  reference::PointLists lists;
  for (const Grid& row : reference::detail::items_of(coordinates, coordinates.shape[0]))
    lists.push_back(row.values);
  return lists;
}

/// transform(vector) for each vector of a batch, in a Grid of that shape.
template <class Transform>
Grid transformed(const Grid& batch, const Shape& shape, Transform transform) {
  Grid result{shape, {}};
  for (const Grid& item : reference::detail::items_of(batch, batch.shape[0])) {
    const auto vector = joined(item);
    for (const std::complex<double> z :
         transform(ComplexVector(vector.data(), vector.data() + vector.size())))
      result.values.insert(result.values.end(), {z.real(), z.imag()});
  }
  return result;
}

template <class Real>
void expect_near(const Array<Real>& got, const Grid& want, double tolerance) {
  EXPECT_EQ(got.shape(), want.shape);
  EXPECT_TRUE(near(grid_of(got).values, want.values, tolerance * largest_magnitude(want)));
}

using NufftGradients = BackendTest;

TEST_P(NufftGradients, OfTypes1And2InThePoints) {
  const Shape modes{5, 4};
  const Grid points = random_grid({2, 7}, -3, 3);
  const Grid strengths = random_grid({2, 7, 2}, -1, 1, 1);
  const Grid at_modes = random_grid({2, 5, 4, 2}, -1, 1, 2);
  for (const NufftOptions& options :
       {NufftOptions{1e-9, 1}, NufftOptions{1e-9, -1, ModeOrder::fft}}) {
    const auto type1 = [&](const Grid& at) {
      return transformed(strengths, at_modes.shape, [&](const ComplexVector& c) {
        return reference::nufft1(lists_of(at), c, modes, options);
      });
    };
    const auto type2 = [&](const Grid& at) {
      return transformed(at_modes, strengths.shape, [&](const ComplexVector& f) {
        return reference::nufft2(lists_of(at), f, modes, detail::nufft::for_type2(options));
      });
    };
    const auto gradient_in = [&]<class Real>(Real) {
      NufftPlan<Real> plan(executor(), modes, options);
      plan.set_points(points.view().select(0, 0), points.view().select(0, 1));
      return plan.point_gradient(joined(strengths), joined(at_modes));
    };
    expect_near(gradient_in(double{}), reference::finite_differences(type1, points, at_modes),
                1e-7);
    expect_near(gradient_in(float{}), reference::finite_differences(type2, points, strengths),
                1e-5);
  }
}

TEST_P(NufftGradients, OfType3InThePointsAndTheTargets) {
  const NufftOptions options{1e-9, -1};
  const Grid points = random_grid({2, 6}, 1, 3);
  const Grid targets = random_grid({2, 5}, -4, 1, 1);
  const Grid strengths = random_grid({1, 6, 2}, -1, 1, 2);
  const Grid values = random_grid({1, 5, 2}, -1, 1, 3);
  const auto type3 = [&](const Grid& from, const Grid& to) {
    return transformed(strengths, values.shape, [&](const ComplexVector& c) {
      return reference::nufft3(lists_of(from), c, lists_of(to), options);
    });
  };
  NufftType3Plan<double> plan(executor(), options);
  BATTEN_EXPECT_REFUSED(plan.point_gradient(joined(strengths), joined(values)), "has no points");
  plan.set_points({points.view().select(0, 0), points.view().select(0, 1)},
                  {targets.view().select(0, 0), targets.view().select(0, 1)});
  expect_near(plan.point_gradient(joined(strengths), joined(values)),
              reference::finite_differences([&](const Grid& x) { return type3(x, targets); },
                                            points, values),
              1e-7);
  expect_near(plan.target_gradient(joined(strengths), joined(values)),
              reference::finite_differences([&](const Grid& t) { return type3(points, t); },
                                            targets, values),
              1e-7);
  BATTEN_EXPECT_REFUSED(plan.target_gradient(joined(strengths), joined(strengths)),
                        "must have shape (1, 5)");
}

BATTEN_ON_EVERY_BACKEND(NufftGradients);

}  // namespace
}  // namespace batten::testing
