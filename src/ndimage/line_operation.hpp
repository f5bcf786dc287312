// Running an Operation of Kind::lines or Kind::argmax.
#pragma once

#include "src/ndimage/line_passes.hpp"
#include "src/ndimage/operation.hpp"

namespace batten::detail::ndimage {

/// As run_operation. If `ranges` is not null, the input's are found too.
void run_lines(const Executor& executor, const Operation& operation, const AnyView& input,
               const AnyView& output, Settings settings, const RangeRequest* ranges = nullptr);

/// Whether an operation's tables would be so much larger than its arrays, as for a few long lines,
/// that it is better done as smoothing_of(operation) and then a zoom.
[[nodiscard]] bool has_outsized_tables(const Operation& operation);

/// The rules that only smooth. There may be none.
[[nodiscard]] PerAxis<AxisRule> smoothing_of(const Operation& operation);

/// The transpose. The arrays are in the executor's memory, are not empty, and do not overlap.
void transpose_lines(const Executor& executor, PerAxis<AxisRule> rules, const AnyView& values,
                     const AnyView& result, Settings settings);

void run_argmax(const Executor& executor, const Operation& operation, const AnyView& logits,
                const AnyView& output, const Settings& settings);

}  // namespace batten::detail::ndimage
