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
/// For a gradient, the job reads the gather's values as weights, and writes the derivative of their
/// dot product with the samples by each component. For a tangent, it reads a change in each
/// component, and writes the change in each sample to the gather's values.
struct PositionDerivative {
  Gather gather;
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

/// One point of such a job, in all its channels.
template <class V>
class DifferentiatedPoint {
  using Real = typename V::Real;
  using Vector = std::array<Real, V::kAxes + 1>;  // Its first `rank` or component_count() count.

 public:
  /// If the job has stored maps, `item_map` is that of the item.
  BATTEN_INLINE DifferentiatedPoint(const PositionDerivative& job, const PointMap* item_map,
                                    Index item, const PointIndices<V>& indices)
      : job_(job), gather_(job.gather), item_(item), components_offset_(item * job.item_stride) {
    const auto point = point_in_item<V>(gather_, item, indices);
    BATTEN_UNROLL
    for (int a = 0; a < point.kAxes; ++a)
      components_offset_ += indices[a] * job.point_strides[point.kFirstAxis + a];
    values_offset_ = point.output_offset;
    x_ = position_of<V>(gather_, item_map, point);
    if constexpr (kMayFollowTorch) {
      if (job.follows_torch) follow_torch(read_table<V>(gather_, point.table_offset));
    }
    if (gather_.kind() != PositionKind::projective) return;
    divisor_ = gather_.has_stored_maps()
                   ? item_map->rows[rank()].at(point.indices, rank())
                   : gather_.positions.map.rows[rank()].at(point.indices, rank());
  }

  BATTEN_INLINE void differentiate() const {
    Vector along_axes = job_.is_tangent ? with_factors(to_axes(read_components())) : Vector{};
    const bool is_reached = with_stencil([&](const auto& stencil) {
      BATTEN_NO_UNROLL
      for (Index c = 0; c < gather_.channels.count(); ++c)
        take_channel(stencil, gather_.channels(c), along_axes);
    });
    // Where the value is simply cval, not even a weight or a change that is NaN counts.
    if (!job_.is_tangent)
      return write_components(is_reached ? from_axes(with_factors(along_axes)) : Vector{});
    for (Index c = 0; !is_reached && c < gather_.channels.count(); ++c)
      gather_.values.write(Real{0}, values_offset_ + gather_.channels(c)[Gather::kOutput]);
  }

 private:
  static constexpr bool kMayFollowTorch = V::kOrder == 1 && V::kRank != 1;

  /// What sum_channel asks of a job, for one channel.
  struct Channel {
    static constexpr bool kMayWriteIntegers = false;

    Source samples;
    std::array<double, 1> cvals;

    [[nodiscard]] BATTEN_INLINE Source input() const { return samples; }
  };

  [[nodiscard]] BATTEN_INLINE int rank() const { return rank_of<V>(gather_); }

  [[nodiscard]] BATTEN_INLINE int component_count() const {
    return rank() + (gather_.kind() == PositionKind::projective ? 1 : 0);
  }

  /// `units` are the point's components, whose last is for the first axis.
  BATTEN_INLINE void follow_torch(const typename V::Position& units) {
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      const double unit = units[rank() - 1 - r];
      const double scale = gather_.positions.to_indices[r][rank() - 1 - r];
      const double shift = gather_.positions.map.rows[r].offset - scale;
      const double x = gather_.table().type == ElementType::float64
                           ? torch_position<double>(unit, scale, shift)
                           : torch_position<float>(unit, scale, shift);
      const TorchSlope slope = torch_slope(x, gather_.space.axes[r], gather_.space.mode);
      x_[r] = slope.x;
      factors_[r] = static_cast<Real>(slope.factor);
    }
  }

  [[nodiscard]] BATTEN_INLINE Vector with_factors(Vector along_axes) const {
    if constexpr (kMayFollowTorch) {
      BATTEN_UNROLL
      for (int r = 0; r < rank(); ++r) along_axes[r] *= job_.follows_torch ? factors_[r] : 1;
    }
    return along_axes;
  }

