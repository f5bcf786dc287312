#include "common/png.hpp"

#include <png.h>

#include <array>
#include <bit>
#include <csetjmp>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

namespace example {
namespace {

/// Uses libpng's full interface, because the simplified one converts gamma.
class Decoder {
 public:
  explicit Decoder(std::string bytes)
      : bytes_(std::move(bytes)),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, on_read);
  }

  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  Decoder(Decoder&&) = delete;
  Decoder& operator=(Decoder&&) = delete;

  AnyArray decode() {
    guarded([&] { read_header(); });
    if (png_get_bit_depth(png_, info_) == 16) return read_samples<std::uint16_t>();
    return read_samples<std::uint8_t>();
  }

 private:
  /// Turns libpng's errors into exceptions. They arrive by longjmp, so nothing that `calls` creates
  /// may have a destructor.
  template <class Calls>
  void guarded(Calls calls) {
    // NOLINTNEXTLINE(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
    if (setjmp(png_jmpbuf(png_)) != 0) {
      throw std::runtime_error(std::string("cannot decode the PNG image: ") + error_.data());
    }
    calls();
  }

  void read_header() {
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png_, info_);
    // Deflate packs at most 1032 bytes into one, so a larger image need not be allocated.
    if (png_get_rowbytes(png_, info_) > 1032 * bytes_.size() / png_get_image_height(png_, info_)) {
      png_error(png_, "the file is truncated, or too short for the size that it declares");
    }
    if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE) {
      png_set_palette_to_rgb(png_);
    } else if (png_get_bit_depth(png_, info_) < 8) {
      png_set_expand_gray_1_2_4_to_8(png_);
    }
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png_);
    passes_ = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
  }

  template <class T>
  batten::Array<T> read_samples() {
    batten::Shape shape{png_get_image_height(png_, info_), png_get_image_width(png_, info_)};
    if (png_get_channels(png_, info_) > 1) shape.push_back(png_get_channels(png_, info_));
    batten::Array<T> image(batten::cpu(), shape);
    const batten::Index row_size = image.size() / shape[0];
    guarded([&] {
      for (int pass = 0; pass < passes_; ++pass) {
        for (batten::Index row = 0; row < shape[0]; ++row) {
          png_read_row(png_, reinterpret_cast<png_bytep>(image.data() + row * row_size), nullptr);
        }
      }
    });
    return image;
  }

  static void on_read(png_structp png, png_bytep destination, std::size_t count) {
    auto& self = *static_cast<Decoder*>(png_get_io_ptr(png));
    if (count > self.bytes_.size() - self.position_) png_error(png, "the file is truncated");
    self.position_ += self.bytes_.copy(reinterpret_cast<char*>(destination), count, self.position_);
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& error = static_cast<Decoder*>(png_get_error_ptr(png))->error_;
    std::string_view(message).copy(error.data(), error.size() - 1);
    png_longjmp(png, 1);
  }

  /// Warnings are about metadata, such as colour profiles, which is not used.
  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  std::string bytes_;
  std::size_t position_ = 0;
  std::array<char, 256> error_{};
  int passes_ = 1;
  png_structp png_;
  png_infop info_;
};

}  // namespace

AnyArray read_png(InputFile& file) { return Decoder(file.read(file.bytes_left())).decode(); }

void write_png(const std::filesystem::path& path, const batten::Array<std::uint8_t>& image) {
  constexpr std::array<png_uint_32, 4> kFormats{PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                                PNG_FORMAT_RGBA};
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.height = static_cast<png_uint_32>(image.shape()[0]);
  header.width = static_cast<png_uint_32>(image.shape()[1]);
  header.format = kFormats.at(static_cast<std::size_t>(image.shape()[2] - 1));

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot encode " + path.string() + ": " + header.message);
  }
  bytes.resize(size);
  write_file(path, {bytes});
}

}  // namespace example
