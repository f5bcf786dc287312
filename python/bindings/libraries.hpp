// What every call asks of an array library. batten._libraries has the rest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "bindings.hpp"

namespace batten::python {

class Library {
 public:
  Library() = default;
  virtual ~Library() = default;
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  /// A CUDA device's number, or kCpu.
  [[nodiscard]] virtual int device(nb::handle array) const = 0;

  /// If not, its arrays may be in use on streams that batten cannot see, so a GPU call waits.
  [[nodiscard]] virtual bool has_streams() const { return false; }
  [[nodiscard]] virtual StreamHandle stream(int /*device*/) const { return 0; }

  [[nodiscard]] virtual Operand read(nb::handle array, int device, StreamHandle stream) const = 0;
  [[nodiscard]] virtual Operand write(nb::handle array, int device, StreamHandle stream) const = 0;

  /// Whether `value` is an array of this library's own class, which write() can take as it is. It
  /// may say no of one that is.
  [[nodiscard]] virtual bool owns(nb::handle /*value*/) const { return false; }

  [[nodiscard]] virtual Operand empty(nb::handle like, nb::handle shape, nb::handle dtype,
                                      int device) const = 0;

  /// The owner of an operand from empty(), as an array of the same kind as `like`.
  [[nodiscard]] virtual nb::object result(nb::handle /*like*/, nb::handle filled) const {
    return nb::borrow(filled);
  }
};

/// It lasts as long as the process.
[[nodiscard]] const Library& library_of(nb::handle array);

/// The library of NumPy arrays, lists and numbers.
[[nodiscard]] const Library& numpy();

/// Whether `value` is a tensor that PyTorch's autograd is following. It is quick, and may say no
/// of one that is: a subclass, or any tensor before batten has met its first.
[[nodiscard]] bool surely_needs_gradient(nb::handle value);

/// Whether `value` has the attribute that Zarr, HDF5 and Dask arrays have. It is quick for others.
[[nodiscard]] bool has_chunks(nb::handle value);

template <std::size_t Size>
struct Literal {
  // NOLINTNEXTLINE(*-avoid-c-arrays): that is the type of a string literal.
  constexpr Literal(const char (&text)[Size]) : letters(std::to_array(text)) {}
  std::array<char, Size> letters;
};

/// A Python string that is made once, so that Python's cache of attributes knows it.
template <Literal Name>
nb::handle operator""_name() {
  static const nb::handle name = PyUnicode_InternFromString(Name.letters.data());
  return name;
}

}  // namespace batten::python
