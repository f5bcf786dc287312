// Image resizing with the bytes that Pillow or OpenCV gives, and a model's preprocessing in one
// call.
//
// `images` is an array of shape (height, width), (height, width, channels) or (count, height,
// width, channels), with any strides and 1 to 4 channels. Or it is a list, such as a std::vector of
// views, of single images that may differ in size but in nothing else. The type is uint8, uint16 or
// float32, or for Pillow also int32.
//
// On a GPU, a call waits if it meets a size whose weights are not in the cache.
#pragma once

#include <batten/core.hpp>
#include <batten/image/options.hpp>
#include <batten/image/resize.hpp>
