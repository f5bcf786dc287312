// The exceptions that batten throws. After any of them the executor still works, except that a
// CudaError may mean that CUDA has lost the device.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

#include <batten/version.hpp>

namespace batten {

/// A caller's mistake. The message names the argument and its value. No output has been touched.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A CUDA call failed. The message names the call and gives CUDA's reason.
class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A CUDA executor was asked of a build without CUDA, or of a machine without a usable device.
class BackendUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A progress callback returned false. The input is as it was, and the output may be partly
/// written.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Host or device memory ran out. The message gives the size. No output has been touched, unless
/// the call went by blocks.
class OutOfMemory : public std::bad_alloc {
 public:
  /// `message` is what what() gives.
  explicit OutOfMemory(const std::string& message) : message_(message) {}

  /// Says which memory ran out, and how many bytes were asked for.
  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Unlike std::string, it is copied without throwing.
};

}  // namespace batten
