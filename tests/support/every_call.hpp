// A table of every public operation, for the tests that hold them all to one promise.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <batten/batten.hpp>

namespace batten::testing {

/// The arguments of every call, in one executor's memory. They grow with `size`, from 1.
struct Inputs {
  Inputs(const Executor& home, Index size);

  Array<float> volume;
  Array<std::complex<float>> waves;      ///< Of rank 2.
  Array<float> positions;                ///< In the volume, and of the shape (3, volume...).
  Array<std::uint8_t> image;             ///< With four channels.
  Array<double> points;                  ///< In 3-D. Their first columns serve in fewer dimensions.
  Array<float> values;                   ///< Two fields, at the points.
  Array<double> queries;                 ///< In 3-D, in and around the points.
  Array<std::complex<float>> strengths;  ///< At the points.
};

/// What one call wrote or returned.
class Outputs {
 public:
  using Bytes = std::vector<std::uint8_t>;

  /// `executor` is the call's, and `home` allocates the arrays that it writes.
  Outputs(Executor executor, Executor home)
      : executor_(std::move(executor)), home_(std::move(home)) {}

  /// An array for the call to write.
  template <class T>
  [[nodiscard]] View<T> make(const Shape& shape) {
    return {reinterpret_cast<T*>(add_marked(made_, element_count(shape) * Index{sizeof(T)}).data()),
            shape, home_.space()};
  }

  /// Copies an array that the call returned, in the order of the call's stream.
  template <class T>
  void keep(const Array<T>& array) {
    add_returned(View(reinterpret_cast<const std::uint8_t*>(array.data()),
                      {array.size() * Index{sizeof(T)}}, array.space()));
  }

  /// Of every array. Waits.
  [[nodiscard]] Bytes bytes() const;

  /// Whether the arrays from make() are as it gave them. Waits.
  [[nodiscard]] bool are_untouched() const;

 private:
  using Arrays = std::vector<Array<std::uint8_t>>;

  [[nodiscard]] Array<std::uint8_t>& add_marked(Arrays& arrays, Index bytes) const;
  void add_returned(const View<const std::uint8_t>& array);
  [[nodiscard]] Bytes bytes_of(const Arrays& arrays) const;

  Executor executor_;
  Executor home_;
  Arrays made_;
  Arrays returned_;
};

/// It owns any object that it calls, and refers to its Inputs.
using Call = std::function<void(Outputs&)>;

struct Operation {
  enum class Kind : std::uint8_t {
    plain,
    streamed,  ///< It may have written part of its output when it fails.
    plan,      ///< Its Call serves one thread at a time.
  };

  std::string name;

  /// Builds any object that the call needs. Each constructor is also part of some operation's Call.
  std::function<Call(const Executor&, const Inputs&)> prepare;

  Kind kind = Kind::plain;

  /// Whether its Call waits for a GPU on which its arrays lie. Then it must refuse a graph's
  /// capture, and else replay in one.
  bool waits = true;
};

[[nodiscard]] const std::vector<Operation>& every_operation();

/// Makes a call that was prepared on `executor`, with its outputs in `home`'s memory.
[[nodiscard]] Outputs::Bytes result_of(const Call& call, const Executor& executor,
                                       const Executor& home);

/// Prepares and calls each operation once.
[[nodiscard]] std::vector<Outputs::Bytes> every_result(const Executor& executor,
                                                       const Inputs& inputs);

}  // namespace batten::testing
