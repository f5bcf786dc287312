#include "common/npy.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "common/npy_header.hpp"

namespace example {
namespace {

constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = std::endian::native == std::endian::little ? '>' : '<';

template <class T>
constexpr std::string_view kind_name() {
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? "int" : "uint";
  return kIsComplex<T> ? "complex" : "float";
}

/// A descr without its byte order, such as "f4".
template <class T>
std::string type_code() {
  return kind_name<T>().front() + std::to_string(sizeof(T));
}

/// An empty array of the type that descr names.
template <std::size_t Alternative = 0>
AnyArray array_for(const std::string& descr) {
  const std::string code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  if constexpr (Alternative < std::variant_size_v<AnyArray>) {
    using Candidate = std::variant_alternative_t<Alternative, AnyArray>;
    if (code == type_code<typename Candidate::value_type>()) return Candidate();
    return array_for<Alternative + 1>(descr);
  } else {
    if (code.starts_with('O')) throw std::runtime_error("the array holds objects, not numbers");
    throw std::runtime_error("dtype '" + descr + "' is not supported; convert it with astype");
  }
}

NpyHeader read_header(InputFile& file) {
  if (file.read(kNpySignature.size()) != kNpySignature) {
    throw std::runtime_error("this is not a .npy file");
  }
  const int version = static_cast<unsigned char>(file.read(2).front());
  if (version < 1 || version > 3) {
    throw std::runtime_error(".npy version " + std::to_string(version) + " is not 1, 2 or 3");
  }
  std::size_t length = 0;
  unsigned shift = 0;
  for (const char byte : file.read(version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return parse_npy_header(file.read(length));
}

void reverse_each_word(std::span<unsigned char> bytes, std::size_t word_size) {
  for (std::size_t start = 0; start < bytes.size(); start += word_size) {
    std::ranges::reverse(bytes.subspan(start, word_size));
  }
}

/// The elements in the file's order, under the shape given.
template <class T>
batten::Array<T> read_elements(InputFile& file, const batten::Shape& shape, bool swap_bytes) {
  const std::size_t size = static_cast<std::size_t>(batten::element_count(shape)) * sizeof(T);
  file.expect(size);
  batten::Array<T> array(batten::cpu(), shape);
  const std::span bytes(reinterpret_cast<unsigned char*>(array.data()), size);
  file.read(bytes.data(), size);
  if (swap_bytes) reverse_each_word(bytes, kIsComplex<T> ? sizeof(T) / 2 : sizeof(T));
  if constexpr (std::is_same_v<T, bool>) {
    // NumPy takes any byte but 0 for True, where C++ allows only 1.
    for (unsigned char& byte : bytes) byte = byte != 0 ? 1 : 0;
  }
  return array;
}

template <class T>
batten::Array<T> read_array(InputFile& file, const NpyHeader& header) {
  const bool swap_bytes = header.descr.starts_with(kForeignOrder);
  if (!header.fortran_order) return read_elements<T>(file, header.shape, swap_bytes);
  // Fortran order is row-major order with the axes reversed.
  batten::Shape shape;
  batten::Axes reversed;
  for (int axis = header.shape.size() - 1; axis >= 0; --axis) {
    shape.push_back(header.shape[axis]);
    reversed.push_back(axis);
  }
  const batten::Array<T> stored = read_elements<T>(file, shape, swap_bytes);
  return batten::upload(batten::cpu(), stored.view().transpose(reversed));
}

/// Everything before the elements in version 1, padded to the 64 bytes that NumPy aligns them to.
std::string preamble(const NpyHeader& header) {
  constexpr std::size_t kFixedBytes = kNpySignature.size() + 4;
  std::string text = format_npy_header(header);
  text.append(63 - (kFixedBytes + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(kNpySignature) + version_and_length + text;
}

}  // namespace

AnyArray read_npy(InputFile& file) {
  const NpyHeader header = read_header(file);
  AnyArray array = array_for(header.descr);
  if (header.shape.empty()) throw std::runtime_error("the array is a single number, of rank 0");
  if (batten::element_count(header.shape) == 0) {
    throw std::runtime_error("the array is empty: its shape is " + batten::to_string(header.shape));
  }
  std::visit([&]<class T>(batten::Array<T>& typed) { typed = read_array<T>(file, header); }, array);
  return array;
}

void write_npy(const std::filesystem::path& path, const AnyArray& array) {
  const auto write = [&]<class T>(const batten::Array<T>& typed) {
    const std::string_view elements(reinterpret_cast<const char*>(typed.data()),
                                    static_cast<std::size_t>(typed.size()) * sizeof(T));
    write_file(path, {preamble({kNativeOrder + type_code<T>(), false, typed.shape()}), elements});
  };
  std::visit(write, array);
}

std::string dtype_name(const AnyArray& array) {
  const auto name = []<class T>(const batten::Array<T>& /*typed*/) {
    const std::string bits = std::is_same_v<T, bool> ? "" : std::to_string(8 * sizeof(T));
    return std::string(kind_name<T>()) + bits;
  };
  return std::visit(name, array);
}

}  // namespace example
