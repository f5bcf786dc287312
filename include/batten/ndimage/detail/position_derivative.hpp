// The job for derivatives of a gather's values with respect to its positions.
#pragma once

#include <array>
#include <type_traits>

#include <batten/ndimage/detail/point_position.hpp>
#include <batten/ndimage/detail/torch_kinks.hpp>

namespace batten::detail::ndimage {

/// A point's components are the numbers that its position is made from: its coordinates, its
/// displacement, or under a projective map its numerators and then their divisor.
///
/// The job goes with a Gather. For a gradient, it reads the gather's values as weights, and writes
/// the derivative of their dot product with the samples by each component. For a tangent, it reads
/// a change in each component, and writes the change in each sample to the gather's values.
struct PositionDerivative {
  bool is_tangent;
  bool follows_torch;        ///< At order 1, for the positions of grid_sample.
  const double* more_cvals;  ///< All the cvals, if they are too many for the gather, and else null.

  Target components;  ///< Its strides count bytes.
  Index item_stride;
  Index component_stride;
  std::array<Index, kMaxRank> point_strides;
};

/// Above this order, and on a CPU, a PositionDerivative is computed in float64 only.
inline constexpr int kMostFloatDerivativeOrder = 3;

/// The points of one item of such a job. Each call takes one point, in all its channels. GatherJob
/// is a Gather, or for a gradient of the output's type, a form of one that knows its types at
/// compile time.
///
/// It holds no array, since one that a GPU indexes at run time would take the whole job with it
/// into local memory.
template <class V, class GatherJob = Gather>
class PointDifferentiator {
  using Real = typename V::Real;
  using Point = GatherPoint<V::kAxes>;
  using Position = typename V::Position;
  using Vector = std::array<Real, V::kAxes + 1>;  // Its first `rank` or component_count() count.

 public:
  /// The commonest kinds have a faster form for the interior.
  static constexpr bool kHasInterior = V::kRank >= 2 && V::kOrder <= 3;

  /// If the job has stored maps, `item_map` is that of the item.
  BATTEN_INLINE PointDifferentiator(const GatherJob& gather, const PositionDerivative& job,
                                    const PointMap* item_map, Index item)
      : job_(job), gather_(gather), item_map_(item_map), item_(item) {}

  /// That of a point's first component.
  [[nodiscard]] BATTEN_INLINE Index components_of(const PointIndices<V>& indices) const {
    Index offset = item_ * job_.item_stride;
    BATTEN_UNROLL
    for (int a = 0; a < Point::kAxes; ++a)
      offset += indices[a] * job_.point_strides[Point::kFirstAxis + a];
    return offset;
  }

  /// Takes a point unless it is at an edge, and returns whether it did.
  [[nodiscard]] BATTEN_INLINE bool take_unless_at_edge(const Point& point, Index components) const {
    if constexpr (kHasInterior) {
      const Position x = position(point);
      InteriorStencil<V, GatherJob::kHasDenseRows> stencil(gather_.space);
      const Zone zone = stencil.template place<false>(x);
      bool is_at_edge = zone == Zone::edge;
      BATTEN_UNROLL
      for (int r = 0; r < V::kAxes; ++r) is_at_edge = is_at_edge || (follows_torch() && x[r] == 0);
      if (is_at_edge) return false;
      zone == Zone::outside
          ? write_zeros(point, components)
          : take_channels(stencil, point, x, components, [](const Vector& same) { return same; });
    }
    return kHasInterior;
  }

  BATTEN_INLINE void take(const Point& point, Index components) const {
    Position x = position(point);
    Vector factors{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      const TorchSlope slope = follows_torch()
                                   ? torch_slope(x[r], gather_.space.axes[r], gather_.space.mode)
                                   : TorchSlope{x[r], 1};
      x[r] = slope.x;
      factors[r] = static_cast<Real>(slope.factor);
    }
    FoldedStencil<V> stencil;
    if (!stencil.place(gather_.space, x)) return write_zeros(point, components);
    take_channels(stencil, point, x, components, [&](Vector along_axes) {
      BATTEN_UNROLL
      for (int r = 0; r < rank(); ++r) along_axes[r] *= factors[r];
      return along_axes;
    });
  }

 private:
  static constexpr bool kIsTyped = !std::is_same_v<GatherJob, Gather>;

  /// What sum_channel asks of a job, for one channel.
  struct Channel {
    static constexpr bool kMayWriteIntegers = false;

    Source samples;
    std::array<double, 1> cvals;

    [[nodiscard]] BATTEN_INLINE Source input() const { return samples; }
  };

  [[nodiscard]] BATTEN_INLINE int rank() const { return rank_of<V>(gather_); }
  [[nodiscard]] BATTEN_INLINE bool is_projective() const {
    return gather_.kind() == PositionKind::projective;
  }
  [[nodiscard]] BATTEN_INLINE int component_count() const {
    return rank() + (is_projective() ? 1 : 0);
  }
  [[nodiscard]] BATTEN_INLINE bool follows_torch() const {
    return V::kOrder == 1 && gather_.kind() == PositionKind::displacement && job_.follows_torch;
  }
  [[nodiscard]] BATTEN_INLINE bool is_tangent() const { return !kIsTyped && job_.is_tangent; }
  [[nodiscard]] BATTEN_INLINE Target component_table() const {
    return {job_.components.data, kIsTyped ? gather_.output().type : job_.components.type};
  }

