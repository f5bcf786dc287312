#pragma once

#include <cstdint>

#include <batten/core.hpp>

namespace example {

/// A made-up scan of a head, in host memory. `shape` is (front to back, left to right, bottom to
/// top), with an optional fourth axis of volumes in which each tissue fades at its own rate.
[[nodiscard]] batten::Array<std::uint8_t> head_phantom(const batten::Shape& shape);

}  // namespace example
