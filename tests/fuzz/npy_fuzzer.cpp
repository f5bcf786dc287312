// The .npy reader refuses a file, or gives an array that is written and read back unchanged.
#include <string>
#include <string_view>

#include "common/npy.hpp"
#include "tests/fuzz/array_files.hpp"

namespace batten::fuzz {
namespace {

/// An input that starts with a brace has a header as its first line. It gets the signature and the
/// length here, so that a mutation may resize the header.
std::string file_from(std::string_view input) {
  if (!input.starts_with('{')) return std::string(input);
  const std::size_t length = input.find('\n') + 1;
  const std::string version_and_length{1, 0, static_cast<char>(length % 256),
                                       static_cast<char>(length / 256)};
  return std::string(example::kNpySignature) + version_and_length + std::string(input);
}

void check(std::string_view input) {
  const std::string file = file_from(input);
  const auto array = read_array(file);
  if (!array || !file.starts_with(example::kNpySignature)) return;
  require(!bytes_of(*array).empty(), "the array is empty");
  require(bytes_of(*array).size() < file.size(), "the array is larger than its file");

  example::write_npy(scratch_file(), *array);
  const example::AnyArray again = example::read_input(scratch_file()).array;
  require(again.index() == array->index() &&
              example::shape_of(again) == example::shape_of(*array) &&
              bytes_of(again) == bytes_of(*array),
          "the array changed on being written and read");
}

}  // namespace
}  // namespace batten::fuzz

BATTEN_FUZZ(batten::fuzz::check)
