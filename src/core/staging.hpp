// Bringing a call's arrays to where its executor can use them.
#pragma once

#include <initializer_list>
#include <string_view>

#include <batten/core/detail/storage.hpp>

namespace batten::detail {

/// Throws InvalidArgument unless the executor can read `view`, which the caller knows as `name`.
void check_input(const Executor& executor, std::string_view name, const AnyView& view);

/// Throws InvalidArgument unless the executor can write `output`, it has the given shape, and it is
/// complex exactly if `input_type` is.
void check_output(const Executor& executor, const AnyView& output, const Shape& shape,
                  ElementType input_type);

/// Makes a host array ready for the host to read, by waiting if the executor's stream may still
/// write it. It does nothing for an array in the executor's memory.
void await_writes(const Executor& executor, const AnyView& view);

/// An input in the executor's memory: the caller's own array if it is there, and else a copy.
class StagedInput {
 public:
  /// Waits if it has to copy a large or a page-locked array from the host.
  StagedInput(const Executor& executor, const AnyView& input);

  /// Makes sure that writing `output` cannot change view(). Returns the bytes that this took.
  Index separate_from(const Executor& executor, const AnyView& output);

  [[nodiscard]] const AnyView& view() const { return view_; }

  /// Hands over the copy, making one first if there is none.
  [[nodiscard]] Storage into_storage(const Executor& executor) &&;

 private:
  Storage copy_;
  AnyView view_;
};

/// An output in the executor's memory. The caller's array holds the result after finish().
class StagedOutput {
 public:
  StagedOutput(const Executor& executor, const AnyView& output);

  [[nodiscard]] const AnyView& view() const { return staged() ? on_device_.view() : output_; }

  /// Waits if it has to copy to the host.
  void finish(const Executor& executor) const;

 private:
  [[nodiscard]] bool staged() const { return on_device_.data() != nullptr; }

  AnyView output_;
  Storage on_device_;
  Storage on_host_;  // Stands between the device and an output that is not dense.
};

/// An input as a dense row-major array of one type in the executor's memory: the caller's own if it
/// is one, and else a copy.
class DenseInput {
 public:
  DenseInput(const Executor& executor, const AnyView& input, ElementType type);

  template <class T>
  [[nodiscard]] const T* data() const {
    return reinterpret_cast<const T*>(view_.data);
  }

  [[nodiscard]] const AnyView& view() const { return view_; }

 private:
  StagedInput staged_;
  Storage copy_;
  AnyView view_;
};

/// The same for an output, which is kept apart from `inputs`. The caller's array holds the result
/// after finish().
class DenseOutput {
 public:
  DenseOutput(const Executor& executor, const AnyView& output, ElementType type,
              std::initializer_list<AnyView> inputs = {});

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(view().data);
  }

  [[nodiscard]] const AnyView& view() const {
    return copy_.data() != nullptr ? copy_.view() : output_.view();
  }

  void finish(const Executor& executor) const;

 private:
  StagedOutput output_;
  Storage copy_;
};

}  // namespace batten::detail
