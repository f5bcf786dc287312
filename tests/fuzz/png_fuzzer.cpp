// The PNG reader refuses a file, or gives an image of the declared size. Random bytes would fail
// libpng's checksums, so the input chooses the chunks of a file whose checksums are right.
#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "tests/fuzz/array_files.hpp"

namespace batten::fuzz {
namespace {

struct Header {
  std::uint32_t width;
  std::uint32_t height;
  char bit_depth;
  char colour_type;
  char interlace;
};

const Bytef* zlib_bytes(std::string_view text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

std::string big_endian(std::uint64_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

std::string chunk(std::string_view type, std::string_view data) {
  const std::string body = std::string(type) + std::string(data);
  return big_endian(data.size()) + body + big_endian(crc32_z(0, zlib_bytes(body), body.size()));
}

std::string deflated(std::string_view data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, zlib_bytes(data), data.size());
  return packed.substr(0, size);
}

std::uint32_t choose_extent(Choices& choices) {
  const int byte = choices.byte();
  return byte < 240 ? byte % 12 + 1 : choices.any<std::uint32_t>();
}

Header choose_header(Choices& choices) {
  return {choose_extent(choices), choose_extent(choices), choices.pick<char>({8, 16, 1, 2, 4, 3}),
          choices.pick<char>({0, 2, 3, 4, 6, 7}), choices.pick<char>({0, 1})};
}

std::string choose_chunk(Choices& choices) {
  const auto type = choices.pick<std::string_view>(
      {"IDAT", "PLTE", "tRNS", "gAMA", "sBIT", "bKGD", "iCCP", "zTXt", "IHDR", "IEND", "acTL"});
  std::string data(choices.bytes(choices.byte()));
  if (type != "IDAT" || choices.byte() == 1) return chunk(type, data);
  // Zeros are valid rows, so an image needs only enough of them.
  data.append(choices.pick({2000, 0, 10, 100}), '\0');
  return chunk(type, deflated(data));
}

std::string choose_file(const Header& header, Choices& choices) {
  const int lost_bytes = choices.pick({0, 0, 0, 1, 13, 20});
  std::string file = "\x89PNG\r\n\x1a\n";
  file +=
      chunk("IHDR", big_endian(header.width) + big_endian(header.height) +
                        std::string{header.bit_depth, header.colour_type, 0, 0, header.interlace});
  while (!choices.done()) file += choose_chunk(choices);
  file += chunk("IEND", "");
  return file.substr(0, file.size() - lost_bytes);
}

bool has_channels(const Header& header, Index channels) {
  switch (header.colour_type) {
    case 0: return channels == 1;
    case 2: return channels == 3;
    case 3: return channels == 3 || channels == 4;
    case 4: return channels == 2;
    default: return channels == 4;
  }
}

void check(std::string_view input) {
  Choices choices(input);
  const Header header = choose_header(choices);
  const auto image = read_array(choose_file(header, choices));
  if (!image) return;
  const Shape shape = example::shape_of(*image);
  require(shape[0] == header.height && shape[1] == header.width, "the size is not the header's");
  require(has_channels(header, shape.size() == 3 ? shape[2] : 1),
          "the channels do not suit the colour type");
  require(std::holds_alternative<Array<std::uint16_t>>(*image) == (header.bit_depth == 16),
          "the element type does not suit the bit depth");
}

}  // namespace
}  // namespace batten::fuzz

BATTEN_FUZZ(batten::fuzz::check)
