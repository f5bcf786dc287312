#include "src/core/staging.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/core/detail/uploads.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/lifetimes.hpp"
#include "src/core/views.hpp"

namespace batten::detail {
namespace {

/// Throws InvalidArgument if so during a capture: a replay would not read or write the host again.
bool needs_staging(const Executor& executor, const AnyView& view) {
  if (view.space == executor.space() || view.size() == 0) return false;
  refuse_capture(executor, "a copy of an array that is on the host");
  return true;
}

/// Copies between dense arrays of one type, of which one is on the device, and waits.
void transfer([[maybe_unused]] const Executor& executor, [[maybe_unused]] const AnyView& from,
              [[maybe_unused]] const AnyView& to) {
  if constexpr (kHasCuda) {
    gpu::copy_bytes(executor, from.data, to.data, static_cast<std::size_t>(byte_count(from)));
    executor.synchronize();
  }
}

/// A host input of up to this many bytes is read at once, so that the call need not wait.
constexpr Index kSmallInputBytes = Index{1} << 20;

/// A page-locked array may be the target of a copy that is still on a stream.
bool may_be_written_by_stream([[maybe_unused]] const AnyView& on_host) {
  if constexpr (kHasCuda) return !gpu::is_pageable(on_host.data);
  return false;
}

/// Brings a dense host array to the device.
void send(const Executor& executor, const AnyView& from, const AnyView& to) {
  const Index bytes = byte_count(from);
  if (bytes > kSmallInputBytes || may_be_written_by_stream(from))
    return transfer(executor, from, to);
  upload_bytes(executor, from.data, to.data, bytes);
}

bool is_aligned(const AnyView& view) {
  const Index alignment = size_of(view.type) / part_count(view);
  auto bits = static_cast<Index>(reinterpret_cast<std::intptr_t>(view.data));
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] > 1) bits |= view.strides[axis];
  }
  return bits % alignment == 0;
}

/// Dense, of that type, and aligned to whole elements even if they are complex.
bool is_plain(const AnyView& view, ElementType type) {
  return view.type == type && is_dense(view) &&
         reinterpret_cast<std::uintptr_t>(view.data) % size_of(type) == 0;
}

/// Finds the layouts that users make by mistake: a zero stride, or two axes with one stride.
bool repeats_elements(const AnyView& view) {
  Index previous = 0;
  for (const int axis : fastest_first(view)) {
    const Index stride = std::abs(view.strides[axis]);
    if (view.shape[axis] > 1 && stride == previous) return true;
    previous = stride;
  }
  return false;
}

}  // namespace

void check_input(const Executor& executor, std::string_view name, const AnyView& view) {
  require(executor.is_cuda() || view.space == MemorySpace::host, name,
          " is in device memory, but the executor is a CPU one");
  require(view.size() == 0 || is_aligned(view), name, " is not aligned for ", name_of(view.type));
}

void check_output(const Executor& executor, const AnyView& output, const Shape& shape,
                  ElementType input_type) {
  check_input(executor, "output", output);
  require(output.shape == shape, "output has shape ", output.shape, ", but must have shape ",
          shape);
  require(is_complex(output.type) == is_complex(input_type), "output is ", name_of(output.type),
          " and input is ", name_of(input_type), ", but both must be real or both complex");
  require(output.size() == 0 || !repeats_elements(output), "output has byte strides ",
          output.strides, ", which make its elements overlap");
}

void await_writes(const Executor& executor, const AnyView& view) {
  if (view.space == executor.space() || view.size() == 0) return;
  if (may_be_written_by_stream(view)) executor.synchronize();
}

StagedInput::StagedInput(const Executor& executor, const AnyView& input) : view_(input) {
  if (!needs_staging(executor, input)) return;
  copy_ = Storage(executor, input.shape, input.type);
  view_ = copy_.view();
  if (is_dense(input)) {
    send(executor, input, view_);
  } else {
    await_writes(executor, input);
    send(executor, dense_copy(cpu(), input, input.type).view(), view_);
  }
}

Index StagedInput::separate_from(const Executor& executor, const AnyView& output) {
  if (!may_overlap(view_, output)) return 0;
  copy_ = dense_copy(executor, view_, view_.type);
  view_ = copy_.view();
  return byte_count(view_);
}

Storage StagedInput::into_storage(const Executor& executor) && {
  return copy_.data() != nullptr ? std::move(copy_) : dense_copy(executor, view_, view_.type);
}

StagedOutput::StagedOutput(const Executor& executor, const AnyView& output) : output_(output) {
  if (!needs_staging(executor, output)) return;
  on_device_ = Storage(executor, output.shape, output.type);
  if (!is_dense(output)) on_host_ = Storage(cpu(), output.shape, output.type);
}

void StagedOutput::finish(const Executor& executor) const {
  if (!staged()) return;
  if (on_host_.data() == nullptr) return transfer(executor, on_device_.view(), output_);
  transfer(executor, on_device_.view(), on_host_.view());
  copy_elements(cpu(), on_host_.view(), output_);
}

DenseInput::DenseInput(const Executor& executor, const AnyView& input, ElementType type)
    : staged_(executor, input), view_(staged_.view()) {
  if (is_plain(view_, type)) return;
  copy_ = dense_copy(executor, view_, type);
  view_ = copy_.view();
  staged_ = StagedInput(executor, view_);  // That frees any copy from the host.
}

DenseOutput::DenseOutput(const Executor& executor, const AnyView& output, ElementType type,
                         std::initializer_list<AnyView> inputs)
    : output_(executor, output) {
  const AnyView& target = output_.view();
  const auto meets = [&](const AnyView& input) { return may_overlap(input, target); };
  if (!is_plain(target, type) || std::ranges::any_of(inputs, meets))
    copy_ = Storage(executor, target.shape, type);
}

void DenseOutput::finish(const Executor& executor) const {
  if (copy_.data() != nullptr) copy_elements(executor, copy_.view(), output_.view());
  output_.finish(executor);
}

void copy(const Executor& executor, const AnyView& input, const AnyView& output) {
  const EntryScope scope("copy");
  check_input(executor, "input", input);
  check_output(executor, output, input.shape, input.type);
  if (output.size() == 0) return;
  if (needs_staging(executor, input) != needs_staging(executor, output) &&
      input.type == output.type && is_dense(input) && is_dense(output)) {
    return transfer(executor, input, output);
  }
  const StagedOutput target(executor, output);
  StagedInput source(executor, input);
  source.separate_from(executor, target.view());
  copy_elements(executor, source.view(), target.view());
  target.finish(executor);
}

}  // namespace batten::detail
