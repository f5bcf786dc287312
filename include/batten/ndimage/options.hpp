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

/// How a map of labels is sampled at order 1. A label's score at a point is the sum of the weights
/// of the taps that hold it.
enum class Labels : std::uint8_t {
  none,      ///< The samples are numbers.
  nearest,   ///< The highest score. In a tie, the nearest sample's label, or else the lowest.
  lowest,    ///< The highest score. In a tie, the lowest label.
  majority,  ///< The highest label that scores at least a half, or else 0.
};

/// The rule of that name, such as "lowest". Throws InvalidArgument.
[[nodiscard]] Labels parse_labels(std::string_view name);

/// What samples that are not finite do.
enum class NanPolicy : std::uint8_t {
  propagate,  ///< A prefilter spreads them far along each axis.
  local,      ///< The outputs whose taps touch one are NaN, and all others are finite.
};

/// Whose edges and rounding a call has.
enum class SampleLike : std::uint8_t {
  scipy,  ///< scipy.ndimage.
  /// ITK's Resample. A point is inside up to half a sample past the end samples, and else gets
  /// cval. Integers are truncated. It takes the place of a mode, which must be left as `constant`.
  itk,
};

/// The options of shift, the warps, Spline and every other call that has none of its own.
struct SampleOptions {
  /// The degree of the spline, 0 to 5.
  int order = 3;
  /// How the input continues past its ends.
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
  /// Takes the input, which holds integers, as a map of labels. It needs order 1. cval is a label.
  Labels labels = Labels::none;
  /// How far a sample that is not finite spreads.
  NanPolicy nan_policy = NanPolicy::propagate;
  /// Whose edges and rounding the call has.
  SampleLike like = SampleLike::scipy;
};

/// The options of zoom and zoom_to.
struct ZoomOptions {
  int order = 3;                    ///< As in SampleOptions.
  Mode mode = Mode::constant;       ///< As in SampleOptions.
  std::complex<double> cval = 0.0;  ///< As in SampleOptions.
  bool prefilter = true;            ///< As in SampleOptions.
  /// Aligns the outer edges of the end samples, not their centres.
  bool grid_mode = false;
  /// Keeps the last position from rounding past the last sample. SciPy lets it, and then fills
  /// that plane with cval under `constant` and with the first plane under `wrap`.
  bool keep_edge = false;
  bool allow_float32 = false;                         ///< As in SampleOptions.
  Axes axes{};                                        ///< As in SampleOptions.
  std::optional<double> keys{};                       ///< As in SampleOptions.
  std::vector<std::complex<double>> channel_cvals{};  ///< As in SampleOptions.
  Labels labels = Labels::none;                       ///< As in SampleOptions.
  NanPolicy nan_policy = NanPolicy::propagate;        ///< As in SampleOptions.
};

/// The options of rotate.
struct RotateOptions {
  int order = 3;                    ///< As in SampleOptions.
  Mode mode = Mode::constant;       ///< As in SampleOptions.
  std::complex<double> cval = 0.0;  ///< As in SampleOptions.
  bool prefilter = true;            ///< As in SampleOptions.
  /// Grows the output to hold the whole turned input.
  bool reshape = true;
  bool allow_float32 = false;  ///< As in SampleOptions.
  /// The two axes of the plane of rotation, in either order.
  Axes axes{1, 0};
  std::optional<double> keys{};                       ///< As in SampleOptions.
  std::vector<std::complex<double>> channel_cvals{};  ///< As in SampleOptions.
  Labels labels = Labels::none;                       ///< As in SampleOptions.
  NanPolicy nan_policy = NanPolicy::propagate;        ///< As in SampleOptions.
};

/// The options of spline_filter and spline_filter1d.
struct SplineFilterOptions {
  int order = 3;               ///< As in SampleOptions.
  Mode mode = Mode::mirror;    ///< As in SampleOptions.
  bool allow_float32 = false;  ///< As in SampleOptions.
  /// For spline_filter. spline_filter1d takes its one axis as a parameter.
  Axes axes{};
};

/// The options of gaussian_filter. Each list has one entry, or one for each of `axes`.
struct GaussianOptions {
  /// Which derivative of the Gaussian to take. Empty means none.
  PerAxis<int> order{};
  /// As in SciPy's filters, `constant` acts as `grid_constant`, and `wrap` as `grid_wrap`.
  Mode mode = Mode::reflect;
  std::complex<double> cval = 0.0;  ///< The value outside the input under a constant mode.
  /// The kernel ends at this many times sigma.
  double truncate = 4;
  /// Where it is given, the kernel ends at this many samples instead.
  PerAxis<std::optional<Index>> radius{};
  bool allow_float32 = false;  ///< As in SampleOptions.
  Axes axes{};                 ///< As in SampleOptions.
  /// If not empty, replaces `mode`.
  PerAxis<Mode> axis_modes{};
};

/// The options of rescale_to. The defaults are those of scikit-image's resize with preserve_range.
struct RescaleOptions {
  int order = 1;  ///< As in SampleOptions.
  /// `constant` acts as `grid_constant`, and `wrap` as `grid_wrap`.
  Mode mode = Mode::mirror;
  double cval = 0;  ///< The value outside the input under a constant mode.
  /// Keeps each item of the result within the range of its input, apart from NaNs. An item is an
  /// index along the axes that `axes` leaves out. Under a constant mode, the range also takes in
  /// cval if the result reaches that.
  bool clip = true;
  /// Divides integers by the greatest of their type, and raises any below -1 to that. cval is in
  /// those units, and the output is float or double.
  bool unit_range = false;
  /// Whether to smooth first, with a Gaussian that ends at 4 sigma.
  bool anti_aliasing = true;
  /// One number, or one for each of `axes`. If empty, an axis that shrinks by f has (f - 1) / 2.
  PerAxis<double> sigma{};
  bool allow_float32 = false;  ///< As in SampleOptions.
  Axes axes{};                 ///< As in SampleOptions.
  /// The smoothing's mode, if it differs. Both modes must then be reflections or `nearest`.
  std::optional<Mode> smoothing_mode{};
};

/// The options of local_mean_to.
struct LocalMeanOptions {
  /// Aligns the outer edges of the end samples, not their centres.
  bool grid_mode = true;
  /// As in RescaleOptions.
  bool unit_range = false;
  bool allow_float32 = false;  ///< As in SampleOptions.
  Axes axes{};                 ///< As in SampleOptions.
};

/// The options of block_mean.
struct BlockMeanOptions {
  double cval = 0;             ///< What fills up the blocks at the far ends.
  bool allow_float32 = false;  ///< As in SampleOptions.
  Axes axes{};                 ///< As in SampleOptions.
};

/// The options of resize_argmax.
struct ArgmaxOptions {
  bool allow_float32 = false;  ///< As in SampleOptions.
};

}  // namespace batten
