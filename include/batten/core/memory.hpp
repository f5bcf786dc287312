#pragma once

#include <cstddef>
#include <cstdint>

#include <batten/version.hpp>

struct CUstream_st;

namespace batten {

/// The same type as cudaStream_t. A null stream is CUDA's legacy default stream.
using Stream = CUstream_st*;

/// Where an array's elements are.
enum class MemorySpace : std::uint8_t {
  host,    ///< Ordinary or page-locked memory, which the CPU reads.
  device,  ///< A GPU's memory.
};

/// Where an executor gets its scratch and the arrays that it returns. Implement it to plug in
/// another allocator. It must be safe to call from several threads.
class MemoryResource {
 public:
  virtual ~MemoryResource() = default;

  /// Returns `bytes` > 0 bytes, aligned to at least 16, that work on `stream` may use. Throws if
  /// it cannot.
  [[nodiscard]] virtual void* allocate(std::size_t bytes, Stream stream) = 0;

  /// Work that is already on `stream` may still use the memory.
  virtual void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept = 0;

  /// Gives unused memory back to the system.
  virtual void trim() {}
};

}  // namespace batten
