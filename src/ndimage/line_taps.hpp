// The rows of a LineRule's matrix, in float64 on the host.
#pragma once

#include <vector>

#include <batten/ndimage/detail/stencil.hpp>

#include "src/ndimage/line_rule.hpp"

namespace batten::detail::ndimage {

/// The weights of neighbouring inputs, from `first` on.
struct Window {
  Index first = 0;
  std::vector<double> weights{};

  [[nodiscard]] Index end() const { return first + std::ssize(weights); }

  /// It grows as far as it must.
  void add(Index index, double weight);
};

/// The index that stands for the same one on a periodic line of that length, and is nearest to x.
[[nodiscard]] Index nearest_alias(Index index, Index length, double x);

class LineTaps {
 public:
  explicit LineTaps(const LineRule& rule);

  /// What the taps past the ends stand for.
  [[nodiscard]] Extension extension() const;

  /// The taps of one output.
  [[nodiscard]] Window row(Index output) const;

 private:
  /// Taps within the line, unless it is periodic, and the weight of cval.
  struct Folded {
    Window window;
    std::optional<double> fill;
  };

  [[nodiscard]] Folded sampled(Index output) const;
  [[nodiscard]] Folded spline_taps(Index output) const;
  [[nodiscard]] Window mean_taps(Index output) const;
  static void fold(Folded& taps, Index length, Extension extension);

  const LineRule& rule_;
  int pad_;
  SampleSpace space_{};
  Window prefilter_;
  Window gaussian_;
};

}  // namespace batten::detail::ndimage
