// Grids scattered measurements from a CSV file into a map. The call to batten is in grid.cpp.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <batten/core.hpp>

#include "check.hpp"
#include "command_line.hpp"
#include "csv.hpp"
#include "grid.hpp"
#include "io/png.hpp"
#include "map.hpp"

namespace grid_csv {
namespace {

std::ostream& heading(const char* name) { return std::cout << std::left << std::setw(10) << name; }

void report_measurements(const Measurements& measurements) {
  const auto& [x, y, value] = measurements.columns;
  heading("Columns") << "x is " << x << ", y is " << y << ", the value is " << value << '\n';
  if (!measurements.other_columns.empty()) {
    heading("Unused");
    for (const std::string& column : measurements.other_columns) std::cout << column << ", ";
    std::cout << "which --x, --y and --value can choose\n";
  }
  heading("Rows") << measurements.values.size() << " read, " << measurements.skipped_rows
                  << " skipped for lack of a value, " << measurements.unplaced_rows
                  << " skipped for lack of a coordinate, " << measurements.ignored_rows
                  << " of titles or comments\n";
  const auto [low, high] = std::ranges::minmax(measurements.values);
  heading("Values") << low << " to " << high << '\n' << std::flush;
}

void report_grid(const Grid& grid) {
  // fmin and fmax pass over NaN.
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = low;
  for (const double value :
       std::span(grid.values.data(), grid.values.data() + grid.values.size())) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  heading("Extent") << "x " << grid.x.first << " to " << grid.x.last << ", y " << grid.y.last
                    << " to " << grid.y.first << '\n';
  heading("Grid") << grid.x.size << " by " << grid.y.size;
  if (std::isnan(low)) {
    std::cout << ", all blank; try a larger --max-distance, or --extrapolate\n";
  } else {
    std::cout << ", with values from " << low << " to " << high << '\n';
  }
  if (grid.is_stretched) {
    heading("Note") << "x and y differ too much in extent to be drawn to one scale\n";
  }
  heading("Time") << std::round(grid.time.count() * 100) / 100
                  << " ms, from the points to the grid\n";
}

/// False if the check failed.
bool report_check(const Check& check) {
  heading("Check") << (check.passed() ? "passed: " : "FAILED: ");
  if (check.mesh_fault.empty()) {
    std::cout << check.mismatches << " of " << check.count
              << " sampled nodes differ from the reference; largest distance "
              << std::setprecision(2) << check.max_error << '\n';
  } else {
    std::cout << check.mesh_fault << '\n';
  }
  return check.passed();
}

/// False if a check was asked for, and failed.
bool run(const Arguments& arguments) {
  const Measurements measurements = read_csv(arguments.input, arguments.columns);
  const batten::Executor executor = arguments.cpu ? batten::cpu() : batten::best_executor();
  std::cout.precision(8);
  heading("Executor") << executor.name() << '\n';
  report_measurements(measurements);

  const Grid grid = make_grid(executor, measurements, arguments.width, arguments.method);
  report_grid(grid);
  const bool passed =
      !arguments.check || report_check(check_grid(grid, measurements, arguments.method));

  demo::write_png(arguments.picture, draw_map(grid, measurements));
  heading("Picture") << std::filesystem::absolute(arguments.picture).string() << '\n';
  return passed;
}

}  // namespace
}  // namespace grid_csv

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const grid_csv::Arguments arguments = grid_csv::parse_arguments(words);
    if (arguments.help) {
      std::cout << grid_csv::usage();
      return EXIT_SUCCESS;
    }
    return grid_csv::run(arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "batten_grid_csv: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
