// What the files that fill the table of every_call.hpp share.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/every_call.hpp"

namespace batten::testing::call_table {

using Complex = std::complex<float>;
using Table = std::vector<Operation>;

inline View<const double> column(const Array<double>& rows, Index which) {
  return rows.view().select(1, which);
}

using Function = std::function<void(const Executor&, const Inputs&, Outputs&)>;

/// An operation that needs no object.
inline void add(Table& table, std::string name, Function function,
                Operation::Kind kind = Operation::Kind::plain) {
  const auto prepare = [function = std::move(function)](const Executor& on, const Inputs& in) {
    return Call([function, on, &in](Outputs& out) { function(on, in, out); });
  };
  table.push_back({std::move(name), prepare, kind});
}

/// An operation on the object that make(executor, inputs) gives.
template <class Make, class Use>
void add_method(Table& table, std::string name, const Make& make, const Use& use,
                Operation::Kind kind = Operation::Kind::plain) {
  const auto prepare = [make, use](const Executor& on, const Inputs& in) {
    const auto object = std::make_shared<decltype(make(on, in))>(make(on, in));
    return Call([object, use, &in](Outputs& out) { use(*object, in, out); });
  };
  table.push_back({std::move(name), prepare, kind});
}

/// Two operations: one that constructs the object and uses it, and one that only uses it.
template <class Make, class Use>
void add_object(Table& table, const std::string& name, const Make& make, const Use& use) {
  add(table, name + ", constructed",
      [make, use](const Executor& on, const Inputs& in, Outputs& out) {
        use(make(on, in), in, out);
      });
  add_method(table, name, make, use);
}

void add_nufft_calls(Table& table);

}  // namespace batten::testing::call_table
