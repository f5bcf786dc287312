#include "zoom_job.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <batten/batten.hpp>

#include "io/input.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"
#include "phantom.hpp"
#include "picture.hpp"
#include "zoom_check.hpp"

namespace demo {
namespace {

using Factors = batten::PerAxis<double>;

constexpr std::array kScanFactors{0.97212501, 1.37501857, 1.15326139};

struct Zoomed {
  AnyArray array;
  std::chrono::duration<double, std::milli> time;
};

/// The part that uses batten. The same lines serve the CPU and a GPU.
template <class T>
Zoomed timed_zoom(const batten::Executor& executor, const batten::Array<T>& host_input,
                  const Factors& factors, const batten::ZoomOptions& options) {
  const batten::Array<T> input = batten::upload(executor, host_input);

  // This form allocates the output. As a first call, it also loads kernels and fills the pool.
  batten::Array<T> output = batten::zoom(executor, input, factors, options);
  executor.synchronize();

  // This form writes into an array that is there. On a GPU it returns before the work is done.
  const auto start = std::chrono::steady_clock::now();
  batten::zoom(executor, input, factors, output, options);
  executor.synchronize();
  const auto time = std::chrono::steady_clock::now() - start;

  return {batten::download(output), time};
}

Input load(const batten::Executor& executor, const Arguments& arguments) {
  if (arguments.input) return read_input(*arguments.input);
  batten::Shape shape{208, 208, 224};
  if (executor.is_cuda()) shape.push_back(21);
  return {head_phantom(shape), false};
}

/// One factor an axis, by the rules that usage() gives.
Factors choose_factors(const Input& input, std::vector<double> given) {
  const batten::Shape shape = shape_of(input.array);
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
  if (batten::element_count(zoomed) == 0) {
    throw std::invalid_argument("--factors leaves nothing: the shape would be " +
                                to_string(zoomed));
  }
  return given;
}

std::ostream& heading(const char* name) { return std::cout << std::left << std::setw(10) << name; }

std::string describe(const AnyArray& array) {
  return dtype_name(array) + " " + to_string(shape_of(array));
}

std::string describe(const Factors& factors, const batten::ZoomOptions& options) {
  std::ostringstream text;
  text.precision(10);
  for (int axis = 0; axis < factors.size(); ++axis)
    text << (axis > 0 ? ", " : "(") << factors[axis];
  text << "), order " << options.order << ", mode " << to_string(options.mode);
  return text.str() + (options.keep_edge ? ", keep_edge" : "");
}

/// SciPy's last position, (m - 1) * step, can round to just past the input. batten follows it.
void report_lost_planes(const batten::Shape& from, const batten::Shape& to,
                        const batten::ZoomOptions& options) {
  const bool wraps = options.mode == batten::Mode::wrap;
  if (options.keep_edge || (!wraps && options.mode != batten::Mode::constant)) return;
  std::ostringstream axes;
  for (int axis = 0; axis < from.size(); ++axis) {
    const auto last_input = static_cast<double>(from[axis] - 1);
    const auto last_output = static_cast<double>(to[axis] - 1);
    if (last_output == 0 || last_output * (last_input / last_output) <= last_input) continue;
    axes << (axes.view().empty() ? "" : " and ") << "axis " << axis << " (" << from[axis] << " to "
         << to[axis] << ")";
  }
  if (axes.view().empty()) return;
  heading("Note") << "as in SciPy, the last plane of " << axes.view()
                  << (wraps ? " repeats the first" : " is 0") << "; --keep-edge mends it\n";
}

void report_check(const ZoomCheck& check) {
  if (check.input_has_non_finite) {
    heading("Note") << "the input holds NaN or infinity, so only finite values are compared; "
                       "above --order 1, SciPy gives NaN everywhere\n";
  }
  heading("Check");
  if (check.count == 0) {
    std::cout << "no sampled value could be compared\n";
    return;
  }
  std::cout << (check.mismatches == 0 ? "passed: " : "FAILED: ") << check.mismatches << " of "
            << check.count << " sampled values differ from the reference; largest distance "
            << check.max_error;
  if (check.ties > 0) std::cout << "; ties rounded the other way: " << check.ties;
  std::cout << '\n';
}

}  // namespace

bool run_zoom_job(const batten::Executor& executor, const Arguments& arguments) {
  const batten::ZoomOptions& options = arguments.zoom;
  const Input input = load(executor, arguments);
  const Factors factors = choose_factors(input, arguments.factors);
  heading("Executor") << executor.name() << '\n';
  heading("Input") << describe(input.array) << ", "
                   << arguments.input.value_or("a generated head phantom").string() << '\n';
  heading("Zoom") << describe(factors, options) << '\n' << std::flush;

  const Zoomed zoomed =
      std::visit([&](const auto& array) { return timed_zoom(executor, array, factors, options); },
                 input.array);
  heading("Output") << describe(zoomed.array) << '\n';
  heading("Time") << std::round(zoomed.time.count() * 100) / 100
                  << " ms, warmed up and with the data in place\n";

  const ZoomCheck check = check_zoom(input.array, zoomed.array, options);
  report_check(check);
  report_lost_planes(shape_of(input.array), shape_of(zoomed.array), options);

  if (arguments.save) {
    write_npy(*arguments.save, zoomed.array);
    heading("Saved") << arguments.save->string() << '\n';
  }
  write_png(arguments.picture, side_by_side(input.array, zoomed.array, input.is_image));
  heading("Picture") << std::filesystem::absolute(arguments.picture).string()
                     << " (input on the left, output on the right)\n";
  return check.mismatches == 0;
}

}  // namespace demo
