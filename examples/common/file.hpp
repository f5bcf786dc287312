// Binary files whose every failure is a std::runtime_error that names the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <string_view>

namespace example {

/// Its messages leave the path for the caller to add.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] std::uintmax_t bytes_left() const { return bytes_left_; }

  /// Up to `count` of the next bytes, which stay unread.
  [[nodiscard]] std::string peek(std::size_t count);

  /// Throws unless `count` bytes are left. Call it before allocating what a header asks for.
  void expect(std::uintmax_t count) const;

  void read(void* destination, std::size_t count);
  [[nodiscard]] std::string read(std::size_t count);

 private:
  std::ifstream stream_;
  std::uintmax_t bytes_left_ = 0;
};

/// Writes the parts one after another, in place of any file that is there.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

}  // namespace example