  /// Calls f(stencil), unless the value is simply cval, and returns whether it did. A large
  /// FoldedStencil does not stay in a GPU's registers, so the commonest have a faster form.
  template <class F>
  BATTEN_INLINE bool with_stencil(F f) const {
    if constexpr (V::kRank >= 2 && (V::kOrder == 2 || V::kOrder == 3)) {
      InteriorStencil<V> interior(gather_.space);
      if (interior.template place<false>(x_) == Zone::interior) {
        f(interior);
        return true;
      }
    }
    FoldedStencil<V> stencil;
    if (!stencil.place(gather_.space, x_)) return false;
    f(stencil);
    return true;
  }

  /// `along_axes` is the change in the position, or else the gradient so far.
  template <class Stencil>
  BATTEN_INLINE void take_channel(const Stencil& stencil, const Gather::Channel& offsets,
                                  Vector& along_axes) const {
    const Index cval = offsets[Gather::kCval];
    const Channel channel{gather_.samples,
                          {job_.more_cvals ? job_.more_cvals[cval] : gather_.cvals[cval]}};
    const Index at = values_offset_ + offsets[Gather::kOutput];
    const Source weights{gather_.values.data, gather_.values.type};
    const Real weight = job_.is_tangent ? 0 : weights.read<Real, 1>([at](int) { return at; })[0];
    const Sums<V> sums =
        sum_channel(channel, stencil, item_ * gather_.items.input + offsets[Gather::kInput], 0);
    Real change = 0;
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      const Real slope = sums.slopes[V::kAxes - rank() + r];
      job_.is_tangent ? change += slope * along_axes[r] : along_axes[r] += slope * weight;
    }
    if (job_.is_tangent) gather_.values.write(change, at);
  }

  /// The change in the position, from those in the components.
  [[nodiscard]] BATTEN_INLINE Vector to_axes(const Vector& components) const {
    if (gather_.kind() == PositionKind::displacement) return times_to_indices(components, false);
    if (gather_.kind() != PositionKind::projective) return components;
    Vector change{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r)
      change[r] = static_cast<Real>((components[r] - x_[r] * components[rank()]) / divisor_);
    return change;
  }

  /// The transpose of to_axes.
  [[nodiscard]] BATTEN_INLINE Vector from_axes(const Vector& gradient) const {
    if (gather_.kind() == PositionKind::displacement) return times_to_indices(gradient, true);
    if (gather_.kind() != PositionKind::projective) return gradient;
    Vector components{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      components[r] = static_cast<Real>(gradient[r] / divisor_);
      components[rank()] -= static_cast<Real>(x_[r] * components[r]);
    }
    return components;
  }

  [[nodiscard]] BATTEN_INLINE Vector times_to_indices(const Vector& vector, bool transposed) const {
    const SquareMatrix& matrix = gather_.positions.to_indices;
    Vector product{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(); ++r) {
      BATTEN_UNROLL
      for (int c = 0; c < rank(); ++c)
        product[r] += static_cast<Real>(transposed ? matrix[c][r] : matrix[r][c]) * vector[c];
    }
    return product;
  }

  [[nodiscard]] BATTEN_INLINE Index offset_of(int component) const {
    return components_offset_ + component * job_.component_stride;
  }

  [[nodiscard]] BATTEN_INLINE Vector read_components() const {
    return Source{job_.components.data, job_.components.type}.read<Real, V::kAxes + 1>(
        [&](int k) { return offset_of(k < component_count() ? k : 0); });
  }

  BATTEN_INLINE void write_components(const Vector& components) const {
    job_.components.write(
        components, [&](int k) { return offset_of(k); },
        [&](int k) { return k < component_count(); });
  }

  const PositionDerivative& job_;
  const Gather& gather_;
  Index item_;
  Index components_offset_;
  Index values_offset_;
  typename V::Position x_;
  double divisor_ = 1;
  Vector factors_{};  // Of the slopes, if the job follows PyTorch.
};

}  // namespace batten::detail::ndimage
