// The text at the start of a .npy file, which is a Python dictionary:
//   {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
#pragma once

#include <string>
#include <string_view>

#include <batten/core/shape.hpp>

namespace example {

struct NpyHeader {
  /// The byte order, kind and size of an element, such as "<f4".
  std::string descr;
  bool fortran_order = false;
  batten::Shape shape;
};

/// Takes the keys in any order, with any spacing and either kind of quote. Throws if the text is
/// malformed, or describes records or more axes than batten takes.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view text);

[[nodiscard]] std::string format_npy_header(const NpyHeader& header);

}  // namespace example
