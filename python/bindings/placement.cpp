#include "placement.hpp"

namespace batten::python {
namespace {

/// The spacing, the origin, and the direction's entries in row-major order.
nb::tuple fields_of(const Placement& placement) {
  return nb::make_tuple(to_tuple(placement.spacing), to_tuple(placement.origin),
                        to_tuple(placement.direction.values()));
}

}  // namespace

Placement placement_of(nb::handle placement, int rank) {
  const nb::object direction = placement.attr("direction"_name);
  return {
      .spacing = floats_per_axis("spacing", placement.attr("spacing"_name), rank),
      .origin = floats_per_axis("origin", placement.attr("origin"_name), rank),
      .direction = direction.is_none() ? AffineMap::Matrix() : host_matrix("direction", direction)};
}

void bind_placement(nb::module_& module) {
  module.def(
      "placement_from_affine",
      [](nb::handle affine) {
        return fields_of(Placement::from_affine(host_matrix("affine", affine)));
      },
      any("affine"));
  module.def(
      "upright_grid",
      [](nb::handle scan, nb::handle extents, nb::handle spacing) {
        const Shape shape = checked_shape("shape", extents);
        const PlacedShape grid = upright_grid(placement_of(scan, shape.size()), shape,
                                              floats_per_axis("spacing", spacing, shape.size()));
        return nb::make_tuple(fields_of(grid.placement), to_tuple(grid.shape));
      },
      any("scan"), any("shape"), any("spacing"));
}

}  // namespace batten::python
