// Zooms a scan, or a file of yours, as scipy.ndimage.zoom does, and checks the result.
#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <batten/ndimage.hpp>

#include "common/input.hpp"
#include "common/npy.hpp"
#include "common/picture.hpp"
#include "common/program.hpp"
#include "phantom.hpp"
#include "zoom_check.hpp"

namespace {

using example::heading;
using Factors = batten::PerAxis<double>;

struct Settings {
  std::filesystem::path input;
  std::filesystem::path save;
  std::vector<double> factors;
  std::string mode = "constant";
  batten::ZoomOptions zoom;
};

/// The part that uses batten. The same lines serve the CPU and a GPU.
template <class T>
example::AnyArray timed_zoom(const batten::Executor& executor, const batten::Array<T>& host_input,
                             const Factors& factors, const batten::ZoomOptions& options) {
  const batten::Array<T> input = batten::upload(executor, host_input);

  // This form allocates the output. As a first call, it also loads kernels and fills the pool.
  batten::Array<T> output = batten::zoom(executor, input, factors, options);
  heading("Output") << output.shape() << '\n';

  // This form writes into an array that is there.
  const double time = example::milliseconds(
      executor, [&] { batten::zoom(executor, input, factors, output, options); });
  heading("Time") << std::setprecision(4) << time << " ms, warmed up and with the data in place\n";
  return batten::download(output);
}

example::Input load(const batten::Executor& executor, const std::filesystem::path& file) {
  if (!file.empty()) return example::read_input(file);
  batten::Shape shape{208, 208, 224};
  if (executor.is_cuda()) shape.push_back(21);
  return {example::head_phantom(shape), false};
}

/// One factor an axis, by the rules that --help gives.
Factors choose_factors(const example::Input& input, std::vector<double> given) {
  constexpr std::array kScanFactors{0.97212501, 1.37501857, 1.15326139};
  const batten::Shape shape = example::shape_of(input.array);
  const auto rank = static_cast<std::size_t>(shape.size());
  const std::size_t spatial = std::min<std::size_t>(rank, input.is_image ? 2 : 3);
  if (given.empty()) given.assign(kScanFactors.begin(), kScanFactors.begin() + spatial);
  if (given.size() == 1) given = std::vector<double>(spatial, given.front());
  if (given.size() == spatial) given.resize(rank, 1.0);
  if (given.size() != rank) {
    throw std::invalid_argument("--factors has " + std::to_string(given.size()) +
                                " numbers, but the input has the shape " + to_string(shape));
  }
  const batten::Shape zoomed = batten::zoom_shape(shape, given);
  if (batten::element_count(zoomed) == 0)
    throw std::invalid_argument("--factors leaves nothing: the shape would be " +
                                to_string(zoomed));
  return given;
}

bool run(const example::Program& program, const batten::Executor& executor, Settings settings) {
  for (const auto& output : {program.picture(), settings.save})
    example::protect(settings.input, output);
  batten::ZoomOptions& options = settings.zoom;
  options.mode = batten::parse_mode(settings.mode);
  const example::Input input = load(executor, settings.input);
  const Factors factors = choose_factors(input, settings.factors);
  heading("Input") << example::dtype_name(input.array) << ' ' << example::shape_of(input.array)
                   << ", "
                   << (settings.input.empty() ? "a generated head phantom"
                                              : settings.input.string())
                   << '\n';
  heading("Zoom") << std::setprecision(10) << factors << ", order " << options.order << ", mode "
                  << settings.mode << '\n'
                  << std::flush;

  const example::AnyArray zoomed =
      std::visit([&](const auto& array) { return timed_zoom(executor, array, factors, options); },
                 input.array);
  const bool passed = example::check_zoom(input.array, zoomed, options);
  if (!settings.save.empty()) {
    example::write_npy(settings.save, zoomed);
    heading("Saved") << settings.save.string() << '\n';
  }
  program.draw(example::side_by_side(input.array, zoomed, input.is_image),
               "input on the left, output on the right");
  return passed;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  example::Program program(
      "Zooms an array as scipy.ndimage.zoom does, times it, checks it against batten's float64\n"
      "reference, and draws a slice before and after.",
      "zoom.png");
  program.add_option("file", settings.input,
                     "A .npy or PNG file. Without one, it zooms a generated head scan");
  program
      .add_option(
          "--factors", settings.factors,
          "One factor for each axis, for each spatial axis, or for all spatial axes, as in 0.5,2.\n"
          "The spatial axes are the first two of a PNG, and the first three of anything else")
      ->take_all()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(example::positive_number())
      ->default_str("");
  program.add_option("--order", settings.zoom.order, "The degree of the spline")
      ->check(CLI::Range(0, 5));
  program.add_option("--mode", settings.mode,
                     "How the input continues past its ends, by SciPy's name");
  program.add_flag("--keep-edge", settings.zoom.keep_edge,
                   "Keep the last plane where SciPy's rounding loses it");
  program.add_option("--save", settings.save, "A .npy file for the zoomed array");
  return program.run(argc, argv,
                     [&](const auto& executor) { return run(program, executor, settings); });
}
