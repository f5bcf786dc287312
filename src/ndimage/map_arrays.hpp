// The matrix and offsets of a call, wherever they lie, and the positions that they give.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <batten/core/detail/storage.hpp>
#include <batten/ndimage/detail/positions.hpp>

#include "src/ndimage/arguments.hpp"

namespace batten::detail::ndimage {

/// A caller's description of a map, or of one for each item. An array on the host is dense float64.
struct MapArrays {
  bool is_projective = false;
  std::optional<AnyView> matrix{};   ///< A shift has none.
  std::optional<AnyView> offsets{};  ///< For a shift, the shifts.
  PerAxis<double> offset = 0.0;      ///< What stands for `offsets` if there are none.

  [[nodiscard]] bool is_on_host() const;

  /// What the caller knows the offsets as.
  [[nodiscard]] std::string_view offsets_name() const { return matrix ? "offset" : "shift"; }
};

/// A call's MapArrays, with copies in place of those that lie in the wrong place.
class MapCopies {
 public:
  /// All on the host. Waits.
  [[nodiscard]] static MapCopies on_host(const Executor& executor, const MapArrays& arrays);

  /// All in the executor's memory, and apart from `output`. It does not wait.
  [[nodiscard]] static MapCopies for_kernels(const Executor& executor, const MapArrays& arrays,
                                             const AnyView& output);

  [[nodiscard]] const MapArrays& arrays() const { return arrays_; }

  /// For arrays on the host.
  [[nodiscard]] bool is_finite() const;

 private:
  /// copy(array) gives the Storage that replaces an array, or else nothing.
  template <class Copy>
  MapCopies(const MapArrays& arrays, Copy copy);

  MapArrays arrays_;
  std::vector<Storage> copies_;
};

/// The positions of points with `point_rank` axes, whose maps are stored in those arrays. Throws
/// InvalidArgument for a wrong shape, and for wrong numbers in an array on the host.
[[nodiscard]] Positions stored_positions(const MapArrays& arrays, const Shape& input,
                                         const Settings& settings, int point_rank);

}  // namespace batten::detail::ndimage
