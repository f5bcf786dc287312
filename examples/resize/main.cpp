// Resizes a picture as Pillow and OpenCV do, and checks the bytes. Start reading at try_filter.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/image.hpp>
#include <batten/reference/resize.hpp>

#include "io/input.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"
#include "picture.hpp"
#include "settings.hpp"
#include "test_card.hpp"

namespace resize {
namespace {

using batten::Index;

struct Filter {
  std::string_view library;
  std::string_view name;
};

constexpr int kFiltersPerLibrary = 3;
constexpr std::array kFilters{Filter{"pillow", "nearest"}, Filter{"pillow", "bilinear"},
                              Filter{"pillow", "lanczos"}, Filter{"opencv", "linear"},
                              Filter{"opencv", "cubic"},   Filter{"opencv", "area"}};

struct Trial {
  demo::AnyArray image;
  std::chrono::duration<double, std::milli> time;
  Index mismatches = 0;
};

template <class T>
Index count_mismatches(const batten::Array<T>& input, const batten::Array<T>& output,
                       const batten::ResizeOptions& options) {
  const batten::Shape& shape = input.shape();
  const batten::reference::Image<T> image{
      shape[0], shape[1], input.rank() == 3 ? shape[2] : 1,
      std::vector<T>(input.data(), input.data() + input.size())};
  const std::vector<T> want =
      batten::reference::resize(image, {output.shape()[0], output.shape()[1]}, options).values;
  return std::inner_product(want.begin(), want.end(), output.data(), Index{0}, std::plus(),
                            std::not_equal_to());
}

/// The part that uses batten. The same lines serve the CPU and a GPU.
template <class T>
Trial try_filter(const batten::Executor& executor, const batten::Array<T>& host_input,
                 const batten::ImageSize& size, const Filter& filter) {
  const batten::ResizeLike like = batten::parse_resize_like(filter.library);
  const batten::ResizeOptions options{.like = like,
                                      .filter = batten::parse_resize_filter(like, filter.name)};
  const batten::Array<T> input = batten::upload(executor, host_input);

  // The first call for a pair of sizes also computes the filter's weights, which are kept.
  batten::Array<T> output = batten::resize(executor, input, size, options);
  executor.synchronize();

  const auto start = std::chrono::steady_clock::now();
  batten::resize(executor, input, size, output, options);
  executor.synchronize();
  const auto time = std::chrono::steady_clock::now() - start;

  batten::Array<T> result = batten::download(output);
  const Index mismatches = count_mismatches(host_input, result, options);
  return {std::move(result), time, mismatches};
}

/// A PNG's samples have 8 or 16 bits.
Trial try_filter(const batten::Executor& executor, const demo::AnyArray& input,
                 const batten::ImageSize& size, const Filter& filter) {
  if (const auto* bytes = std::get_if<batten::Array<std::uint8_t>>(&input)) {
    return try_filter(executor, *bytes, size, filter);
  }
  return try_filter(executor, std::get<batten::Array<std::uint16_t>>(input), size, filter);
}

demo::AnyArray load(const Settings& settings) {
  if (!settings.input) return make_test_card(1080);
  demo::Input input = demo::read_input(*settings.input);
  if (!input.is_image) throw std::runtime_error(settings.input->string() + " is not a PNG file");
  return std::move(input.array);
}

/// The size with that longer edge and, as nearly as can be, the image's proportions.
batten::ImageSize fit(const batten::Shape& image, Index longer_edge) {
  const Index longer = std::max(image[0], image[1]);
  const auto scaled = [&](Index edge) {
    return std::max<Index>(1, (edge * longer_edge + longer / 2) / longer);
  };
  return {.height = scaled(image[0]), .width = scaled(image[1])};
}

std::ostream& heading(const char* name) { return std::cout << std::left << std::setw(10) << name; }

/// False if a sample differs from the reference's.
bool run(const Settings& settings) {
  const demo::AnyArray input = load(settings);
  const batten::ImageSize size = fit(demo::shape_of(input), settings.longer_edge);
  const batten::Executor executor = settings.cpu ? batten::cpu() : batten::best_executor();
  heading("Executor") << executor.name() << '\n';
  heading("Input") << demo::dtype_name(input) << ' ' << to_string(demo::shape_of(input)) << ", "
                   << settings.input.value_or("a generated test card").string() << '\n';
  heading("Resize") << "to " << size.height << " rows and " << size.width << " columns\n";

  std::vector<demo::AnyArray> images;
  Index samples = 0;
  Index mismatches = 0;
  std::cout << std::fixed << std::setprecision(3);
  for (const Filter& filter : kFilters) {
    Trial trial = try_filter(executor, input, size, filter);
    heading(images.empty() ? "Time" : "")
        << trial.time.count() << " ms, " << filter.library << ' ' << filter.name << '\n';
    samples += batten::element_count(demo::shape_of(trial.image));
    mismatches += trial.mismatches;
    images.push_back(std::move(trial.image));
  }
  heading("Check") << (mismatches == 0 ? "passed: " : "FAILED: ") << mismatches << " of " << samples
                   << " samples differ from the reference\n";

  demo::write_png(settings.picture, demo::contact_sheet(images, kFiltersPerLibrary));
  heading("Picture") << std::filesystem::absolute(settings.picture).string()
                     << " (in that order, with Pillow's above OpenCV's)\n";
  return mismatches == 0;
}

}  // namespace
}  // namespace resize

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const resize::Settings settings = resize::parse_settings(words);
    if (settings.help) {
      std::cout << resize::usage();
      return EXIT_SUCCESS;
    }
    return resize::run(settings) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "batten_resize: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
