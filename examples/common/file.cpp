#include "common/file.hpp"

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace example {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) {
    throw std::runtime_error("this is a pipe or a device, not a file");
  }
  bytes_left_ = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  stream_.open(path, std::ios::binary);
  if (!stream_) throw std::runtime_error(last_system_error());
}

std::string InputFile::peek(std::size_t count) {
  const auto start = stream_.tellg();
  std::string bytes = read(std::min<std::uintmax_t>(count, bytes_left_));
  stream_.seekg(start);
  bytes_left_ += bytes.size();
  return bytes;
}

void InputFile::expect(std::uintmax_t count) const {
  if (count <= bytes_left_) return;
  throw std::runtime_error("the file is truncated: " + std::to_string(count) +
                           " bytes should follow, but " + std::to_string(bytes_left_) + " do");
}

void InputFile::read(void* destination, std::size_t count) {
  expect(count);
  stream_.read(static_cast<char*>(destination), static_cast<std::streamsize>(count));
  if (!stream_) throw std::runtime_error("the file could not be read to its end");
  bytes_left_ -= count;
}

std::string InputFile::read(std::size_t count) {
  expect(count);
  std::string bytes(count, '\0');
  read(bytes.data(), count);
  return bytes;
}

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts) {
  std::ofstream stream(path, std::ios::binary);
  for (const std::string_view part : parts) stream << part;
  if (stream) stream.close();
  if (!stream) {
    throw std::runtime_error("cannot write " + path.string() + ": " + last_system_error());
  }
}

}  // namespace example
