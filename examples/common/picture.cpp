#include "common/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace example {
namespace {

using batten::Index;
using batten::Shape;
using batten::View;

/// Values in the shape (rows, columns, channels).
using Panel = batten::Array<double>;

constexpr Index kGap = 8;
constexpr Index kLongestSide = 4096;
constexpr Index kStripHeight = 32;

/// The part of an array to show, with the axes of a Panel. A line is drawn as a strip.
template <class T>
View<const T> visible_part(View<const T> array, bool keep_channels, Index step) {
  array = array.slice(0, 0, array.shape()[0], step);
  if (array.rank() == 1) {
    return {array.data(), {kStripHeight, array.shape()[0], 1}, {0, array.strides()[0], 0}};
  }
  array = array.slice(1, 0, array.shape()[1], step);
  if (keep_channels) return array;
  while (array.rank() > 2) array = array.select(2, array.shape()[2] / 2);
  return {array.data(),
          {array.shape()[0], array.shape()[1], 1},
          {array.strides()[0], array.strides()[1], 0}};
}

template <class T>
Panel to_panel(const View<const T>& part) {
  Panel panel(batten::cpu(), part.shape());
  for (Index row = 0; row < part.shape()[0]; ++row) {
    for (Index column = 0; column < part.shape()[1]; ++column) {
      for (Index channel = 0; channel < part.shape()[2]; ++channel) {
        panel(row, column, channel) = static_cast<double>(part_of(part(row, column, channel), 0));
      }
    }
  }
  return panel;
}

Panel panel_of(const AnyArray& array, bool keep_channels, Index step) {
  return std::visit(
      [&](const auto& typed) { return to_panel(visible_part(typed.view(), keep_channels, step)); },
      array);
}

/// Maps the finite values of the first panel, and 0, onto 0-255, and does the same to the others.
void stretch(std::span<Panel> panels) {
  double low = 0;
  double high = 0;
  for (const double value : panels.front()) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low == high) return;
  for (Panel& panel : panels) {
    for (double& value : panel) value = (value - low) / (high - low) * 255;
  }
}

/// batten::copy rounds and saturates.
void paste(const Panel& panel, const View<std::uint8_t>& picture, Index top, Index left) {
  const auto place =
      picture.slice(0, top, top + panel.shape()[0]).slice(1, left, left + panel.shape()[1]);
  batten::copy(batten::cpu(), panel, place);
}

batten::Array<std::uint8_t> white_picture(const Shape& shape) {
  batten::Array<std::uint8_t> picture(batten::cpu(), shape);
  std::ranges::fill(picture, 255);
  return picture;
}

/// The step between the rows and columns to show, so that a panel stays within kLongestSide.
Index step_for(const Shape& shape) {
  return (std::max(shape[0], shape.size() > 1 ? shape[1] : 0) - 1) / kLongestSide + 1;
}

}  // namespace

batten::Array<std::uint8_t> side_by_side(const AnyArray& left, const AnyArray& right,
                                         bool is_image) {
  const Shape left_shape = shape_of(left);
  const Shape right_shape = shape_of(right);
  const bool keep_channels = is_image && left_shape.size() == 3 && left_shape[2] == right_shape[2];
  const Index step = std::max(step_for(left_shape), step_for(right_shape));
  std::array panels{panel_of(left, keep_channels, step), panel_of(right, keep_channels, step)};
  stretch(panels);

  const auto& [first, second] = panels;
  const Index second_column = first.shape()[1] + kGap;
  auto picture = white_picture({std::max(first.shape()[0], second.shape()[0]),
                                second_column + second.shape()[1], first.shape()[2]});
  paste(first, picture.view(), 0, 0);
  paste(second, picture.view(), 0, second_column);
  return picture;
}

batten::Array<std::uint8_t> contact_sheet(std::span<const AnyArray> images, Index columns) {
  const Shape shape = shape_of(images.front());
  std::vector<Panel> panels;
  for (const AnyArray& image : images) {
    panels.push_back(panel_of(image, shape.size() == 3, step_for(shape)));
  }
  stretch(panels);

  const Shape& tile = panels.front().shape();
  const Index down = tile[0] + kGap;
  const Index across = tile[1] + kGap;
  const Index rows = (std::ssize(panels) + columns - 1) / columns;
  auto picture = white_picture({rows * down - kGap, columns * across - kGap, tile[2]});
  for (Index i = 0; i < std::ssize(panels); ++i) {
    paste(panels[i], picture.view(), i / columns * down, i % columns * across);
  }
  return picture;
}

}  // namespace example
