// Both directions of a plan, its gradient, and setting its points, with as many points as modes.
// Then the same for Sense and density.
#include <cmath>
#include <complex>
#include <memory>
#include <numbers>
#include <sstream>
#include <string>

#include "harness.hpp"
#include "tests/support/counting_memory.hpp"

namespace batten::bench {
namespace {

/// Uniform, or on spokes through the centre that are one side long.
template <class Real>
Array<Real> make_points(const Shape& modes, bool radial) {
  const Index count = element_count(modes);
  return tabulate<Real>({modes.size(), count}, [&](Index i) {
    if (!radial) return std::numbers::pi * (2 * uniform(i) - 1);
    const Index side = modes[0];
    const Index spoke = i % count / side;
    const double height = modes.size() == 3 ? 2 * uniform(2 * spoke) - 1 : 0;
    const double angle = 2 * std::numbers::pi * uniform(2 * spoke + 1);
    const double around =
        std::sqrt(1 - height * height) * (i < count ? std::cos(angle) : std::sin(angle));
    const double radius =
        std::numbers::pi * (2 * static_cast<double>(i % side) / static_cast<double>(side) - 1);
    return radius * (i < 2 * count ? around : height);
  });
}

template <class Real>
CoordinateArrays axes_of(const Array<Real>& points) {
  const auto axis = [&](Index a) { return points.view().select(0, a); };
  if (points.shape()[0] == 1) return {axis(0)};
  if (points.shape()[0] == 2) return {axis(0), axis(1)};
  return {axis(0), axis(1), axis(2)};
}

template <class Real>
void add_plan(const Shape& modes, double eps, bool radial) {
  for (const std::string stage : {"type1", "type2", "point_gradient", "set_points"}) {
    std::ostringstream name;
    name << "nufft/" << modes[0] << '^' << modes.size()
         << (sizeof(Real) == 4 ? "/float/" : "/double/") << eps
         << (radial ? "/radial/" : "/uniform/") << stage;
    add(name.str(), [=](benchmark::State& state) {
      const Array<Real> points = make_points<Real>(modes, radial);
      const auto memory = std::make_shared<testing::CountingMemory>(executor().memory());
      NufftPlan<Real> plan(executor().with_memory(memory), modes, {eps});
      plan.set_points(axes_of(points));
      state.counters["plan_MB"] = static_cast<double>(memory->held) / 1e6;
      const auto input = tabulate<std::complex<Real>>(
          modes, [](Index i) { return static_cast<Real>(uniform(i)); });
      Array<std::complex<Real>> output(executor(), modes);
      Array<Real> gradient(executor(), points.shape());
      measure(state, [&] {
        if (stage == "type1") return plan.type1(view(input, {input.size()}), output);
        if (stage == "type2") return plan.type2(input, view(output, {output.size()}));
        if (stage == "point_gradient")
          return plan.point_gradient(view(input, {input.size()}), input, gradient);
        plan.set_points(axes_of(points));
      });
    });
  }
}

void add_sense(const Shape& shape, Index coils) {
  for (const std::string stage : {"forward", "adjoint", "normal", "toeplitz", "density"}) {
    std::ostringstream name;
    name << "nufft/sense/" << shape[0] << '^' << shape.size() << '/' << coils << "_coils/" << stage;
    add(name.str(), [=](benchmark::State& state) {
      const Array<float> points = make_points<float>(shape, true);
      Shape of_maps{coils};
      for (const Index extent : shape) of_maps.push_back(extent);
      const auto maps = tabulate<std::complex<float>>(
          of_maps, [](Index i) { return static_cast<float>(uniform(i)); });
      Array<float> weights = density<float>(executor(), axes_of(points), shape);
      Sense<float> sense(executor(), axes_of(points), shape,
                         {maps, weights, 1e-4, stage == "toeplitz"});
      const auto image = maps.view().select(0, 0);
      auto samples = sense.forward(image);
      auto output = sense.adjoint(samples);
      measure(state, [&] {
        if (stage == "forward") return sense.forward(image, samples);
        if (stage == "adjoint") return sense.adjoint(samples, output);
        if (stage == "density") return density(executor(), axes_of(points), shape, weights);
        sense.normal(image, output);
      });
    });
  }
}

}  // namespace

void add_nufft() {
  const Index side = executor().is_cuda() ? 128 : 48;
  for (const bool radial : {false, true}) {
    for (const double eps : {1e-3, 1e-5}) {
      add_plan<float>({side, side, side}, eps, radial);
      add_plan<float>({2 * side, 2 * side, 2 * side}, eps, radial);
    }
    add_plan<double>({side, side, side}, 1e-9, radial);
    add_plan<float>({16 * side, 16 * side}, 1e-5, radial);
  }
  add_plan<float>({256 * side * side}, 1e-5, false);
  add_sense({320, 320}, 32);
  add_sense({side, side, side}, 8);
}

}  // namespace batten::bench
