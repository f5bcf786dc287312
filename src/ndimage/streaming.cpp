#include "src/ndimage/streaming.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/heartbeat.hpp"
#include "src/core/lifetimes.hpp"
#include "src/core/views.hpp"
#include "src/core/workers.hpp"
#include "src/ndimage/block_plan.hpp"
#include "src/ndimage/pieces.hpp"

namespace batten::detail::ndimage {
namespace {

/// Without a budget, smaller host arrays than this are simply staged.
constexpr Index kLeastStreamedBytes = Index{64} << 20;

/// So that a block takes a fraction of a second, and a large call has many to overlap.
Index most_block_elements(const Executor& executor) {
  return executor.is_cuda() ? Index{1} << 28 : Index{executor.threads()} << 23;
}

bool is_staged(const Executor& executor, const AnyView& input, const AnyView& output) {
  return input.space != executor.space() || output.space != executor.space();
}

Index budget_of(const Executor& executor, const AnyView& input, const AnyView& output) {
  if (const std::optional<Index> budget = executor.streaming().memory_budget) return *budget;
  if constexpr (kHasCuda) {
    if (is_staged(executor, input, output))
      return gpu::device_limits(executor.device()).memory_bytes / 2;
  }
  return std::numeric_limits<Index>::max();
}

/// The plan for a host input that the budget can hold whole on the device, beside the blocks.
std::optional<BlockPlan> plan_for_arriving_input([[maybe_unused]] const Executor& executor,
                                                 [[maybe_unused]] const Operation& operation,
                                                 [[maybe_unused]] const AnyView& input,
                                                 [[maybe_unused]] const AnyView& output,
                                                 [[maybe_unused]] const Settings& settings,
                                                 [[maybe_unused]] Index budget) {
  if constexpr (kHasCuda) {
    // A call that reads a small part of its input, such as a crop, copies only that.
    const Index read = element_count(largest_block(operation, output.shape));
    if (input.space == executor.space() || read < input.size() / 2) return std::nullopt;
    AnyView arrived = input;
    arrived.space = executor.space();
    return BlockCosts(executor, operation, arrived, output, settings)
        .plan_slices(budget - byte_count(input), most_block_elements(executor),
                     gpu::device_limits(executor.device()).cache_bytes / 4);
  }
  return std::nullopt;
}

/// The end of what a region needs along each axis.
Shape ends_of(const InputRegion& needed) {
  Shape ends;
  for (const AxisRange& range : needed.axes) ends.push_back(range.end);
  return ends;
}

/// The block that a region needs, in the worker's memory. `storage` receives any copy.
AnyView fetch_block(Worker& worker, const AnyView& input, const InputRegion& needed,
                    Storage& storage) {
  const Executor& executor = worker.executor();
  const auto has_gap = [](const AxisRange& range) { return range.gap_begin < range.gap_end; };
  const Shape shape = needed.shape();
  if (input.space == executor.space() && std::ranges::none_of(needed.axes, has_gap)) {
    Shape origin;
    for (const AxisRange& range : needed.axes) origin.push_back(range.begin);
    return subview(input, {origin, shape});
  }
  storage = Storage(executor, shape, input.type);
  const auto gather = [&](const Executor& copier, const Box& part, const AnyView& target) {
    for_each_piece(needed, part, [&](const Box& from, const Box& to) {
      copy_elements(copier, subview(input, from), subview(target, to));
    });
  };
  if (input.space == executor.space()) {
    gather(executor, whole(shape), storage.view());
  } else {
    worker.upload(storage.view(), gather);
  }
  return storage.view();
}

void run_block(Worker& worker, const Operation& operation, const AnyView& input,
               const Region& region, const AnyView& output, const Settings& settings) {
  const Executor& executor = worker.executor();
  Storage copy;
  const AnyView block = fetch_block(worker, input, input_region(operation, region), copy);
  const AnyView target = subview(output, {region.origin, region.shape});
  if (output.space == executor.space()) {
    run_region(executor, operation, block, region, target, settings);
    return executor.synchronize();
  }
  const DeviceTwin result(executor, region.shape, output);
  run_region(executor, operation, block, region, result.view(), settings);
  worker.download(result.view(), target);
}

/// The i-th block of an array, in row-major order.
Region block_at(const Shape& shape, const Shape& block, Index i) {
  Region region{shape, block};
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    const Index count = ceil_div(shape[axis], block[axis]);
    region.origin[axis] = i % count * block[axis];
    region.shape[axis] = std::min(block[axis], shape[axis] - region.origin[axis]);
    i /= count;
  }
  return region;
}

Index block_count(const Shape& shape, const Shape& block) {
  Index count = 1;
  for (int axis = 0; axis < shape.size(); ++axis) count *= ceil_div(shape[axis], block[axis]);
  return count;
}

/// Tells the caller's callback how many of the output's elements are done.
class Reporter {
 public:
  Reporter(const Streaming& streaming, Index total) : streaming_(streaming), total_(total) {}

