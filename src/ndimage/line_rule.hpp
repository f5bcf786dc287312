// What is done to each line along an axis: it is smoothed, and then sampled. The two make one table
// of taps.
#pragma once

#include <cstdint>
#include <optional>

#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/line_filter.hpp>

#include "src/core/table_cache.hpp"

namespace batten::detail::ndimage {

/// A Gaussian, or one of its derivatives. With a sigma of 0 it does nothing.
struct Smoothing {
  double sigma = 0;
  int derivative = 0;
  Index radius = 0;
  Extension extension = Extension::clamp;

  friend auto operator<=>(const Smoothing&, const Smoothing&) = default;
};

enum class Sampling : std::uint8_t {
  none,
  spline,        ///< At the positions of the map.
  cell_means,    ///< The mean over each output's cell, with the outer edges aligned.
  centre_means,  ///< The same with the centres of the end cells aligned.
  block_means,   ///< Of map.scale inputs each. The last block is filled up with cval.
};

/// All that a table depends on.
struct LineRule {
  Index inputs = 0;
  Index outputs = 0;
  Smoothing smoothing{};
  Sampling sampling = Sampling::none;
  AxisMap map{};  ///< Where each output lies, for any kind of sampling.

  // For a spline.
  int order = 0;
  Mode mode = Mode::nearest;
  std::optional<double> keys{};
  bool prefilter = false;
  int pad = 0;  ///< Without a prefilter, how many of the inputs at each end are a prefilter's pad.

  /// Whether the table takes the outputs to the inputs. It then counts cval as 0.
  bool is_transposed = false;

  /// The rows that the table has. A transposed one has all.
  Index first_kept = 0;
  Index kept = 0;

  bool is_float = false;

  /// How far from an output's position its taps may lie.
  [[nodiscard]] Index reach() const;

  /// A bound on the taps of a row, before any transposition.
  [[nodiscard]] Index most_taps() const;

  /// How many times too large the table's results are. A block's weights are a power of two, so
  /// that its sum is exact where it can be, and is divided only once.
  [[nodiscard]] double gain() const;

  [[nodiscard]] bool is_periodic() const;

  /// Whether each row is the one before, moved on.
  [[nodiscard]] bool is_convolution() const {
    return sampling == Sampling::none || sampling == Sampling::block_means;
  }

  friend auto operator<=>(const LineRule&, const LineRule&) = default;
};

/// The rule for one axis of an array.
struct AxisRule {
  int axis = 0;
  LineRule rule{};
};

/// The Layout of a TapTable.
class TapLayout {
 public:
  using Rule = LineRule;
  using Table = TapTable;

  /// Throws InvalidArgument for a transposed table that would be too large.
  TapLayout(const LineRule& rule, const Executor& executor, TableBytes& bytes);

  [[nodiscard]] TapTable in(const std::byte* memory) const;

 private:
  TapTable table_{};
  Index rows_;
  Index weights_;
};

}  // namespace batten::detail::ndimage
