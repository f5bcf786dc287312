// Reconstructs a 3-D phantom from radial samples of k-space in several coils, as in MRI. The
// operator is made here, and solver.hpp iterates with it.
#include <chrono>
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

Solution solve(const batten::Executor& executor, batten::Sense<float>& sense,
               const Samples& samples, int steps) {
#if BATTEN_HAS_CUDA
  if (executor.is_cuda()) return solve_on_gpu(executor, sense, samples, steps);
#endif
  return solve_on_cpu(executor, sense, samples, steps);
}

/// Prints the residuals of the first step and of every fifth. False if any step's did not fall.
bool report_residuals(const std::vector<double>& residuals) {
  bool fell = true;
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (i == 0 || i % 5 == 4)
      heading("Step " + std::to_string(i + 1)) << "residual " << residuals[i] << '\n';
    fell = fell && residuals[i] < (i == 0 ? 1 : residuals[i - 1]);
  }
  if (!fell) heading("FAILED") << "the residual rose\n";
  return fell;
}

/// Sets the steps' time beside that of as many calls of the normal operator alone.
void report_time(const batten::Executor& executor, batten::Sense<float>& sense,
                 const Solution& solution) {
  const auto input = batten::upload(executor, batten::view(solution.image, sense.shape()));
  auto output = sense.normal(input);
  executor.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t step = 0; step < solution.residuals.size(); ++step) sense.normal(input, output);
  executor.synchronize();
  const decltype(solution.time) alone = std::chrono::steady_clock::now() - start;
  heading("Time") << solution.time.count() << " ms for " << solution.residuals.size()
                  << " steps, which is " << solution.time / alone
                  << " times that of their normal operator\n";
}

/// False if the operator misses its promise.
bool report_check(batten::Sense<float>& sense, const Spokes& spokes, const Vector& maps) {
  const double distance = distance_from_direct_sum(sense, spokes, maps);
  const bool passed = distance <= 2 * sense.eps();
  heading("Check") << (passed ? "passed: " : "FAILED: ") << "forward is " << distance
                   << " from the direct sum in relative l2, for an eps of " << sense.eps() << '\n';
  return passed;
}

/// False if the residual ever rose, or the check failed.
bool run(const Settings& settings) {
  const batten::Executor executor = settings.cpu ? batten::cpu() : batten::best_executor();
  const int size = settings.size.value_or(executor.is_cuda() ? 128 : 32);
  const batten::Shape shape{size, size, size};
  heading("Executor") << executor.name() << '\n';

  const Vector head = make_head(size);
  const Vector maps = make_maps(size, settings.coils);
  const Spokes spokes = make_spokes(size);
  heading("Problem") << size << "^3 voxels from " << spokes.x.size() << " samples in each of "
                     << settings.coils << " coils\n"
                     << std::flush;

  const batten::CoordinateArrays points{spokes.x, spokes.y, spokes.z};
  const auto weights = batten::density<float>(executor, points, shape);
  batten::Sense<float> sense(executor, points, shape,
                             {.maps = batten::view(maps, {settings.coils, size, size, size}),
                              .weights = weights,
                              .eps = 1e-5,
                              .toeplitz = true});
  const Samples samples = sense.forward(batten::view(head, shape));
  const Solution solution = solve(executor, sense, samples, settings.iterations);

  std::cout << std::setprecision(3);
  const bool fell = report_residuals(solution.residuals);
  heading("Error") << relative_error(solution.image, head)
                   << " against the phantom, in relative l2\n";
  report_time(executor, sense, solution);
  const bool passed = report_check(sense, spokes, maps);

  demo::write_png(settings.picture, draw_slices(head, solution.image, size));
  heading("Picture") << std::filesystem::absolute(settings.picture).string()
                     << " (the phantom above, the result below)\n";
  return passed && fell;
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
