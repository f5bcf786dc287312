#include "src/ndimage/pipeline.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"

namespace batten::detail::ndimage {
namespace {

/// If there is room, the second buffer starts at a multiple of this many elements, and so on a line
/// of the cache.
constexpr Index kAlignment = 32;

}  // namespace

Pipeline::Pipeline(const Executor& executor, const AnyView& input, const PassRequest& request,
                   const AnyView& output, const Settings& settings, const Options& options)
    : input_(input),
      output_(output),
      request_(request),
      settings_(settings),
      working_type_(options.working_type),
      nesting_(fastest_first(output)) {
  order_changes();
  group_changes(executor, options.may_take_planes);
  output_is_scratch_ =
      !request.resample && holds_input() && part_of(output, 0).type == working_type_;
  const Index limit = request.scratch_limit / size_of(working_type_);
  choose_slab(limit);
  const auto [first, second] = scratch_sizes(slab_);
  const Index aligned = round_up(first, kAlignment);
  second_start_ =
      (second > 0 && aligned + second <= limit ? aligned : first) * size_of(working_type_);
  scratch_bytes_ = second_start_ + second * size_of(working_type_);
}

/// Shrinking axes go first, so that no intermediate is larger than both input and output. Among
/// equals the slowest in memory goes first, since slabs are cut along it.
void Pipeline::order_changes() {
  const auto cost = [&](const AxisChange& change) {
    const double growth = static_cast<double>(output_.shape[change.axis]) /
                          static_cast<double>(input_.shape[change.axis]);
    return std::pair(request_.resample ? growth : 1, -std::abs(output_.strides[change.axis]));
  };
  for (const AxisChange& change : request_.changes) insert_sorted(changes_, change, cost);
}

/// Pairs form from the last change backwards, since those are the fastest axes or the largest
/// arrays.
void Pipeline::group_changes(const Executor& executor, bool may_take_planes) {
  for (int end = changes_.size(); end > 0;) {
    pass_ends_.push_back(end);
    end -= may_take_planes && end >= 2 && prefers_planes(executor, end - 2) ? 2 : 1;
  }
  std::ranges::reverse(pass_ends_);
}

/// Whether one pass should take the change at `begin` and the next.
bool Pipeline::prefers_planes([[maybe_unused]] const Executor& executor,
                              [[maybe_unused]] int begin) const {
  if constexpr (kHasCuda) {
    if (!executor.is_cuda() || !settings_.prefilter) return false;
    // The job for the whole output, between arrays that are laid out as the real ones will be.
    const auto array_before = [&](int change) {
      if (change == 0) return part_of(input_, 0);
      if (change == changes_.size()) return part_of(output_, 0);
      Shape shape = output_.shape;
      for (int i = change; i < changes_.size(); ++i)
        shape[changes_[i].axis] = input_.shape[changes_[i].axis];
      return AnyView{nullptr, working_type_, shape, dense_strides(shape, nesting_, working_type_)};
    };
    const Slab all = slab_at(whole(output_.shape), 0, nullptr);
    return gpu::prefers(executor,
                        plane_pass(begin, array_before(begin), array_before(begin + 2), all));
  }
  return false;
}

/// `limit` counts elements.
void Pipeline::choose_slab(Index limit) {
  slab_ = output_.shape;
  for (int i = nesting_.size() - 1; i >= 0; --i) {
    const int axis = nesting_[i];
    const auto* const change = std::ranges::find(changes_, axis, &AxisChange::axis);
    if (change != changes_.end() && change != changes_.begin()) continue;
    const auto [first, second] = scratch_sizes(slab_);
    if (first + second <= limit) return;
    const Index fitting = std::max<Index>(1, limit / ((first + second) / slab_[axis]));
    slab_[axis] = ceil_div(slab_[axis], ceil_div(slab_[axis], fitting));
  }
}

/// False for a region, whose input has a halo.
bool Pipeline::holds_input() const {
  return std::ranges::all_of(changes_, [&](const AxisChange& change) {
    return output_.shape[change.axis] >= input_.shape[change.axis];
  });
}

/// The shape that a slab has after a pass.
Shape Pipeline::shape_after(int pass, Shape slab) const {
  for (int i = pass_ends_[pass]; i < changes_.size(); ++i)
    slab[changes_[i].axis] = input_.shape[changes_[i].axis];
  return slab;
}

std::array<Index, 2> Pipeline::scratch_sizes(const Shape& slab) const {
  std::array<Index, 2> sizes{};
  for (int pass = 0; pass + 1 < pass_count(); ++pass) {
    Index& size = sizes.at(buffer_after(pass));
    size = std::max(size, element_count(shape_after(pass, slab)));
  }
  return {sizes[0], output_is_scratch_ ? 0 : sizes[1]};
}

Pipeline::Slab Pipeline::slab_at(const Box& box, int part, std::byte* scratch) const {
  Box needed = box;
  for (const AxisChange& change : changes_) {
    needed.origin[change.axis] = 0;
    needed.shape[change.axis] = input_.shape[change.axis];
  }
  return {subview(part_of(input_, part), needed), subview(part_of(output_, part), box), box.origin,
          settings_.interpolation(part), scratch};
}

AnyView Pipeline::array_after(const Slab& slab, int pass) const {
  if (pass < 0) return slab.input;
  if (pass + 1 == pass_count()) return slab.output;
  const Shape shape = shape_after(pass, slab.output.shape);
  if (buffer_after(pass) == 1 && output_is_scratch_) return subview(slab.output, whole(shape));
  return {slab.scratch + buffer_after(pass) * second_start_, working_type_, shape,
          dense_strides(shape, nesting_, working_type_), slab.output.space};
}

PlanePass::Axis Pipeline::describe(const AxisChange& change, const AnyView& from, const AnyView& to,
                                   Index origin) const {
  return {settings_.input_axis(change.axis, from.shape[change.axis], request_.pad, from),
          {to.shape[change.axis], change.origin + origin, to.strides[change.axis]},
          change.map};
}

AxisPass Pipeline::axis_pass(const Slab& slab, int pass) const {
  const AxisChange& change = changes_[begin_of(pass)];
  const AnyView from = array_after(slab, pass - 1);
  const AnyView to = array_after(slab, pass);
  const PlanePass::Axis axis = describe(change, from, to, slab.origin[change.axis]);
  return {source_of(from),
          target_of(to),
          slab.how,
          settings_.prefilter,
          request_.resample,
          axis.from,
          axis.to,
          axis.map,
          index_pairs(from, to, {change.axis})};
}

PlanePass Pipeline::plane_pass(const Slab& slab, int pass) const {
  return plane_pass(begin_of(pass), array_after(slab, pass - 1), array_after(slab, pass), slab);
}

PlanePass Pipeline::plane_pass(int begin, const AnyView& from, const AnyView& to,
                               const Slab& slab) const {
  AxisChange rows = changes_[begin];
  AxisChange columns = changes_[begin + 1];
  if (std::ranges::find(nesting_, rows.axis) < std::ranges::find(nesting_, columns.axis))
    std::swap(rows, columns);
  return {source_of(from),
          target_of(to),
          slab.how,
          request_.resample,
          describe(rows, from, to, slab.origin[rows.axis]),
          describe(columns, from, to, slab.origin[columns.axis]),
          index_pairs(from, to, {rows.axis, columns.axis})};
}

}  // namespace batten::detail::ndimage
