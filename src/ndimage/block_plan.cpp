#include "src/ndimage/block_plan.hpp"

#include <algorithm>
#include <limits>

#include <batten/core/detail/message.hpp>

#include "src/core/backends.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/fixed_passes.hpp"
#include "src/ndimage/line_passes.hpp"
#include "src/ndimage/separable.hpp"

namespace batten::detail::ndimage {
namespace {

/// One block can be copied in, one computed and one copied out.
constexpr int kWorkers = 3;

/// Blocks are cut no thinner than this, and do not share the budget if they would then be thinner
/// than kEfficientSide, since their halos would be most of the work.
constexpr Index kThinnestSide = 8;
constexpr Index kEfficientSide = 64;

/// The fastest axis is kept this many times longer than the others, as long rows copy faster.
constexpr Index kRowBias = 8;

/// The bus runs only one way while the first slice arrives and the last leaves. A slice's halo is
/// not copied again, so it may be thinner than a block.
constexpr Index kSlices = 12;
constexpr Index kThinnestSlice = 16;

/// A bound on the tables of taps for one block.
Index table_bytes(const Operation& operation, const Shape& block) {
  Index bytes = 0;
  for (const auto& [axis, rule] : operation.rules)
    bytes +=
        (rule.is_convolution() ? 1 : block[axis]) * (rule.most_taps() + 2) * Index{sizeof(double)};
  return bytes;
}

}  // namespace

BlockCosts::BlockCosts(const Executor& executor, const Operation& operation, const AnyView& input,
                       const AnyView& output, const Settings& settings)
    : executor_(executor),
      operation_(operation),
      input_(input),
      output_(output),
      settings_(settings),
      stages_input_(input.space != executor.space()),
      stages_output_(output.space != executor.space()) {}

BlockCosts::Cost BlockCosts::cost_of(const Shape& block) const {
  const Shape needed = largest_block(operation_, block);
  const Index input = element_count(needed) * size_of(input_.type);
  const Index output = element_count(block) * size_of(output_.type);
  const bool has_gaps =
      settings_.mode == Mode::wrap || settings_.mode == Mode::grid_wrap ||
      std::ranges::any_of(operation_.rules, &LineRule::is_periodic, &AxisRule::rule);
  const Index copies = (stages_input_ || has_gaps ? input : 0) + (stages_output_ ? output : 0);

  // The passes' intermediates fit this shape, and a slab of them is at least one plane thick.
  Shape hull = needed;
  Index planes = std::numeric_limits<Index>::max();
  for (const int axis : settings_.axes) {
    hull[axis] += 2 * Index{settings_.pad()};
    if (operation_.kind != Operation::Kind::matrix) hull[axis] = std::max(hull[axis], block[axis]);
    if (!carries_over(operation_, axis)) planes = std::min(planes, hull[axis]);
  }
  const Index working = element_count(hull) * size_of(settings_.working_type());
  const Index wanted = std::min(input + output, kScratchLimit / 2);
  const Index scratch =
      2 * std::min(working, std::max(wanted, working / std::max<Index>(1, planes)));
  Shape last = block;  // The smallest block is the likeliest to be gathered.
  for (int axis = 0; axis < last.size(); ++axis)
    last[axis] = (output_.shape[axis] - 1) % block[axis] + 1;
  const bool gathers = operation_.kind == Operation::Kind::matrix ||
                       needs_gather(settings_, input_.type, output_.type) ||
                       (!operation_.maps.empty() && may_gather(executor_, last, settings_.order));
  const Index coefficients = gathers && settings_.order >= 2 ? working * part_count(input_) : 0;
  Index ties = 0;
  if constexpr (kHasCuda) {
    if (executor_.is_cuda()) ties = tie_list_bytes(executor_, output_.type, element_count(block));
  }
  const Index sums = gain_of(operation_.rules) == 1
                         ? 0
                         : element_count(block) * size_of(settings_.working_type_for(input_.type));
  return {copies + scratch + coefficients + ties + sums + table_bytes(operation_, block), scratch};
}

Shape BlockCosts::clipped(Index side) const {
  Shape block = output_.shape;
  for (Index& extent : block) extent = std::min(extent, side);
  return block;
}

/// Where a rule reduces an axis, the least side counts inputs.
Shape BlockCosts::thinnest_block() const {
  Shape block = clipped(kThinnestSide);
  for (const auto& [axis, rule] : operation_.rules)
    block[axis] = std::min(block[axis],
                           ceil_div(kThinnestSide * rule.outputs, std::max<Index>(1, rule.inputs)));
  return block;
}

bool BlockCosts::shrink(Shape& block) const {
  const Shape thinnest = thinnest_block();
  const int fastest = fastest_first(output_)[0];
  const auto gain = [&](int axis) -> Index {
    // An axis that carries over has no halo, so cutting it costs nothing.
    const bool is_free =
        operation_.kind != Operation::Kind::matrix && carries_over(operation_, axis);
    if (block[axis] <= (is_free ? 1 : thinnest[axis])) return 0;
    return axis == fastest ? block[axis] : block[axis] * kRowBias * (is_free ? kEfficientSide : 1);
  };
  int best = 0;
  for (int axis = 1; axis < block.size(); ++axis) best = gain(axis) > gain(best) ? axis : best;
  if (gain(best) == 0) return false;
  const Index parts = ceil_div(output_.shape[best], block[best] - ceil_div<Index>(block[best], 8));
  block[best] = ceil_div(output_.shape[best], parts);
  return true;
}

BlockPlan BlockCosts::plan(Index budget, Index reserved, Index most_elements) const {
  const Index least = reserved + bytes(thinnest_block());
  require(budget >= least, "memory_budget is ", budget, " bytes, but must be at least ", least,
          " for one block of this call");
  const bool overlaps = (stages_input_ || stages_output_) &&
                        budget - reserved >= kWorkers * bytes(clipped(kEfficientSide));
  const int workers = overlaps ? kWorkers : 1;
  Shape block = output_.shape;
  const auto fits = [&] { return bytes(block) <= (budget - reserved) / workers; };
  const auto elements = [&] {
    return std::max(element_count(block), element_count(largest_block(operation_, block)) / 2);
  };
  while (!fits() || elements() > most_elements) {
    if (!shrink(block)) break;
  }
  if (!fits()) return {thinnest_block(), 1, cost_of(thinnest_block()).scratch_limit};
  return {block, workers, cost_of(block).scratch_limit};
}

std::optional<BlockPlan> BlockCosts::plan_slices(Index budget, Index most_elements,
                                                 Index least_bytes) const {
  const int axis = slowest_axis(output_);
  const Index extent = output_.shape[axis];
  const bool is_free = operation_.kind != Operation::Kind::matrix && carries_over(operation_, axis);
  const Index wanted = std::min(kSlices, (byte_count(input_) + byte_count(output_)) / least_bytes);
  const Index needed = ceil_div(std::max(output_.size(), input_.size() / 2), most_elements);
  const Index possible = std::max<Index>(1, is_free ? extent : extent / kThinnestSlice);
  Shape block = output_.shape;
  block[axis] = ceil_div(extent, std::max(needed, std::min(wanted, possible)));
  const int workers = block[axis] < extent ? kWorkers : 1;
  if (needed > possible || workers * bytes(block) > budget) return std::nullopt;
  return BlockPlan{block, workers, cost_of(block).scratch_limit};
}

}  // namespace batten::detail::ndimage
