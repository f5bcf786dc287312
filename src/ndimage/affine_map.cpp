#include <iterator>

#include <batten/core/detail/message.hpp>
#include <batten/core/detail/storage.hpp>
#include <batten/ndimage/affine_map.hpp>

#include "src/core/staging.hpp"

namespace batten {

AffineMap::Matrix::Matrix(std::initializer_list<double> diagonal)
    : shape_{std::ssize(diagonal)}, values_(diagonal) {}

AffineMap::Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : shape_{std::ssize(rows), std::empty(rows) ? 0 : std::ssize(*rows.begin())} {
  for (const auto& row : rows) {
    detail::require(std::ssize(row) == shape_[1], "matrix has rows of ", shape_[1], " and of ",
                    row.size(), " numbers");
    values_.insert(values_.end(), row);
  }
}

AffineMap::Matrix::Matrix(const detail::AnyView& array) : shape_(array.shape) {
  const int rank = array.rank();
  detail::require(rank <= 1 || (rank <= 3 && shape_[rank - 1] <= kMaxRank + 1), "matrix has shape ",
                  array.shape, ", which fits no input");
  detail::require(!is_complex(array.type), "matrix is ", name_of(array.type), ", but must be real");
  if (array.space == MemorySpace::device) {
    borrowed_ = array;
    return;
  }
  detail::check_input(cpu(1), "matrix", array);
  values_.resize(static_cast<std::size_t>(array.size()));
  detail::copy(cpu(1), array, entries_of(*this));
}

const std::vector<double>& AffineMap::Matrix::values() const {
  detail::require(!borrowed_, "matrix is in device memory, not host memory");
  return values_;
}

}  // namespace batten
