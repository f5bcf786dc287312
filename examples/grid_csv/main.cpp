// Grids scattered measurements from a CSV file into a map. The call to batten is in grid.cpp.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <string>

#include "check.hpp"
#include "common/program.hpp"
#include "csv.hpp"
#include "grid.hpp"
#include "map.hpp"

namespace grid_csv {
namespace {

using example::heading;

struct Settings {
  std::filesystem::path input;
  ColumnChoice columns;
  std::string method = "linear";
  batten::GriddataOptions griddata;
  int neighbors = 30;
  double smoothing = 0;
  int width = 800;
  bool check = false;
};

void add_options(example::Program& program, Settings& settings) {
  program
      .add_option("file", settings.input,
                  "Cells are divided by commas, semicolons or tabs, and rows that start with # are "
                  "comments")
      ->required();
  program.add_option(
      "--x", settings.columns[0],
      "A column, by name or by number from 1. By default the header's x and y, easting and "
      "northing,\n"
      "or longitude and latitude, or else the first numeric columns that are no index");
  program.add_option("--y", settings.columns[1], "As --x");
  program.add_option("--value", settings.columns[2], "As --x. By default the header's z or value");
  program
      .add_option("--method", settings.method,
                  "On noisy data and ship tracks, try natural. rbf is a thin-plate spline")
      ->check(CLI::IsMember({"nearest", "linear", "cubic", "natural", "rbf"}));
  program
      .add_option("--neighbors", settings.neighbors,
                  "With rbf, how many measurements each node is fitted to")
      ->check(CLI::Range(3, 500));
  program
      .add_option("--smoothing", settings.smoothing,
                  "With rbf, lets the fit miss the measurements. Repeated points need it")
      ->check(example::positive_number());
  program.add_option("--width", settings.width, "The map's width in pixels")
      ->check(CLI::Range(100, 4000));
  program
      .add_option("--max-distance", settings.griddata.max_distance,
                  "Leave blank what is farther than this from every measurement")
      ->check(example::positive_number());
  program.add_flag(
      "--extrapolate", settings.griddata.extrapolate,
      "Outside the measurements' hull, take the value at its closest point, or continue the rbf");
  auto* rescale =
      program.add_flag("--rescale", settings.griddata.rescale,
                       "Divide x, y and distances by the extents, for axes in different units");
  program
      .add_flag("--check", settings.check,
                "Compare 1,024 nodes with batten's reference, and exit with 1 if one differs")
      ->excludes(rescale);
}

Method choose_method(const example::Program& program, const Settings& settings) {
  Method method{settings.griddata, {}};
  if (settings.method == "rbf") {
    if (settings.griddata.rescale) throw std::invalid_argument("--rescale cannot go with rbf");
    method.rbf = {.neighbors = settings.neighbors, .smoothing = settings.smoothing};
  } else {
    if (program.count("--neighbors") + program.count("--smoothing") > 0)
      throw std::invalid_argument("--neighbors and --smoothing need --method rbf");
    method.griddata.method = batten::parse_griddata_method(settings.method);
  }
  return method;
}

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
  for (const double value : grid.values) {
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

/// False if a check was asked for, and failed.
bool run(const example::Program& program, const batten::Executor& executor,
         const Settings& settings) {
  const Method method = choose_method(program, settings);
  example::protect(settings.input, program.picture());
  const Measurements measurements = read_csv(settings.input, settings.columns);
  std::cout.precision(8);
  report_measurements(measurements);

  const Grid grid = make_grid(executor, measurements, settings.width, method);
  report_grid(grid);
  program.draw(draw_map(grid, measurements), "dots are the measurements, if they are few");
  if (!settings.check) return true;
  const auto comparison = check_grid(grid, measurements, method);
  example::verdict(comparison.ok())
      << "among sampled nodes, " << std::setprecision(2) << comparison << '\n';
  return comparison.ok();
}

}  // namespace
}  // namespace grid_csv

int main(int argc, char** argv) {
  grid_csv::Settings settings;
  example::Program program(
      "Grids the scattered measurements in a CSV file as scipy.interpolate.griddata does, and "
      "draws\n"
      "them as a map. Rows that lack a value or a coordinate are skipped, and counted.",
      "grid.png");
  grid_csv::add_options(program, settings);
  return program.run(
      argc, argv, [&](const auto& executor) { return grid_csv::run(program, executor, settings); });
}
