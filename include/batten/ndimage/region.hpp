// Computing one block of an output from just the input that it needs.
#pragma once

#include <utility>

#include <batten/core/array.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// A box of an array: `shape` elements from `origin` on.
struct Region {
  Shape origin;  ///< The index of its first element.
  Shape shape;   ///< Its extent along each axis.
};

/// The indices [begin, end) of an axis, less those in [gap_begin, gap_end). There is a gap only
/// where a wrapping mode needs both ends of the axis. Else both of its bounds equal `end`.
struct AxisRange {
  Index begin = 0;      ///< The first index.
  Index gap_begin = 0;  ///< The first index that is left out.
  Index gap_end = 0;    ///< One past the last index that is left out.
  Index end = 0;        ///< One past the last index.

  /// The number of indices.
  [[nodiscard]] Index size() const { return (end - begin) - (gap_end - gap_begin); }

  /// Whether all four bounds are equal.
  friend bool operator==(const AxisRange&, const AxisRange&) = default;
};

/// The part of an input that a region needs. A block of the input holds just those elements, in
/// their order, with any gap closed.
struct InputRegion {
  PerAxis<AxisRange> axes;  ///< The indices along each axis.

  /// The shape of the block.
  [[nodiscard]] Shape shape() const {
    Shape extents;
    for (const AxisRange& axis : axes) extents.push_back(axis.size());
    return extents;
  }
};

namespace detail::ndimage {

[[nodiscard]] const Shape& input_shape(const Operation& operation);
[[nodiscard]] const Shape& output_shape(const Operation& operation);
[[nodiscard]] InputRegion input_region(const Operation& operation, const Region& region);

/// No region of that shape needs a block larger than this.
[[nodiscard]] Shape largest_block(const Operation& operation, const Shape& region);

void take_block(const Executor& executor, const Operation& operation, const AnyView& input,
                const Region& region, const AnyView& block);
void compute_region(const Executor& executor, const Operation& operation, const AnyView& block,
                    const Region& region, const AnyView& output);

}  // namespace detail::ndimage

/// An operation, on an input of a given shape that need never be in one place. Positions
/// are those of the whole array, and a region keeps the whole call's promises. It holds no data,
/// and is cheap to copy and safe to share between threads.
class Resampling {
 public:
  /// batten::zoom, for an input of that shape.
  [[nodiscard]] static Resampling zoom(const Shape& input, const PerAxis<double>& factors,
                                       const ZoomOptions& options = {}) {
    return Resampling(detail::ndimage::plan_zoom(input, factors, options));
  }

  /// batten::shift, for an input of that shape.
  [[nodiscard]] static Resampling shift(const Shape& input, const PerAxis<double>& shifts,
                                        const SampleOptions& options = {}) {
    return Resampling(detail::ndimage::plan_shift(input, shifts, options));
  }

  /// batten::affine_transform, for an input of that shape.
  [[nodiscard]] static Resampling affine_transform(const Shape& input, const AffineMap& map,
                                                   const SampleOptions& options = {}) {
    return Resampling(detail::ndimage::plan_affine(
        input, map, detail::ndimage::transformed_shape(input, options, map.output_shape), options));
  }

  /// batten::spline_filter, for an input of that shape.
  [[nodiscard]] static Resampling spline_filter(const Shape& input,
                                                const SplineFilterOptions& options = {}) {
    return Resampling(detail::ndimage::plan_filter(input, options));
  }

  /// batten::gaussian_filter, for an input of that shape.
  [[nodiscard]] static Resampling gaussian_filter(const Shape& input, const PerAxis<double>& sigma,
                                                  const GaussianOptions& options = {}) {
    return Resampling(detail::ndimage::plan_gaussian(input, sigma, options));
  }

  /// batten::rescale_to, for an input of that shape. options.clip must be off, since a region does
  /// not know the range of the whole input.
  [[nodiscard]] static Resampling rescale_to(const Shape& input, const Shape& extents,
                                             const RescaleOptions& options = {.clip = false}) {
    return Resampling(detail::ndimage::plan_rescale(input, extents, options));
  }

  /// batten::local_mean_to, for an input of that shape.
  [[nodiscard]] static Resampling local_mean_to(const Shape& input, const Shape& extents,
                                                const LocalMeanOptions& options = {}) {
    return Resampling(detail::ndimage::plan_local_mean(input, extents, options));
  }

  /// batten::block_mean, for an input of that shape.
  [[nodiscard]] static Resampling block_mean(const Shape& input, const Shape& block,
                                             const BlockMeanOptions& options = {}) {
    return Resampling(detail::ndimage::plan_block_mean(input, block, options));
  }

  /// The shape of the whole input.
  [[nodiscard]] const Shape& input_shape() const {
    return detail::ndimage::input_shape(*operation_);
  }
  /// The shape of the whole output.
  [[nodiscard]] const Shape& output_shape() const {
    return detail::ndimage::output_shape(*operation_);
  }

  /// The part of the input that a region of the output needs.
  [[nodiscard]] InputRegion input_region(const Region& region) const {
    return detail::ndimage::input_region(*operation_, region);
  }

  /// Copies the block that a region needs out of the whole input, into the executor's memory.
  template <ArrayLike Input>
  [[nodiscard]] Array<ElementOf<Input>> take(const Executor& executor, const Input& input,
                                             const Region& region) const {
    Array<ElementOf<Input>> block(executor, input_region(region).shape());
    detail::ndimage::take_block(executor, *operation_, detail::as_input(input), region,
                                detail::as_output(block));
    return block;
  }

  /// Computes a region from the block of the input that it needs.
  template <ArrayLike Block, ArrayLike Output>
  void compute(const Executor& executor, const Block& block, const Region& region,
               Output&& output) const {
    detail::ndimage::compute_region(executor, *operation_, detail::as_input(block), region,
                                    detail::as_output(output));
  }

 private:
  explicit Resampling(detail::ndimage::SharedOperation operation)
      : operation_(std::move(operation)) {}

  detail::ndimage::SharedOperation operation_;
};

}  // namespace batten
