#include "src/core/views.hpp"

#include <cstdint>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace batten::detail {

std::pair<std::intptr_t, std::intptr_t> address_range(const AnyView& view) {
  auto begin = reinterpret_cast<std::intptr_t>(view.data);
  std::intptr_t end = begin + size_of(view.type);
  for (int axis = 0; axis < view.rank(); ++axis) {
    const Index reach = (view.shape[axis] - 1) * view.strides[axis];
    (reach < 0 ? begin : end) += reach;
  }
  return {begin, end};
}

Shape row_major_piece(const Shape& shape, Index room) {
  Shape block = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    block[axis] = std::min(shape[axis], room);
    room /= block[axis];
  }
  return block;
}

AnyView subview(const AnyView& view, const Box& box) {
  AnyView part = view;
  part.shape = box.shape;
  for (int axis = 0; axis < view.rank(); ++axis) part.data += box.origin[axis] * view.strides[axis];
  return part;
}

AnyView part_of(const AnyView& view, int part) {
  if (!is_complex(view.type)) return view;
  AnyView real = view;
  using enum ElementType;
  real.type = view.type == complex64 ? float32 : float64;
  if (view.type == word_pair) real.type = uint32;
  real.data += Index{part} * size_of(real.type);
  return real;
}

bool is_dense(const AnyView& view) {
  Index expected = size_of(view.type);
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    if (view.shape[axis] != 1 && view.strides[axis] != expected) return false;
    expected *= view.shape[axis];
  }
  return true;
}

bool may_overlap(const AnyView& a, const AnyView& b) {
  if (a.space != b.space || a.size() == 0 || b.size() == 0) return false;
  const auto [a_begin, a_end] = address_range(a);
  const auto [b_begin, b_end] = address_range(b);
  return a_begin < b_end && b_begin < a_end;
}

Axes fastest_first(const AnyView& view) {
  const auto slowness = [&](int axis) {
    return std::tuple(view.shape[axis] == 1, std::abs(view.strides[axis]), -axis);
  };
  Axes axes;
  for (int axis = 0; axis < view.rank(); ++axis) insert_sorted(axes, axis, slowness);
  return axes;
}

Strides dense_strides(const Shape& shape, const Axes& fastest, ElementType type) {
  Strides strides = shape;
  Index stride = size_of(type);
  for (const int axis : fastest) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Indexer<2> index_pairs(const AnyView& input, const AnyView& output, const Axes& skipped) {
  Indexer<2> pairs;
  for (const int axis : fastest_first(output)) {
    if (contains(skipped, axis)) continue;
    pairs.add_outer_axis(output.shape[axis], {input.strides[axis], output.strides[axis]});
  }
  return pairs;
}

}  // namespace batten::detail
