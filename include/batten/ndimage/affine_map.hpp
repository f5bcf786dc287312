#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <vector>

#include <batten/core/detail/any_view.hpp>

namespace batten {

/// The map from an output index to an input position, for affine_transform over R axes.
///
/// `matrix` takes SciPy's forms: R numbers (a diagonal), R rows of one number an output axis, or
/// the homogeneous R x (R + 1) and (R + 1) x (R + 1), whose last column replaces `offset`. With
/// options.batched, it has one of those for each item, along a first axis.
struct AffineMap {
  /// A matrix or diagonal, or one for each item. Numbers on the host are copied. An array on the
  /// device is borrowed, and a call reads it there in the order of its stream.
  class Matrix {
   public:
    Matrix() = default;
    Matrix(std::initializer_list<double> diagonal);
    Matrix(std::initializer_list<std::initializer_list<double>> rows);

    /// From a real array of rank 3 or less, such as an Eigen matrix.
    template <ArrayLike C>
    Matrix(const C& array) : Matrix(detail::as_input(array)) {}

    explicit Matrix(const detail::AnyView& array);

    /// The shape of the entries.
    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// Whether the entries are on the host or on a device.
    [[nodiscard]] MemorySpace space() const {
      return borrowed_ ? MemorySpace::device : MemorySpace::host;
    }

    /// Whether it was made from nothing.
    [[nodiscard]] bool empty() const { return shape_.empty() && values_.empty() && !borrowed_; }

    /// In row-major order. Throws InvalidArgument if they are on the device.
    [[nodiscard]] const std::vector<double>& values() const;

    /// The entries, wherever they are.
    friend detail::AnyView entries_of(const Matrix& array) {
      if (array.borrowed_) return *array.borrowed_;
      return detail::as_input(View(array.values_.data(), array.empty() ? Shape{0} : array.shape_));
    }

   private:
    Shape shape_;
    std::vector<double> values_;
    std::optional<detail::AnyView> borrowed_;
  };

  /// The linear part, in any of those forms.
  Matrix matrix;
  /// One number, or one an axis.
  PerAxis<double> offset = 0.0;
  /// The extents of the output's interpolated axes, for the form that allocates. Empty means the
  /// input's.
  Shape output_shape{};
  /// If given, replaces `offset` with an array, which may be on the device: one number or one an
  /// axis, and with options.batched that for each item.
  Matrix offsets{};
};

/// The map for projective_transform over R axes: `matrix` is (R + 1) x (R + 1), and takes an
/// output index followed by 1 to a multiple of the input position followed by 1. With
/// options.batched, it has one for each item, along a first axis.
struct ProjectiveMap {
  /// The homogeneous matrix.
  AffineMap::Matrix matrix;
  /// As in AffineMap.
  Shape output_shape{};
};

}  // namespace batten
