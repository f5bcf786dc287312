// The demo's readers and writers, on files built byte by byte or by libpng.
#include <gtest/gtest.h>
#include <png.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/file.hpp"
#include "common/input.hpp"
#include "common/npy.hpp"
#include "common/png.hpp"

namespace example {
namespace {

using batten::Shape;
using Bytes = std::vector<std::uint8_t>;

std::string as_string(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

std::string npy_file(const std::string& header, const Bytes& data, std::uint8_t version = 1) {
  Bytes numbers{version, 0, static_cast<std::uint8_t>(header.size()), 0};
  if (version > 1) numbers.resize(6, 0);
  return std::string(kNpySignature) + as_string(numbers) + header + as_string(data);
}

std::string header(const std::string& descr, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }  \n";
}

struct PngSpec {
  png_uint_32 width = 0;
  png_uint_32 height = 0;
  int colour_type = PNG_COLOR_TYPE_GRAY;
  int depth = 8;
  bool interlaced = false;
  /// The rows as PNG packs them.
  Bytes rows{};
  std::vector<png_color> palette{};
  Bytes palette_alpha{};
};

/// Every file declares a gamma far from sRGB's, which a reader must not apply.
std::string png_file(PngSpec spec) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + size);
  };
  png_set_write_fn(png, &file, append, [](png_structp /*writer*/) {});
  png_set_IHDR(png, info, spec.width, spec.height, spec.depth, spec.colour_type,
               spec.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
  png_set_gAMA(png, info, 1.0);
  if (!spec.palette.empty()) {
    png_set_PLTE(png, info, spec.palette.data(), static_cast<int>(spec.palette.size()));
  }
  if (!spec.palette_alpha.empty()) {
    png_set_tRNS(png, info, spec.palette_alpha.data(), static_cast<int>(spec.palette_alpha.size()),
                 nullptr);
  }
  png_write_info(png, info);
  std::vector<png_bytep> rows(spec.height);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = &spec.rows[row * spec.rows.size() / rows.size()];
  }
  png_write_image(png, rows.data());
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

Bytes counting(std::size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), std::uint8_t{1});
  return bytes;
}

template <class T>
void expect_array(const Input& input, const Shape& shape, const std::vector<T>& values) {
  const auto* array = std::get_if<batten::Array<T>>(&input.array);
  ASSERT_NE(array, nullptr) << "the type is " << dtype_name(input.array);
  EXPECT_EQ(array->shape(), shape);
  EXPECT_EQ(std::vector<T>(array->data(), array->data() + array->size()), values);
}

class ArrayFiles : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(std::filesystem::create_directory(folder_)); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "sample"; }

  [[nodiscard]] Input read(const std::string& content) const {
    write_file(path(), {content});
    return read_input(path());
  }

  /// The message must be one line with the path and the cause.
  static void expect_path_refused(const std::filesystem::path& file, const std::string& cause) {
    try {
      static_cast<void>(read_input(file));
      ADD_FAILURE() << "read without complaint; expected: " << cause;
    } catch (const std::runtime_error& error) {
      const std::string message = error.what();
      EXPECT_TRUE(message.starts_with(file.string() + ": ")) << message;
      EXPECT_NE(message.find(cause), std::string::npos) << message;
      EXPECT_EQ(message.find('\n'), std::string::npos) << message;
    }
  }

  void expect_refused(const std::string& content, const std::string& cause) const {
    write_file(path(), {content});
    expect_path_refused(path(), cause);
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  ("batten-demo-" + std::to_string(std::random_device()()));
};

TEST_F(ArrayFiles, ReadsEveryNpyVersion) {
  for (const std::uint8_t version : Bytes{1, 2, 3}) {
    const Input input = read(npy_file(header("|u1", "(2, 3)"), counting(6), version));
    expect_array(input, {2, 3}, counting(6));
    EXPECT_FALSE(input.is_image);
  }
}

TEST_F(ArrayFiles, ReadsFortranOrder) {
  expect_array(read(npy_file(header("|u1", "(2, 3, 2)", true), counting(12))), {2, 3, 2},
               Bytes{1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12});
}

