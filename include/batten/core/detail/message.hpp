#pragma once

#include <sstream>
#include <string>

#include <batten/core/error.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

template <class... Parts>
[[nodiscard]] std::string message(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

/// Throws InvalidArgument, with the parts joined as its message, unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    throw InvalidArgument(message(parts...));
  }
}

}  // namespace batten::detail
