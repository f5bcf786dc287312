// Reconstructs a 3-D phantom from radial samples of k-space in several coils, as in MRI. The
// operator is made here, and solver.hpp iterates with it.
#include <cstddef>
#include <optional>
#include <string>

#include <batten/reference/compare.hpp>

#include "common/program.hpp"
#include "reconstruct.hpp"

namespace reconstruct {
namespace {

using example::heading;

struct Settings {
  std::optional<int> size;
  int coils = 8;
  int iterations = 20;
};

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
  const std::size_t steps = solution.residuals.size();
  const auto input = batten::upload(executor, batten::view(solution.image, sense.shape()));
  auto output = sense.normal(input);
  const double alone = example::milliseconds(executor, [&] {
    for (std::size_t step = 0; step < steps; ++step) sense.normal(input, output);
  });
  heading("Time") << solution.time.count() << " ms for " << steps << " steps, which is "
                  << solution.time.count() / alone << " times that of their normal operator\n";
}

/// False if the residual ever rose, or the operator misses its promise.
bool run(const example::Program& program, const batten::Executor& executor,
         const Settings& settings) {
  const int size = settings.size.value_or(executor.is_cuda() ? 128 : 32);
  const batten::Shape shape{size, size, size};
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
  heading("Error") << batten::reference::relative_error(batten::view(solution.image), head)
                   << " against the phantom, in relative l2\n";
  report_time(executor, sense, solution);

  const double distance = distance_from_direct_sum(sense, spokes, maps);
  const bool passed = distance <= 2 * sense.eps();
  example::verdict(passed) << "forward is " << distance
                           << " from the direct sum in relative l2, for an eps of " << sense.eps()
                           << '\n';
  program.draw(draw_slices(head, solution.image, size), "the phantom above, the result below");
  return passed && fell;
}

}  // namespace
}  // namespace reconstruct

int main(int argc, char** argv) {
  reconstruct::Settings settings;
  example::Program program(
      "Samples a 3-D phantom on radial spokes in k-space with several coils, and reconstructs it "
      "by\n"
      "CG-SENSE. Exits with 1 if the residual rises, or the transform misses batten's promise.",
      "reconstruct.png");
  program
      .add_option("--size", settings.size,
                  "Voxels a side. By default 128 on a GPU, and 32 on a CPU")
      ->check(CLI::Range(8, 256));
  program.add_option("--coils", settings.coils, "The coils round the head")
      ->check(CLI::Range(1, 32));
  program.add_option("--iterations", settings.iterations, "The most steps to take")
      ->check(CLI::Range(1, 1000));
  return program.run(argc, argv, [&](const auto& executor) {
    return reconstruct::run(program, executor, settings);
  });
}
