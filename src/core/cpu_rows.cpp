#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>

namespace batten::detail {
namespace {

/// Calls f(T{}, spacing) for the element type T. Where elements are adjacent the spacing is a
/// constant, so that a loop in f vectorises.
template <class F>
void visit_row(ElementType type, Index stride, F f) {
  visit_real_type(type, [=]<class T>(T) {
    using Adjacent = std::integral_constant<Index, sizeof(T)>;
    // No store can change a local copy of f.
    if (stride == Adjacent::value) return vectorized_widely([=] { F{f}(T{}, Adjacent{}); });
    vectorized([=] { F{f}(T{}, stride); });
  });
}

/// An integer's bounds reach the loop as variables. Given constants, g++ converts first and then
/// selects by packed masks, which takes twice as long.
template <class Real>
void write(std::byte* first, ElementType type, Index stride, Index count, const Real* values) {
  Real lowest = 0;
  Real highest = 0;
  visit_real_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      lowest = static_cast<Real>(std::numeric_limits<T>::min());
      highest = static_cast<Real>(std::numeric_limits<T>::max());
    }
  });
  visit_row(type, stride, [=]<class T>(T, auto spacing) {
    for (Index i = 0; i < count; ++i) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        *reinterpret_cast<T*>(first + i * spacing) =
            round_to_integer<T>(values[i], lowest, highest);
      } else {
        store<T>(first + i * spacing, values[i]);
      }
    }
  });
}

template <class Real>
void read(const std::byte* first, ElementType type, Index stride, Index count, Real* values) {
  visit_row(type, stride, [=]<class T>(T, auto spacing) {
    for (Index i = 0; i < count; ++i) values[i] = load<T, Real>(first + i * spacing);
  });
}

/// Calls f(copy) with a function that copies that many bytes. Up to 32, one move of a fixed size
/// does, or else two that overlap.
template <class F>
void visit_copier(std::size_t bytes, F f) {
  const auto with = [&]<std::size_t Move>(std::integral_constant<std::size_t, Move>) {
    if (bytes == Move)
      return f([](std::byte* to, const std::byte* from) { std::memcpy(to, from, Move); });
    f([rest = bytes - Move](std::byte* to, const std::byte* from) {
      std::memcpy(to, from, Move);
      std::memcpy(to + rest, from + rest, Move);
    });
  };
  switch (std::bit_floor(bytes)) {
    case 1: return with(std::integral_constant<std::size_t, 1>{});
    case 2: return with(std::integral_constant<std::size_t, 2>{});
    case 4: return with(std::integral_constant<std::size_t, 4>{});
    case 8: return with(std::integral_constant<std::size_t, 8>{});
    case 16: return with(std::integral_constant<std::size_t, 16>{});
    default: f([bytes](std::byte* to, const std::byte* from) { std::memcpy(to, from, bytes); });
  }
}

void copy_chunks(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                 std::byte* copies) {
  const bool is_dense = shape.pitch == shape.length;
  const int count = is_dense ? 1 : shape.count;
  const Index group_bytes = Index{shape.count} * shape.length * size_of(source.type);
  const Index bytes = is_dense ? group_bytes : Index{shape.length} * size_of(source.type);
  visit_word(size_of(source.type), [&]<class Word>(Word) {
    visit_copier(bytes, [&](auto copy) {
      const Index stride = group_bytes;  // No store can change a local.
      for (int k = 0; k < count; ++k) {
        const std::byte* const from = source.data + k * shape.pitch * Index{sizeof(Word)};
        std::byte* to = copies + k * bytes;
        BATTEN_UNROLL_ON_CPU
        for (const Index offset : offsets) {
          copy(to, from + offset * Index{sizeof(Word)});
          to += stride;
        }
      }
    });
  });
}

/// Loads by index are no faster in vectors, but converting their copies afterwards is.
template <class Real>
void read_by_index(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                   Real* values) {
  if (source.type == element_type_of<Real>())
    return copy_chunks(source, offsets, shape, reinterpret_cast<std::byte*>(values));
  alignas(64) std::array<std::byte, sizeof(double) * kMaxChunkElements> copies;
  copy_chunks(source, offsets, shape, copies.data());
  read(copies.data(), source.type, size_of(source.type),
       std::ssize(offsets) * shape.count * shape.length, values);
}

}  // namespace

void read_chunks(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                 double* values) {
  read_by_index(source, offsets, shape, values);
}

void read_chunks(const Source& source, std::span<const Index> offsets, const ChunkShape& shape,
                 float* values) {
  read_by_index(source, offsets, shape, values);
}

void read_row(const Source& source, Index offset, Index stride, Index count, double* values) {
  read(source.data + offset, source.type, stride, count, values);
}

void read_row(const Source& source, Index offset, Index stride, Index count, float* values) {
  read(source.data + offset, source.type, stride, count, values);
}

void write_row(const Target& target, Index offset, Index stride, Index count,
               const double* values) {
  write(target.data + offset, target.type, stride, count, values);
}

void write_row(const Target& target, Index offset, Index stride, Index count, const float* values) {
  write(target.data + offset, target.type, stride, count, values);
}

}  // namespace batten::detail
