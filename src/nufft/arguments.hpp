// The checks that transforms, Sense and density share. Each throws InvalidArgument.
#pragma once

#include <optional>
#include <string_view>

#include <batten/nufft/detail/api.hpp>

namespace batten::detail::nufft {

/// Returns the number of points.
Index check_coordinates(const Executor& executor, std::string_view name, CoordinateViews axes);

/// The same, for points that go with an image of that shape, which is checked too.
Index check_points_of_image(const Executor& executor, CoordinateViews points, const Shape& shape);

/// For an array of modes or cells.
void check_extents(std::string_view name, const Shape& shape);

void check_oversampling(double oversampling);

void check_batch(std::optional<Index> batch);

/// The tolerance in force for a complex type.
[[nodiscard]] double checked_eps(double eps, ElementType type);

void check_data(const Executor& executor, const AnyView& data);

/// The shape of `input`, with its last axes, which must be `from`, replaced by `to`.
[[nodiscard]] Shape with_last_axes(const Shape& input, const Shape& from, const Shape& to);

}  // namespace batten::detail::nufft
