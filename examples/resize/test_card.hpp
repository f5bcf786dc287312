#pragma once

#include <cstdint>

#include <batten/core.hpp>

namespace resize {

/// A square RGB picture of rings that grow finer outwards. A filter that shrinks it without
/// averaging shows false rings, and one that averages shows plain colour in their place.
[[nodiscard]] batten::Array<std::uint8_t> make_test_card(batten::Index side);

}  // namespace resize
