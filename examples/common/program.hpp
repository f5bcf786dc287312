#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <batten/core.hpp>

#include "common/png.hpp"
#include "common/report.hpp"

namespace example {

/// Throws if writing `output` would destroy `input`, as a default picture could after an earlier
/// run.
inline void protect(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing))
    throw std::invalid_argument(output.string() + " is the input, so name another file to write");
}

/// CLI::PositiveNumber with a short message. Its own spells out the largest double.
inline CLI::Validator positive_number() {
  const auto check = [](std::string& text) {
    return CLI::PositiveNumber(text).empty() ? "" : text + " is not a positive number";
  };
  return {check, "POSITIVE"};
}

/// A command line with the options that every example has: --cpu, --picture and --help.
class Program : public CLI::App {
 public:
  Program(const std::string& description, std::filesystem::path default_picture)
      : CLI::App(description), picture_(std::move(default_picture)) {
    option_defaults()->always_capture_default()->take_last();
    add_flag("--cpu", cpu_, "Use the CPU even if there is a GPU");
    add_option("--picture", picture_, "The PNG file to draw");
  }

  [[nodiscard]] const std::filesystem::path& picture() const { return picture_; }

  /// Writes the picture, and says where it is and what it shows.
  void draw(const batten::Array<std::uint8_t>& pixels, std::string_view legend) const {
    write_png(picture_, pixels);
    heading("Picture") << std::filesystem::absolute(picture_).string() << " (" << legend << ")\n";
  }

  /// Parses the command line and calls job(executor), which says whether its check passed. Returns
  /// the exit status.
  template <class Job>
  int run(int argc, char** argv, Job job) {
    try {
      parse(argc, argv);
      const batten::Executor executor = cpu_ ? batten::cpu() : batten::best_executor();
      heading("Executor") << executor.name() << '\n';
      return job(executor) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const CLI::ParseError& error) {
      return exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
      std::cerr << "error: " << error.what() << '\n';
      return EXIT_FAILURE;
    }
  }

 private:
  bool cpu_ = false;
  std::filesystem::path picture_;
};

}  // namespace example