  [[nodiscard]] BATTEN_INLINE Position position(const Point& point) const {
    if (!follows_torch()) return position_of<V>(gather_, item_map_, point);
    const Position units = read_table<V>(gather_, point.table_offset);
    Position x{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      const int c = rank() - 1 - r;
      const double scale = gather_.positions.to_indices[r][c];
      const double shift = gather_.positions.map.rows[r].offset - scale;
      x[r] = gather_.table().type == ElementType::float64
                 ? torch_position<double>(units[c], scale, shift)
                 : torch_position<float>(units[c], scale, shift);
    }
    return x;
  }

  /// Where the value is simply cval, not even a weight or a change that is NaN counts.
  BATTEN_INLINE void write_zeros(const Point& point, Index components) const {
    if (!is_tangent()) return write_components(Vector{}, components);
    BATTEN_NO_UNROLL
    for (Index c = 0; c < gather_.channels.count(); ++c)
      gather_.values.write(Real{0}, point.output_offset + gather_.channels(c)[Gather::kOutput]);
  }

  /// scale(vector) multiplies each axis's entry by any factor of its slope.
  template <class Stencil, class Scale>
  BATTEN_INLINE void take_channels(const Stencil& stencil, const Point& point, const Position& x,
                                   Index components, Scale scale) const {
    Vector along_axes{};  // The change in the position, or else the gradient so far.
    if (is_tangent()) along_axes = scale(to_axes(read_components(components), point, x));
    BATTEN_NO_UNROLL
    for (Index c = 0; c < channel_count(gather_); ++c)
      take_channel(stencil, channel_of(gather_, c), point.output_offset, along_axes);
    if (!is_tangent()) write_components(from_axes(scale(along_axes), point, x), components);
  }

  template <class Stencil>
  BATTEN_INLINE void take_channel(const Stencil& stencil, const Gather::Channel& offsets,
                                  Index point_offset, Vector& along_axes) const {
    const Index cval = offsets[Gather::kCval];
    const Channel channel{gather_.input(),
                          {job_.more_cvals ? job_.more_cvals[cval] : gather_.cvals[cval]}};
    const Index at = point_offset + offsets[Gather::kOutput];
    const Source weights = gather_.output().source();
    const Real weight = is_tangent() ? 0 : weights.read<Real, 1>([at](int) { return at; })[0];
    const Sums<V> sums =
        sum_channel(channel, stencil, item_ * gather_.items.input + offsets[Gather::kInput], 0);
    Real change = 0;
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      const Real slope = sums.slopes[V::kAxes - rank() + r];
      is_tangent() ? change += slope * along_axes[r] : along_axes[r] += slope * weight;
    }
    if (is_tangent()) gather_.values.write(change, at);
  }

  /// For a projective map.
  [[nodiscard]] BATTEN_INLINE double inverse_divisor(const Point& point) const {
    if (gather_.has_stored_maps()) return 1 / item_map_->rows[rank()].at(point.indices, rank());
    return 1 / gather_.positions.map.rows[rank()].at(point.indices, rank());
  }

  /// The change in a point's position x, from those in its components.
  [[nodiscard]] BATTEN_INLINE Vector to_axes(const Vector& components, const Point& point,
                                             const Position& x) const {
    if (gather_.kind() == PositionKind::displacement) return times_to_indices(components, false);
    if (!is_projective()) return components;
    const double inverse = inverse_divisor(point);
    Vector change{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r)
      change[r] = static_cast<Real>((components[r] - x[r] * components[rank()]) * inverse);
    return change;
  }

  /// The transpose of to_axes.
  [[nodiscard]] BATTEN_INLINE Vector from_axes(const Vector& gradient, const Point& point,
                                               const Position& x) const {
    if (gather_.kind() == PositionKind::displacement) return times_to_indices(gradient, true);
    if (!is_projective()) return gradient;
    const double inverse = inverse_divisor(point);
    Vector components{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      components[r] = static_cast<Real>(gradient[r] * inverse);
      components[rank()] -= static_cast<Real>(x[r] * components[r]);
    }
    return components;
  }

  [[nodiscard]] BATTEN_INLINE Vector times_to_indices(const Vector& vector, bool transposed) const {
    const SquareMatrix& matrix = gather_.positions.to_indices;
    Vector product{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      double sum = 0;
      BATTEN_UNROLL
      for (int c = 0; c < rank(); ++c)
        sum += (transposed ? matrix[c][r] : matrix[r][c]) * vector[c];
      product[r] = static_cast<Real>(sum);
    }
    return product;
  }

  [[nodiscard]] BATTEN_INLINE Vector read_components(Index first) const {
    return component_table().source().template read<Real, V::kAxes + 1>(
        [&](int k) { return first + (k < component_count() ? k : 0) * job_.component_stride; });
  }

  BATTEN_INLINE void write_components(const Vector& components, Index first) const {
    component_table().write(
        components, [&](int k) { return first + k * job_.component_stride; },
        [&](int k) { return k < component_count(); });
  }

  const PositionDerivative& job_;
  const GatherJob& gather_;
  const PointMap* item_map_;
  Index item_;
};

}  // namespace batten::detail::ndimage