TEST_F(ArrayFiles, ReadsBothByteOrders) {
  expect_array<std::int16_t>(read(npy_file(header("<i2", "(1,)"), {1, 2})), {1}, {0x201});
  expect_array<std::int16_t>(read(npy_file(header(">i2", "(1,)"), {1, 2})), {1}, {0x102});
  expect_array<std::complex<float>>(
      read(npy_file(header(">c8", "(1,)"), {0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0})), {1}, {{1, -2}});
}

TEST_F(ArrayFiles, ReadsAnyNonZeroByteAsTrue) {
  expect_array<bool>(read(npy_file(header("|b1", "(3,)"), {0, 1, 255})), {3}, {false, true, true});
}

TEST_F(ArrayFiles, ReadsHeadersFromOtherWriters) {
  const std::string terse = R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})";
  expect_array(read(npy_file(terse, {4, 5})), {1, 2}, Bytes{4, 5});
}

TEST_F(ArrayFiles, WritesBackEveryElementType) {
  const std::vector<std::array<std::string, 2>> types{
      {"b1", "bool"},      {"i1", "int8"},       {"i2", "int16"},   {"i4", "int32"},
      {"i8", "int64"},     {"u1", "uint8"},      {"u2", "uint16"},  {"u4", "uint32"},
      {"u8", "uint64"},    {"f2", "float16"},    {"f4", "float32"}, {"f8", "float64"},
      {"c8", "complex64"}, {"c16", "complex128"}};
  for (const auto& [code, name] : types) {
    const Bytes data = code == "b1" ? Bytes{1, 0} : counting(2 * std::stoul(code.substr(1)));
    write_npy(path(), read(npy_file(header("=" + code, "(2,)"), data)).array);
    EXPECT_EQ(dtype_name(read_input(path()).array), name);
    InputFile file(path());
    const std::string written = file.read(file.bytes_left());
    EXPECT_TRUE(written.ends_with('\n' + as_string(data))) << name;
    EXPECT_EQ((written.size() - data.size()) % 64, 0U) << name;
    EXPECT_NE(written.find("'shape': (2,)"), std::string::npos) << name;
  }
}

TEST_F(ArrayFiles, RefusesNpyFilesThatHoldNoUsableArray) {
  expect_refused(npy_file(header("|O", "(2,)"), {}), "objects");
  expect_refused(npy_file("{'descr': [('a', '<f4')], 'shape': (1,)}", {}), "records");
  expect_refused(npy_file(header("<U3", "(2,)"), {}), "dtype '<U3'");
  expect_refused(npy_file(header("<f16", "(2,)"), {}), "dtype '<f16'");
  expect_refused(npy_file(header("|u1", "()"), {1}), "rank 0");
  expect_refused(npy_file(header("|u1", "(3, 0)"), {}), "empty");
  expect_refused(npy_file(header("|u1", "(1,1,1,1,1,1,1,1,1)"), {1}), "rank is above 8");
}

TEST_F(ArrayFiles, RefusesImpossibleNpyShapes) {
  expect_refused(npy_file(header("<f8", "(100000, 100000, 100000)"), {1}), "truncated");
  expect_refused(npy_file(header("<f8", "(4294967296, 4294967296)"), {1}), "overflows");
  expect_refused(npy_file(header("<f8", "(99999999999999999999,)"), {1}), "overflows");
  expect_refused(npy_file(header("<f8", "(-1,)"), {1}), "negative");
}

TEST_F(ArrayFiles, RefusesMalformedNpyHeaders) {
  expect_refused(npy_file(header("|u1", "(1,)"), {1}, 4), "version 4");
  expect_refused(npy_file("{'descr': '|u1', 'shape': (1,)}", {1}), "needs descr, fortran_order");
  expect_refused(npy_file("{'shape': (1,), 'shape': (1,)}", {1}), "twice");
  expect_refused(npy_file(header("u\n1", "(1,)"), {1}), "malformed");
  const std::string whole = header("|u1", "(1,)");
  for (std::size_t size = 0; size <= whole.find('}'); ++size) {
    expect_refused(npy_file(whole.substr(0, size), {1}), "malformed");
  }
}

