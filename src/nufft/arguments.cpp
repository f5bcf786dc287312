#include "src/nufft/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <batten/core/detail/message.hpp>
#include <batten/nufft/detail/layout.hpp>

#include "src/core/staging.hpp"

namespace batten::detail::nufft {

Index check_coordinates(const Executor& executor, std::string_view name, CoordinateViews axes) {
  constexpr Index kMostPoints = std::numeric_limits<int>::max() - 1024;
  require(!axes.empty() && axes.size() <= kSlots, name, " has ", axes.size(),
          " coordinates, but must have from 1 to 3");
  for (const AnyView& axis : axes) {
    check_input(executor, name, axis);
    require(!is_complex(axis.type), name, " is ", name_of(axis.type), ", but must be real");
    require(axis.rank() == 1, name, " has a coordinate of shape ", axis.shape,
            ", but each must have rank 1");
    require(axis.shape == axes[0].shape, name, " has coordinates of the lengths ", axes[0].shape[0],
            " and ", axis.shape[0], ", but they must be equal");
  }
  require(axes[0].size() <= kMostPoints, name, " has ", axes[0].size(),
          " points, but must have at most ", kMostPoints);
  return axes[0].size();
}

Index check_points_of_image(const Executor& executor, CoordinateViews points, const Shape& shape) {
  check_extents("shape", shape);
  require(std::ssize(points) == shape.size(), "points has ", points.size(),
          " coordinates, but the shape ", shape, " has ", shape.size(), " axes");
  return check_coordinates(executor, "points", points);
}

void check_extents(std::string_view name, const Shape& shape) {
  require(!shape.empty() && shape.size() <= kSlots && std::ranges::min(shape) > 0, name, " is ",
          shape, ", but must be from 1 to 3 positive extents");
  static_cast<void>(element_count(shape));
}

void check_oversampling(double oversampling) {
  require(oversampling > 1 && std::isfinite(oversampling), "oversampling is ", oversampling,
          ", but must be finite and above 1");
}

void check_batch(std::optional<Index> batch) {
  if (batch) require(*batch > 0, "batch is ", *batch, ", but must be 1 or more");
}

double checked_eps(double eps, ElementType type) {
  require(eps > 0, "eps is ", eps, ", but the tolerance must be positive");
  return std::max(eps, type == ElementType::complex64 ? 1e-6 : 1e-14);
}

void check_data(const Executor& executor, const AnyView& data) {
  check_input(executor, "data", data);
  require(is_complex(data.type), "the data is ", name_of(data.type), ", but must be complex");
}

Shape with_last_axes(const Shape& input, const Shape& from, const Shape& to) {
  require(input.size() >= from.size() &&
              std::equal(from.begin(), from.end(), input.end() - from.size()),
          "the data has shape ", input, ", but its last axes must have the lengths ", from);
  Shape shape = std::span(input.begin(), input.end() - from.size());
  for (const Index extent : to) shape.push_back(extent);
  return shape;
}

}  // namespace batten::detail::nufft
