// Makes a call on arrays that lie in memory in awkward ways.
#pragma once

#include <functional>
#include <vector>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>

#include "tests/support/random.hpp"

namespace batten::testing {

struct Operand {
  detail::ElementType type;
  Shape shape;
  /// In row-major order, with two for each complex element. An output needs none.
  std::vector<double> values{};
};

using ErasedCall =
    std::function<void(const std::vector<detail::AnyView>& inputs, const detail::AnyView& output)>;

/// Makes the operand constant along a random axis, if it has one.
void repeat_along_an_axis(Operand& operand, Random& random);

/// The output's values after a call on dense, separate arrays.
std::vector<double> call_plainly(const Executor& executor, const std::vector<Operand>& inputs,
                                 const Operand& output, const ErasedCall& call);

/// Makes that call, and another on TestArrays, in which an input that is constant along an axis has
/// a stride of 0 there, and the output may overlap an input. The test fails unless both give the
/// same values, which it returns, and the second writes nothing but its output.
std::vector<double> call_scrambled(const Executor& executor, Random& random,
                                   const std::vector<Operand>& inputs, const Operand& output,
                                   const ErasedCall& call);

}  // namespace batten::testing
