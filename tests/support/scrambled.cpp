#include "tests/support/scrambled.hpp"

#include <algorithm>
#include <string>

#include "src/core/views.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {
namespace {

using detail::AnyView;
using detail::ElementType;
using detail::Storage;
using Doubles = std::vector<double>;

/// Of the values, as float64 or complex128.
AnyView view_of(const Operand& operand) {
  const ElementType type =
      detail::is_complex(operand.type) ? ElementType::complex128 : ElementType::float64;
  return {reinterpret_cast<std::byte*>(const_cast<double*>(operand.values.data())), type,
          operand.shape, detail::row_major_strides(operand.shape, detail::size_of(type))};
}

Doubles read(const Executor& executor, const AnyView& array) {
  const Operand copy{array.type, array.shape, Doubles(array.size() * detail::part_count(array))};
  detail::copy(executor, array, view_of(copy));
  return copy.values;
}

AnyView repeated_along(AnyView view, int axis) {
  view.strides[axis] = 0;
  return view;
}

/// The operand's shape, with 1 for each axis along which it is constant.
Shape varying_shape(const Operand& operand) {
  Shape shape = operand.shape;
  for (int axis = 0; axis < shape.size() && !operand.values.empty(); ++axis) {
    if (near(read(cpu(1), repeated_along(view_of(operand), axis)), operand.values, 0)) {
      shape[axis] = 1;
    }
  }
  return shape;
}

TestArray scrambled_copy(const Executor& executor, Random& random, const Operand& operand) {
  AnyView varying = view_of(operand);
  varying.shape = varying_shape(operand);
  TestArray array(executor, varying.shape, operand.type, random);
  detail::copy(executor, varying, array.view());
  return array;
}

AnyView broadcast(AnyView view, const Shape& shape) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (view.shape[axis] != shape[axis]) view.strides[axis] = 0;
  }
  view.shape = shape;
  return view;
}

Index span_of(const AnyView& view) {
  const auto [begin, end] = detail::address_range(view);
  return end - begin;
}

/// The same layout, `offset` bytes into the block.
AnyView moved_into(const Storage& block, Index offset, AnyView view) {
  const Index first =
      reinterpret_cast<std::intptr_t>(view.data) - detail::address_range(view).first;
  view.data = block.data() + offset + first;
  view.space = block.view().space;
  return view;
}

/// Moves both views to one new block, where they start at most two elements apart.
Storage overlap(const Executor& executor, Random& random, AnyView& input, AnyView& output) {
  const auto offset_for = [&](const AnyView& view) {
    return random.integer<Index>(0, 2) * detail::size_of(view.type);
  };
  const Index input_offset = offset_for(input);
  const Index output_offset = offset_for(output);
  const Index bytes = std::max(input_offset + span_of(input), output_offset + span_of(output));
  Storage block(random.chance(0.2) ? cpu(1) : executor, {bytes}, ElementType::uint8);
  const AnyView moved = moved_into(block, input_offset, input);
  detail::copy(executor, input, moved);
  input = moved;
  output = moved_into(block, output_offset, output);
  return block;
}

Doubles call_on_test_arrays(const Executor& executor, Random& random,
                            const std::vector<Operand>& inputs, const Operand& output,
                            const ErasedCall& call) {
  std::vector<TestArray> arrays;
  std::vector<AnyView> views;
  std::vector<Doubles> before;
  for (const Operand& input : inputs) {
    views.push_back(arrays.emplace_back(scrambled_copy(executor, random, input)).view());
    before.push_back(read(executor, views.back()));
  }
  const TestArray separate(executor, output.shape, output.type, random);
  AnyView target = separate.view();
  AnyView& victim = views[random.integer<std::size_t>(0, views.size() - 1)];
  const bool overlaps = victim.size() > 0 && target.size() > 0 && random.chance(0.5);
  const Storage block = overlaps ? overlap(executor, random, victim, target) : Storage();
  for (std::size_t i = 0; i < views.size(); ++i) views[i] = broadcast(views[i], inputs[i].shape);

  call(views, target);
  EXPECT_TRUE(target.size() == 0 || separate.gaps_are_untouched()) << separate.description();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    EXPECT_TRUE(near(read(executor, arrays[i].view()), before[i], 0)) << "input " << i;
  }
  return read(executor, target);
}

}  // namespace

void repeat_along_an_axis(Operand& operand, Random& random) {
  if (operand.shape.empty()) return;
  const int axis = random.integer(0, operand.shape.size() - 1);
  operand.values = read(cpu(1), repeated_along(view_of(operand), axis));
}

Doubles call_plainly(const Executor& executor, const std::vector<Operand>& inputs,
                     const Operand& output, const ErasedCall& call) {
  std::vector<Storage> arrays;
  std::vector<AnyView> views;
  for (const Operand& input : inputs) {
    views.push_back(arrays.emplace_back(executor, input.shape, input.type).view());
    detail::copy(executor, view_of(input), views.back());
  }
  const Storage target(executor, output.shape, output.type);
  call(views, target.view());
  return read(executor, target.view());
}

Doubles call_scrambled(const Executor& executor, Random& random, const std::vector<Operand>& inputs,
                       const Operand& output, const ErasedCall& call) {
  Doubles plain = call_plainly(executor, inputs, output, call);
  EXPECT_TRUE(near(call_on_test_arrays(executor, random, inputs, output, call), plain, 0));
  return plain;
}

}  // namespace batten::testing
