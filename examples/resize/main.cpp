// Resizes a picture as Pillow and OpenCV do, and checks the bytes.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/image.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/resize.hpp>

#include "common/input.hpp"
#include "common/picture.hpp"
#include "common/program.hpp"
#include "test_card.hpp"

namespace {

using batten::Index;
using example::heading;

/// The part that uses batten. The same lines serve the CPU and a GPU.
template <class T>
batten::Array<T> timed_resize(const batten::Executor& executor, const batten::Array<T>& host_input,
                              const batten::ImageSize& size, const batten::ResizeOptions& options) {
  const batten::Array<T> input = batten::upload(executor, host_input);
  // The first call for a pair of sizes also computes the filter's weights, which are kept.
  batten::Array<T> output = batten::resize(executor, input, size, options);
  const double time = example::milliseconds(
      executor, [&] { batten::resize(executor, input, size, output, options); });
  heading("Time") << std::fixed << std::setprecision(3) << time << " ms, ";
  return batten::download(output);
}

/// The size with that longer edge and, as nearly as can be, the image's proportions.
batten::ImageSize fit(const batten::Shape& image, Index longer_edge) {
  const Index longer = std::max(image[0], image[1]);
  const auto scaled = [&](Index edge) {
    return std::max<Index>(1, (edge * longer_edge + longer / 2) / longer);
  };
  return {.height = scaled(image[0]), .width = scaled(image[1])};
}

template <class T>
bool try_filters(const example::Program& program, const batten::Executor& executor,
                 const batten::Array<T>& input, Index longer_edge) {
  const batten::Shape& shape = input.shape();
  const batten::ImageSize size = fit(shape, longer_edge);
  heading("Resize") << shape << " to " << size.height << " rows and " << size.width << " columns\n";
  const batten::reference::Image<T> image{
      shape[0], shape[1], input.rank() == 3 ? shape[2] : 1, {input.begin(), input.end()}};

  std::vector<example::AnyArray> results;
  Index mismatches = 0;
  using Filter = std::pair<std::string_view, std::string_view>;
  for (const auto& [library, filter] : {Filter{"pillow", "nearest"},
                                        {"pillow", "bilinear"},
                                        {"pillow", "lanczos"},
                                        {"opencv", "linear"},
                                        {"opencv", "cubic"},
                                        {"opencv", "area"}}) {
    const batten::ResizeLike like = batten::parse_resize_like(library);
    const batten::ResizeOptions options{.like = like,
                                        .filter = batten::parse_resize_filter(like, filter)};
    batten::Array<T> result = timed_resize(executor, input, size, options);
    std::cout << library << ' ' << filter << '\n';
    const auto want = batten::reference::resize(image, size, options);
    mismatches += batten::reference::compare(result, batten::view(want, result.shape())).mismatches;
    results.emplace_back(std::move(result));
  }
  example::verdict(mismatches == 0) << mismatches << " samples differ from the reference\n";
  program.draw(example::contact_sheet(results, 3), "in that order, with Pillow's above OpenCV's");
  return mismatches == 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::filesystem::path file;
  int size = 300;
  example::Program program(
      "Resizes a picture with three of Pillow's filters and three of OpenCV's, times them, and\n"
      "checks every sample against batten's reference.",
      "resize.png");
  program.add_option("file", file, "A PNG file. Without one, it resizes a generated test card");
  program.add_option("--size", size, "The longer edge of each result")->check(CLI::Range(1, 2000));
  return program.run(argc, argv, [&](const batten::Executor& executor) {
    if (file.empty()) return try_filters(program, executor, resize::make_test_card(1080), size);
    example::protect(file, program.picture());
    const example::Input input = example::read_input(file);
    if (!input.is_image) throw std::runtime_error(file.string() + " is not a PNG file");
    // A PNG's samples have 8 or 16 bits.
    if (const auto* bytes = std::get_if<batten::Array<std::uint8_t>>(&input.array))
      return try_filters(program, executor, *bytes, size);
    return try_filters(program, executor, std::get<batten::Array<std::uint16_t>>(input.array),
                       size);
  });
}
