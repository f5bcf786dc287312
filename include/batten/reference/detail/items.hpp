// Batched calls, each of which is the same call on every item along axis 0.
#pragma once

#include <cstddef>
#include <vector>

#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/options.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

/// A Matrix on the host, as a Grid.
[[nodiscard]] inline Grid grid_of(const AffineMap::Matrix& matrix) {
  return {matrix.shape(), matrix.values()};
}

/// The grids that make up `whole` along its axis 0, of which there must be `count`.
[[nodiscard]] inline std::vector<Grid> items_of(const Grid& whole, Index count) {
  require(!whole.shape.empty() && whole.shape[0] == count,
          "an array of shape " + to_string(whole.shape) + " does not match the input's items");
  std::vector<Grid> items;
  items.reserve(count);
  for (Index i = 0; i < count; ++i) items.push_back(real_part(whole.view().select(0, i)));
  return items;
}

/// Joins grids of one shape along a new axis 0.
[[nodiscard]] inline Grid stacked(const std::vector<Grid>& items) {
  require(!items.empty(), "the reference needs at least one item");
  Grid whole{{std::ssize(items)}, {}};
  for (const Index extent : items[0].shape) whole.shape.push_back(extent);
  for (const Grid& item : items)
    whole.values.insert(whole.values.end(), item.values.begin(), item.values.end());
  return whole;
}

/// Stacks call(item, its part of `parameters`, its options, its number) over the input's items.
template <class Call>
[[nodiscard]] Grid for_each_item(const Grid& input, const Grid& parameters, SampleOptions options,
                                 Call call) {
  require(input.shape.size() >= 2, "a batched call needs an input of rank 2 or more");
  options.batched = false;
  if (!options.axes.empty()) {
    options.axes = batten::detail::checked_axes(options.axes, input.shape.size());
    for (int& axis : options.axes) require(--axis >= 0, "axis 0 holds the items");
  }
  const std::vector<Grid> inputs = items_of(input, input.shape[0]);
  const std::vector<Grid> each = items_of(parameters, input.shape[0]);
  std::vector<Grid> results;
  results.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    results.push_back(call(inputs[i], each[i], options, static_cast<Index>(i)));
  return stacked(results);
}

}  // namespace batten::reference::detail
