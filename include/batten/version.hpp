// batten's version, and the C++ standard that its headers need.
#pragma once

#if __cplusplus <= 201703L
// After an #error, a compiler goes on to thousands more. A file that is missing stops it at once.
#include "batten needs C++20, so compile with -std=c++20 or later"
#endif

/// The first number of batten's version.
#define BATTEN_VERSION_MAJOR 0
/// The second number of batten's version.
#define BATTEN_VERSION_MINOR 2
/// The third number of batten's version.
#define BATTEN_VERSION_PATCH 0
