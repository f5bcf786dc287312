#include "tests/support/test_array.hpp"

#include <algorithm>

#include <batten/core/array.hpp>

#include "src/core/views.hpp"

namespace batten::testing {
namespace {

using detail::ElementType;

constexpr std::byte kUntouched{0xa5};

View<std::uint8_t> as_bytes(const std::vector<std::byte>& bytes) {
  return view(reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data())),
              {std::ssize(bytes)});
}

}  // namespace

TestArray::TestArray(const Executor& executor, const Shape& shape, ElementType type, Random& random)
    : executor_(random.chance(0.15) ? cpu(1) : executor),
      view_{nullptr, type, shape, shape, executor_.space()} {
  const bool plain = random.chance(0.5);
  const Axes order = random.permutation(shape.size());
  Index step = detail::size_of(type);
  Index size = step;
  Index first = 0;
  for (int i = shape.size() - 1; i >= 0; --i) {
    const int axis = plain ? i : order[i];
    if (!plain && random.chance(0.25)) step += Index{detail::size_of(type)} * random.integer(1, 3);
    const bool flipped = !plain && random.chance(0.3);
    const Index reach = step * std::max<Index>(shape[axis] - 1, 0);
    view_.strides[axis] = flipped ? -step : step;
    first += flipped ? reach : 0;
    size += reach;
    step += reach;
  }
  block_ = detail::Storage(executor_, {size}, ElementType::uint8);
  view_.data = block_.data() + first;
  set_bytes(std::vector(size, kUntouched));
}

std::vector<std::byte> TestArray::bytes() const {
  std::vector<std::byte> bytes(block_.view().size());
  detail::copy(executor_, block_.view(), detail::as_output(as_bytes(bytes)));
  return bytes;
}

void TestArray::set_bytes(const std::vector<std::byte>& bytes) {
  detail::copy(executor_, detail::as_input(as_bytes(bytes)), block_.view());
}

std::vector<Index> TestArray::offsets(int part) const {
  std::vector<Index> offsets{detail::part_of(view_, part).data - block_.data()};
  for (int axis = 0; axis < view_.rank(); ++axis) {
    std::vector<Index> longer;
    for (const Index offset : offsets) {
      for (Index i = 0; i < view_.shape[axis]; ++i)
        longer.push_back(offset + i * view_.strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

void TestArray::set(int part, const std::vector<double>& values) {
  std::vector<std::byte> block = bytes();
  const std::vector<Index> at = offsets(part);
  detail::visit_real_type(detail::part_of(view_, part).type, [&](auto element) {
    for (std::size_t i = 0; i < at.size(); ++i)
      detail::store<decltype(element)>(&block[at[i]], values[i]);
  });
  set_bytes(block);
}

detail::Storage TestArray::elements(int part) const {
  detail::Storage dense(cpu(1), view_.shape, detail::part_of(view_, part).type);
  const std::vector<std::byte> block = bytes();
  const std::size_t size = detail::size_of(dense.view().type);
  std::byte* next = dense.data();
  for (const Index offset : offsets(part)) next = std::copy_n(&block[offset], size, next);
  return dense;
}

std::vector<double> TestArray::get(int part) const {
  const detail::Storage dense = elements(part);
  std::vector<double> values(view_.size());
  detail::visit_real_type(dense.view().type, [&](auto element) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = detail::load<decltype(element), double>(dense.data() + i * sizeof(element));
    }
  });
  return values;
}

bool TestArray::gaps_are_untouched() const {
  std::vector<std::byte> block = bytes();
  for (const Index offset : offsets(0))
    std::fill_n(&block[offset], detail::size_of(view_.type), kUntouched);
  return std::ranges::count(block, kUntouched) == std::ssize(block);
}

std::string TestArray::description() const {
  return std::string(detail::name_of(view_.type)) + to_string(view_.shape) + " strides " +
         to_string(view_.strides) + (view_.space == MemorySpace::host ? " host" : " device");
}

}  // namespace batten::testing
