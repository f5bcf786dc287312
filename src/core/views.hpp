// Cutting, comparing and walking type-erased views.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>

namespace batten::detail {

/// A box of indices.
struct Box {
  Shape origin;
  Shape shape;
};

[[nodiscard]] inline Box whole(const Shape& shape) {
  return {Shape::filled(shape.size(), 0), shape};
}

/// Calls f(box) for the blocks of at most `block` that tile a non-empty `shape`, in row-major
/// order.
template <class F>
void for_each_block(const Shape& shape, const Shape& block, F f) {
  Box box = whole(block);
  for (int moved = 0; moved >= 0;) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      box.shape[axis] = std::min(block[axis], shape[axis] - box.origin[axis]);
    }
    f(box);
    for (moved = shape.size() - 1; moved >= 0; --moved) {
      box.origin[moved] += block[moved];
      if (box.origin[moved] < shape[moved]) break;
      box.origin[moved] = 0;
    }
  }
}

/// The largest block of at most `room` elements whose own are consecutive in row-major order.
[[nodiscard]] Shape row_major_piece(const Shape& shape, Index room);

/// `box` is not empty and lies within the view.
[[nodiscard]] AnyView subview(const AnyView& view, const Box& box);

/// `count` indices along one axis, from `first` on. The view may be empty.
[[nodiscard]] inline AnyView slice_of(AnyView view, int axis, Index first, Index count) {
  if (view.size() > 0) view.data += first * view.strides[axis];
  view.shape[axis] = count;
  return view;
}

/// The elements at index 0 along the first axis.
[[nodiscard]] inline AnyView without_first_axis(AnyView view) {
  const AnyView whole = view;
  view.shape = std::span(whole.shape.begin() + 1, whole.shape.end());
  view.strides = std::span(whole.strides.begin() + 1, whole.strides.end());
  return view;
}

/// 2 for a complex view, else 1.
[[nodiscard]] inline int part_count(const AnyView& view) { return is_complex(view.type) ? 2 : 1; }

/// The real (0) or imaginary (1) parts of a non-empty view. A real view is its own part 0.
[[nodiscard]] AnyView part_of(const AnyView& view, int part);

[[nodiscard]] inline Source source_of(const AnyView& real) { return {real.data, real.type}; }
[[nodiscard]] inline Target target_of(const AnyView& real) { return {real.data, real.type}; }

[[nodiscard]] inline Index byte_count(const AnyView& view) {
  return view.size() * size_of(view.type);
}

/// Whether the view is dense and row-major.
[[nodiscard]] bool is_dense(const AnyView& view);

/// The first address of a non-empty view, and the one after its last.
[[nodiscard]] std::pair<std::intptr_t, std::intptr_t> address_range(const AnyView& view);

/// Whether the ranges of addresses that two views span meet.
[[nodiscard]] bool may_overlap(const AnyView& a, const AnyView& b);

/// The axes from the smallest stride in memory to the largest. Axes of length 1 come last.
[[nodiscard]] Axes fastest_first(const AnyView& view);

/// The axis with the largest stride among those longer than 1, if there are any.
[[nodiscard]] inline int slowest_axis(const AnyView& view) {
  const auto longer = std::ranges::count_if(view.shape, [](Index extent) { return extent > 1; });
  return fastest_first(view)[static_cast<int>(std::max<Index>(0, longer - 1))];
}

/// The byte strides of a dense array of `shape`, with its axes nested in the order `fastest`.
[[nodiscard]] Strides dense_strides(const Shape& shape, const Axes& fastest, ElementType type);

/// The offsets in `input` and `output` of the points of `output` that have index 0 along the
/// `skipped` axes, numbered in the order of the output's memory.
[[nodiscard]] Indexer<2> index_pairs(const AnyView& input, const AnyView& output,
                                     const Axes& skipped = {});

[[nodiscard]] inline bool contains(const Axes& axes, int axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

/// Inserts into a list that is in ascending order of key(value), after any equals.
template <class T, class Key>
void insert_sorted(PerAxis<T>& list, const T& value, Key key) {
  list.push_back(value);
  for (int i = list.size() - 1; i > 0 && key(list[i]) < key(list[i - 1]); --i) {
    std::swap(list[i], list[i - 1]);
  }
}

}  // namespace batten::detail