  void report(Index done) {
    reported_ = done;
    if (streaming_.progress && !streaming_.progress(done, total_))
      throw Cancelled("the call was cancelled");
  }

  /// A heartbeat's listener for the next block, on a CPU, where a block may take many seconds. The
  /// prefilter finishes no element, so a beat counts as one, and reports still rise.
  [[nodiscard]] auto within_block(Index elements) {
    return [this, before = reported_, elements](Index finished) {
      const Index done = std::max(reported_ + 1, before + finished);
      if (done < before + elements) report(done);
    };
  }

 private:
  const Streaming& streaming_;
  Index total_;
  Index reported_ = 0;
};

}  // namespace

bool may_stream(const Executor& executor, const AnyView& input, const AnyView& output) {
  const Streaming& streaming = executor.streaming();
  return streaming.memory_budget || streaming.progress ||
         (is_staged(executor, input, output) &&
          byte_count(input) + byte_count(output) >= kLeastStreamedBytes);
}

void stream(const Executor& executor, const Operation& operation, const AnyView& input,
            const AnyView& output, const Settings& settings) {
  refuse_capture(executor, "a call that goes a block at a time, which waits");
  Reporter reporter(executor.streaming(), output.size());
  const auto report = [&](Index done) { reporter.report(done); };
  if (input.size() == 0 || output.size() == 0) {
    report(0);
    run_operation(executor, operation, input, output, settings);
    return report(output.size());
  }

  // Blocks that were written in place would spoil their neighbours' input, and a cancelled call's.
  const bool overlaps = may_overlap(input, output);
  const bool is_own = output.space == executor.space();
  const BlockCosts costs(executor, operation, input, output, settings);
  const Index budget = budget_of(executor, input, output);
  const Index reserved = overlaps && is_own ? byte_count(output) : 0;
  const bool stays_whole = !executor.streaming().progress && !is_staged(executor, input, output) &&
                           costs.bytes(output.shape) <= budget - reserved;
  const std::optional<BlockPlan> sliced =
      plan_for_arriving_input(executor, operation, input, output, settings, budget - reserved);
  const BlockPlan plan = sliced ? *sliced
                                : costs.plan(budget, reserved,
                                             stays_whole ? std::numeric_limits<Index>::max()
                                                         : most_block_elements(executor));
  std::optional<ArrivingInput> arriving;
  if (sliced) arriving.emplace(executor, input);
  const Storage spare =
      overlaps ? Storage(is_own ? executor : cpu(), output.shape, output.type) : Storage();
  Settings limited = settings;
  limited.scratch_limit = plan.scratch_limit;

  report(0);
  const auto run = [&](Worker& worker, Index i) {
    const Region region = block_at(output.shape, plan.block, i);
    std::optional<Heartbeat> heartbeat;
    if (executor.streaming().progress && !executor.is_cuda())
      heartbeat.emplace(reporter.within_block(element_count(region.shape)));
    const AnyView& source =
        arriving ? arriving->view_below(worker, ends_of(input_region(operation, region))) : input;
    run_block(worker, operation, source, region, overlaps ? spare.view() : output, limited);
    return element_count(region.shape);
  };
  run_on_workers(executor, plan.workers, block_count(output.shape, plan.block), run, report);
  if (!overlaps) return;
  copy_elements(is_own ? executor : cpu(), spare.view(), output);
  executor.synchronize();
}

}  // namespace batten::detail::ndimage
