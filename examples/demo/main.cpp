// Zooms a scan, or a file of yours, and checks the result. Start reading at zoom_job.cpp.
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

#include <batten/batten.hpp>

#include "arguments.hpp"
#include "zoom_job.hpp"

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const demo::Arguments arguments = demo::parse_arguments(words);
    if (arguments.help) {
      std::cout << demo::usage();
      return EXIT_SUCCESS;
    }
    const batten::Executor executor = arguments.cpu ? batten::cpu() : batten::best_executor();
    return demo::run_zoom_job(executor, arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "batten_demo: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
