#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <batten/core/shape.hpp>

namespace batten {

/// How the input continues past its ends, shown for the samples a b c d.
enum class Mode : std::uint8_t {
  constant,       ///< cval outside [0, n - 1], with no blending.
  grid_constant,  ///< k k k | a b c d | k k k, where k is cval.
  nearest,        ///< a a a | a b c d | d d d
  mirror,         ///< d c b | a b c d | c b a
  reflect,        ///< c b a | a b c d | d c b
  grid_mirror,    ///< The same as reflect.
  wrap,           ///< Period n - 1: the first and last samples share a position.
  grid_wrap,      ///< b c d | a b c d | a b c
};

/// The mode that SciPy calls `name`, such as "grid-wrap". Throws InvalidArgument.
[[nodiscard]] Mode parse_mode(std::string_view name);

/// SciPy's name for the mode.
[[nodiscard]] std::string_view to_string(Mode mode);

/// For every call that has no options of its own. The other option types give their fields the same
/// meaning.
struct SampleOptions {
  /// The degree of the spline, 0 to 5.
  int order = 3;
  Mode mode = Mode::constant;
  /// The value outside the input, and at a NaN or infinite position. Real unless the input is not.
  std::complex<double> cval = 0.0;
  /// False if the input already holds spline coefficients. It matters from order 2 up.
  bool prefilter = true;
  /// Lets samples and weights be float32, unless the input is float64. Positions stay float64.
  bool allow_float32 = false;
  /// The axes to interpolate along, in the order that the parameters list them. Empty means all.
  /// The others are a batch or channels.
  Axes axes{};
  /// At order 3, takes Keys' cubic convolution with this parameter in place of the B-spline. It has
  /// no prefilter. -0.5 is Catmull-Rom, as in scikit-image, and -0.75 is OpenCV's and PyTorch's.
  std::optional<double> keys{};
  /// If not empty, replaces `cval` with one value for each index along the last of the axes that
  /// are not interpolated.
  std::vector<std::complex<double>> channel_cvals{};
  /// Gives each item along the input's axis 0 its own matrix, offsets, shifts, coordinates or
  /// displacement, whose arrays then have that axis in front. Empty `axes` mean all the others.
  bool batched = false;
};

struct ZoomOptions {
  int order = 3;
  Mode mode = Mode::constant;
  std::complex<double> cval = 0.0;
  bool prefilter = true;
  /// Aligns the outer edges of the end samples, not their centres.
  bool grid_mode = false;
  /// Keeps the last position from rounding past the last sample. SciPy lets it, and then fills
  /// that plane with cval under `constant` and with the first plane under `wrap`.
  bool keep_edge = false;
  bool allow_float32 = false;
  Axes axes{};
  std::optional<double> keys{};
  std::vector<std::complex<double>> channel_cvals{};
};

struct RotateOptions {
  int order = 3;
  Mode mode = Mode::constant;
  std::complex<double> cval = 0.0;
  bool prefilter = true;
  /// Grows the output to hold the whole turned input.
  bool reshape = true;
  bool allow_float32 = false;
  /// The two axes of the plane of rotation, in either order.
  Axes axes{1, 0};
  std::optional<double> keys{};
  std::vector<std::complex<double>> channel_cvals{};
};

struct SplineFilterOptions {
  int order = 3;
  Mode mode = Mode::mirror;
  bool allow_float32 = false;
  /// For spline_filter. spline_filter1d takes its one axis as a parameter.
  Axes axes{};
};

}  // namespace batten
