// The work that every call shares: reading its arrays, ordering their streams and making its
// result.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "libraries.hpp"

namespace batten::python {

/// One call. Its input decides the device, the stream and the kind of the result.
struct Call {
  nb::object name;
  nb::object like;
  const Library* library;
  int device;
  StreamHandle stream;
  nb::object input;

  /// Whether some array's library has no current stream, so that a GPU call must wait.
  bool waits = !library->has_streams();

  /// The current streams of its arrays' libraries, where those are not the call's.
  std::vector<Stream> other_streams{};
};

/// A Call within its Python object, a batten._call.Call, whose methods handle the rarer arguments.
class CallHandle {
 public:
  /// work(executor, input, output) runs without the GIL.
  using Work = std::function<void(const Executor&, const detail::AnyView&, const detail::AnyView&)>;

  /// Starts a call on an array.
  [[nodiscard]] static CallHandle on(nb::handle array, nb::handle name = "input"_name);

  /// A call on the same input as `earlier`, on what is now the current stream.
  [[nodiscard]] static CallHandle again(nb::handle earlier);

  explicit CallHandle(nb::object object)
      : object_(std::move(object)), call_(&nb::cast<Call&>(object_)) {}

  [[nodiscard]] const nb::object& object() const { return object_; }
  [[nodiscard]] const Call* operator->() const { return call_; }
  [[nodiscard]] const Operand& input() const { return *nb::inst_ptr<Operand>(call_->input); }

  /// Takes another array from the input's device. A list of numbers may go with any input.
  [[nodiscard]] Operand second_input(nb::handle name, nb::handle array) const;

  /// Makes the call go a block at a time, unless all three parameters are None.
  void stream_with(nb::handle device, nb::handle memory_budget, nb::handle progress);
  [[nodiscard]] bool is_streamed() const { return streaming_.is_valid(); }

  [[nodiscard]] Operand empty(nb::handle shape, nb::handle dtype) const;

  /// An operand from empty(), as an array of the input's kind.
  [[nodiscard]] nb::object result(const Operand& filled) const;

  /// Calls work(executor) without the GIL, in order with the streams of the call's arrays.
  void execute(const std::function<void(const Executor&)>& work) const;

  /// Does the work, and returns the filled output. `output` is an array of that shape, a data type,
  /// or None for the type `dtype`, which by default is the input's.
  [[nodiscard]] nb::object run(nb::handle output, const Shape& shape, const Work& work,
                               nb::handle dtype = {}) const;

 private:
  nb::object object_;
  Call* call_;
  nb::object streaming_;  // A batten._streaming.Streaming, or null.
};

}  // namespace batten::python
