// The vocabulary that every subject shares: views, arrays, executors and errors.
#pragma once

#include <batten/core/array.hpp>
#include <batten/core/coordinate_arrays.hpp>
#include <batten/core/error.hpp>
#include <batten/core/executor.hpp>
#include <batten/core/half.hpp>
#include <batten/core/memory.hpp>
#include <batten/core/shape.hpp>
#include <batten/core/streaming.hpp>
#include <batten/core/view.hpp>
