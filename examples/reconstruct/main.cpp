// Reconstructs a 3-D phantom from radial samples of k-space, as in MRI. The plan is made here, and
// solver.cpp iterates with it.
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <functional>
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

/// Prints the residuals of the first step and of every fifth, and notes whether any step's rose.
struct Progress {
  double residual = 1;
  bool rose = false;

  void operator()(int step, double next) {
    if (step == 1 || step % 5 == 0) {
      heading("Step " + std::to_string(step)) << "residual " << next << '\n' << std::flush;
    }
    rose = rose || !(next <= residual);
    residual = next;
  }
};

/// False if the plan misses its promise.
bool report_check(batten::NufftPlan<float>& plan, const Spokes& spokes) {
  const double distance = distance_from_direct_sum(plan, spokes);
  const bool passed = distance <= 2 * plan.eps();
  heading("Check") << (passed ? "passed: " : "FAILED: ") << "type 2 is " << distance
                   << " from the direct sum in relative l2, for an eps of " << plan.eps() << '\n';
  return passed;
}

/// False if the residual ever rose, or the check failed.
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

  Progress progress;
  std::cout << std::scientific << std::setprecision(2);
  const auto start = std::chrono::steady_clock::now();
  const Vector image =
      solve(plan, shape, samples, spokes.weights, settings.iterations, std::ref(progress));
  const auto time = std::chrono::steady_clock::now() - start;
  if (progress.rose) heading("FAILED") << "the residual rose\n";
  heading("Error") << relative_error(image, head) << " against the phantom, in relative l2\n";
  heading("Time") << std::chrono::round<std::chrono::milliseconds>(time).count()
                  << " ms for all steps, each a type 1, a type 2 and sums on the host\n";
  const bool passed = report_check(plan, spokes);

  demo::write_png(settings.picture, draw_slices(head, image, size));
  heading("Picture") << std::filesystem::absolute(settings.picture).string()
                     << " (the phantom above, the result below)\n";
  return passed && !progress.rose;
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
    return reconstruct::run(settings) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "batten_reconstruct: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
