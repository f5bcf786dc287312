// All of batten that compiles with a plain C++20 compiler.
#pragma once

#include <batten/core.hpp>
#include <batten/image.hpp>
#include <batten/interpolate.hpp>
#include <batten/ndimage.hpp>
#include <batten/nufft.hpp>