TEST_F(ArrayFiles, RefusesFilesCutAnywhere) {
  const std::string npy = npy_file(header("<i2", "(2, 2)"), counting(8));
  for (std::size_t size = kNpySignature.size(); size < npy.size(); ++size) {
    expect_refused(npy.substr(0, size), "truncated");
  }
  const std::string png = png_file({.width = 3, .height = 2, .rows = counting(6)});
  constexpr std::size_t kEndChunk = 12;  // It holds no samples, so it is not missed.
  for (std::size_t size = kPngSignature.size(); size < png.size() - kEndChunk; ++size) {
    expect_refused(png.substr(0, size), "truncated");
  }
}

TEST_F(ArrayFiles, NamesWhatElseAPathHolds) {
  expect_path_refused(path(), "No such file");
  expect_path_refused(path().parent_path(), "directory");
  expect_refused("", "empty");
  expect_refused("PK\x03\x04....", ".npz");
  expect_refused("\xff\xd8\xff\xe0....", "JPEG");
  expect_refused("1,2,3\n", "neither");
}

TEST_F(ArrayFiles, ReadsPngSamplesUnchanged) {
  for (const bool interlaced : {false, true}) {
    const auto image = [&](int colour_type, std::size_t channels) {
      return read(png_file({9, 5, colour_type, 8, interlaced, counting(45 * channels)}));
    };
    expect_array(image(PNG_COLOR_TYPE_GRAY, 1), {5, 9}, counting(45));
    expect_array(image(PNG_COLOR_TYPE_GRAY_ALPHA, 2), {5, 9, 2}, counting(90));
    expect_array(image(PNG_COLOR_TYPE_RGB, 3), {5, 9, 3}, counting(135));
    expect_array(image(PNG_COLOR_TYPE_RGB_ALPHA, 4), {5, 9, 4}, counting(180));
    EXPECT_TRUE(image(PNG_COLOR_TYPE_GRAY, 1).is_image);
  }
}

TEST_F(ArrayFiles, ReadsOtherPngDepths) {
  expect_array<std::uint16_t>(
      read(png_file({.width = 2, .height = 1, .depth = 16, .rows = counting(4)})), {1, 2},
      {0x102, 0x304});
  expect_array(read(png_file({.width = 4, .height = 1, .depth = 2, .rows = {0b00'01'10'11}})),
               {1, 4}, Bytes{0, 85, 170, 255});
}

TEST_F(ArrayFiles, ExpandsPngPalettes) {
  PngSpec spec{2, 1, PNG_COLOR_TYPE_PALETTE, 1, false, {0b1000'0000}, {{1, 2, 3}, {4, 5, 6}}};
  expect_array(read(png_file(spec)), {1, 2, 3}, Bytes{4, 5, 6, 1, 2, 3});
  spec.palette_alpha = {9};
  expect_array(read(png_file(spec)), {1, 2, 4}, Bytes{4, 5, 6, 255, 1, 2, 3, 9});
}

TEST_F(ArrayFiles, RefusesADamagedPng) {
  std::string file = png_file({.width = 3, .height = 2, .rows = counting(6)});
  ++file[file.find("IDAT") + 7];
  expect_refused(file, "cannot decode");
}

TEST_F(ArrayFiles, WritesPngsThatReadBack) {
  for (const batten::Index channels : {1, 2, 3, 4}) {
    const Bytes samples = counting(static_cast<std::size_t>(6 * channels));
    write_png(path(), batten::upload(batten::cpu(), batten::view(samples, {2, 3, channels})));
    expect_array(read_input(path()), channels == 1 ? Shape{2, 3} : Shape{2, 3, channels}, samples);
  }
}

TEST_F(ArrayFiles, ReportsAFileThatCannotBeWritten) {
  EXPECT_THROW(write_file(path() / "missing" / "out.npy", {"x"}), std::runtime_error);
}

}  // namespace
}  // namespace example
