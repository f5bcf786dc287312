#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include <batten/core/detail/any_view.hpp>

namespace batten {

/// The map from an output index to an input position, for affine_transform over R axes.
///
/// `matrix` takes SciPy's forms: R numbers (a diagonal), R rows of one number an output axis, or
/// the homogeneous R x (R + 1) and (R + 1) x (R + 1), whose last column replaces `offset`.
struct AffineMap {
  /// A small matrix or diagonal, held by value.
  class Matrix {
   public:
    Matrix() = default;
    Matrix(std::initializer_list<double> diagonal);
    Matrix(std::initializer_list<std::initializer_list<double>> rows);

    /// Copies a real host array of rank 1 or 2, such as an Eigen matrix.
    template <ArrayLike C>
    Matrix(const C& array) : Matrix(detail::as_input(array)) {}

    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// In row-major order.
    [[nodiscard]] const std::vector<double>& values() const { return values_; }

   private:
    explicit Matrix(const detail::AnyView& array);

    Shape shape_;
    std::vector<double> values_;
  };

  Matrix matrix;
  /// One number, or one an axis.
  PerAxis<double> offset = 0.0;
  /// The extents of the output's interpolated axes, for the form that allocates. Empty means the
  /// input's.
  Shape output_shape{};
};

}  // namespace batten
