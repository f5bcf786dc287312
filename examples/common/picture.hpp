#pragma once

#include <cstdint>
#include <span>

#include "common/any_array.hpp"

namespace example {

/// A picture of two arrays of one rank, in the form that write_png takes. It shows their first two
/// axes at the middle of the others, or with `is_image` in all their channels. The left one sets
/// the range of brightness for both. Complex values show their real part.
[[nodiscard]] batten::Array<std::uint8_t> side_by_side(const AnyArray& left, const AnyArray& right,
                                                       bool is_image);

/// A picture of one or more images of one shape, in rows of `columns`. The first sets the range of
/// brightness for all.
[[nodiscard]] batten::Array<std::uint8_t> contact_sheet(std::span<const AnyArray> images,
                                                        batten::Index columns);

}  // namespace example
