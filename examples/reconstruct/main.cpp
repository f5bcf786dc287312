// Reconstructs a 3-D phantom from radial samples of k-space, as in MRI. The plan is made here, and
// solver.cpp iterates with it.
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>

#include "io/png.hpp"
#include "reconstruct.hpp"

namespace reconstruct {
namespace {

std::ostream& heading(const std::string& name) {
  return std::cout << std::left << std::setw(10) << name;
}

double relative_error(const Vector& image, const Vector& truth) {
  double error = 0;
  double total = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    error += std::norm(image[i] - truth[i]);
    total += std::norm(truth[i]);
  }
  return std::sqrt(error / total);
}

/// False if the residual ever rose.
bool run(const Settings& settings) {
  const batten::Executor executor = settings.cpu ? batten::cpu() : batten::best_executor();
  const int size = settings.size.value_or(executor.is_cuda() ? 128 : 48);
  const batten::Shape shape{size, size, size};
  heading("Executor") << executor.name() << '\n';

  const Vector head = make_head(size);
  const Spokes spokes = make_spokes(size);
  heading("Problem") << size << "^3 voxels from " << spokes.x.size() << " samples\n" << std::flush;

  // The voxels are the plan's modes, so type 2 takes an image to its samples.
  batten::NufftPlan<float> plan(executor, shape, {.eps = 1e-4});
  plan.set_points(spokes.x, spokes.y, spokes.z);
  Vector samples(spokes.x.size());
  plan.type2(batten::view(head, shape), samples);

  bool fell = true;
  double previous = 1;
  std::cout << std::scientific << std::setprecision(3);
  const auto report = [&](int step, double residual) {
    heading("Step " + std::to_string(step)) << "residual " << residual << '\n' << std::flush;
    fell = fell && residual <= previous;
    previous = residual;
  };
  const Vector image = solve(plan, shape, samples, spokes.weights, settings.iterations, report);
  heading("Error") << relative_error(image, head) << " against the phantom, in relative l2\n";

  demo::write_png(settings.picture, draw_slices(head, image, size));
  heading("Picture") << std::filesystem::absolute(settings.picture).string() << '\n';
  return fell;
}

}  // namespace
}  // namespace reconstruct

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const reconstruct::Settings settings = reconstruct::parse_settings(words);
    if (settings.help) {
      std::cout << reconstruct::usage();
      return EXIT_SUCCESS;
    }
    if (reconstruct::run(settings)) return EXIT_SUCCESS;
    std::cerr << "batten_reconstruct: the residual rose\n";
  } catch (const std::exception& error) {
    std::cerr << "batten_reconstruct: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
