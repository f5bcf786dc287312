#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <vector>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/detail/api.hpp>

namespace batten {

/// The share of each point in each query: located once, to be applied to many fields. Its copies
/// share one table. Its calls are thread-safe.
class GriddataWeights {
 public:
  /// Locates the queries, for any method but GriddataMethod::cubic. The options' fill_value is
  /// apply()'s.
  template <PointsLike Points = CoordinateArrays, detail::QueriesLike Queries = CoordinateArrays>
  GriddataWeights(const Executor& executor, const Points& points, const Queries& queries,
                  const GriddataOptions& options = {})
      : GriddataWeights(executor,
                        *detail::interpolate::make_geometry(
                            executor, detail::as_input(detail::as_rows(executor, points)), options),
                        detail::as_queries(detail::as_rows(executor, queries)), options) {}

  /// The shape of the queries, without their axis of coordinates.
  [[nodiscard]] const Shape& shape() const { return table_->queries; }

  /// A row for each query, with the indices of the points that it draws on. It is all -1 for a
  /// query that gets the fill. For GriddataMethod::natural the rows differ in length, so they lie
  /// one after another in an array of rank 1.
  [[nodiscard]] const Array<std::int32_t>& indices() const { return table_->indices; }

  /// The weights of those points.
  [[nodiscard]] const Array<double>& weights() const { return table_->weights; }

  /// Where each such row starts, and the last one ends. For other methods it is empty.
  [[nodiscard]] const Array<Index>& offsets() const { return table_->offsets; }

  /// Interpolates `values`, with the same bits as griddata. On a GPU it waits only for host arrays.
  template <ArrayLike Values, ArrayLike Output>
  void apply(const Values& values, Output&& output) const {
    detail::interpolate::apply(executor_, *table_, detail::as_input(values),
                               detail::as_output(output), fill_);
  }

  template <class Result = void, ArrayLike Values>
  [[nodiscard]] auto apply(const Values& values) const {
    detail::ResultArray<Result, detail::Widened<ElementOf<Values>>> output(
        executor_, detail::interpolate::result_shape(table_->point_count,
                                                     batten::view(values).shape(), shape()));
    apply(values, output);
    return output;
  }

  /// The transpose of apply(): from values at the queries to values at the points. A query that
  /// gets the fill adds nothing. The same call gives the same bits on every run.
  template <ArrayLike Values, ArrayLike Output>
  void adjoint(const Values& values, Output&& output) const {
    detail::interpolate::apply_adjoint(executor_, *table_, detail::as_input(values),
                                       detail::as_output(output));
  }

  template <class Result = void, ArrayLike Values>
  [[nodiscard]] auto adjoint(const Values& values) const {
    detail::ResultArray<Result, detail::Widened<ElementOf<Values>>> output(
        executor_, detail::interpolate::values_shape(*table_, batten::view(values).shape()));
    adjoint(values, output);
    return output;
  }

  /// The (queries x points) matrix, as an Eigen::SparseMatrix of either storage order. It stores no
  /// zeros, and the row of a query that gets the fill is empty.
  template <class SparseMatrix>
  [[nodiscard]] SparseMatrix to_sparse() const {
    const Array<std::int32_t> columns = download(indices());
    const Array<double> shares = download(weights());
    const Array<Index> starts = download(offsets());
    const auto start_of = [&](Index row) {
      return starts.size() > 0 ? starts(row) : row * columns.shape()[1];
    };
    const Index rows = element_count(shape());
    std::vector<Entry<typename SparseMatrix::Scalar>> entries;
    for (Index row = 0; row < rows; ++row) {
      for (Index i = start_of(row); i < start_of(row + 1); ++i) {
        const auto share = static_cast<typename SparseMatrix::Scalar>(shares.data()[i]);
        if (shares.data()[i] != 0) entries.push_back({row, columns.data()[i], share});
      }
    }
    SparseMatrix matrix(rows, table_->point_count);
    matrix.setFromTriplets(entries.begin(), entries.end());
    return matrix;
  }

 private:
  friend class Delaunay;

  /// What Eigen asks of a triplet.
  template <class Scalar>
  struct Entry {
    Index query;
    Index point;
    Scalar share;

    [[nodiscard]] Index row() const { return query; }
    [[nodiscard]] Index col() const { return point; }
    [[nodiscard]] Scalar value() const { return share; }
  };

  GriddataWeights(const Executor& executor, const detail::interpolate::Geometry& geometry,
                  const detail::AnyQueries& queries, const GriddataOptions& options)
      : executor_(executor),
        fill_(options.fill_value),
        table_(detail::interpolate::make_weights(executor, geometry, queries, options)) {}

  Executor executor_;
  std::complex<double> fill_;
  std::shared_ptr<const detail::interpolate::WeightTable> table_;
};

}  // namespace batten
