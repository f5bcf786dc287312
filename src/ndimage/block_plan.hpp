// How large a streamed call's blocks are.
#pragma once

#include <optional>

#include "src/ndimage/operation.hpp"

namespace batten::detail::ndimage {

struct BlockPlan {
  Shape block;  ///< Of the output.
  int workers;  ///< How many blocks are under way at once.
  Index scratch_limit;
};

/// The memory of a call's blocks, in the executor's own space.
class BlockCosts {
 public:
  BlockCosts(const Executor& executor, const Operation& operation, const AnyView& input,
             const AnyView& output, const Settings& settings);

  /// A bound on the bytes that one block of that shape holds.
  [[nodiscard]] Index bytes(const Shape& block) const { return cost_of(block).total; }

  /// Blocks that write at most `most_elements` and read at most twice that, and whose workers
  /// together hold at most `budget`. Throws InvalidArgument if none will do. `reserved` is the part
  /// of the budget that is already spent.
  [[nodiscard]] BlockPlan plan(Index budget, Index reserved, Index most_elements) const;

  /// Blocks that cut only the output's slowest axis, so that each is one run of its memory. Gives
  /// nothing if those would exceed the same bounds. `least_bytes` of input and output repay a
  /// block.
  [[nodiscard]] std::optional<BlockPlan> plan_slices(Index budget, Index most_elements,
                                                     Index least_bytes) const;

 private:
  struct Cost {
    Index total;
    Index scratch_limit;
  };

  [[nodiscard]] Cost cost_of(const Shape& block) const;
  [[nodiscard]] Shape clipped(Index side) const;
  [[nodiscard]] Shape thinnest_block() const;

  /// Cuts one axis into a few more equal parts. Returns false if none may be cut.
  bool shrink(Shape& block) const;

  const Executor& executor_;
  const Operation& operation_;
  const AnyView& input_;
  const AnyView& output_;
  const Settings& settings_;
  bool stages_input_;
  bool stages_output_;
};

}  // namespace batten::detail::ndimage
