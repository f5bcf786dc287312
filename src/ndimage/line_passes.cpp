#include "src/ndimage/line_passes.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <vector>

#include <batten/ndimage/detail/divide_step.hpp>

#include "kernels/ndimage/line_launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/ndimage/backends.hpp"

namespace batten::detail {

/// It has a kernel of its own.
template <>
void gpu::for_each(const Executor& executor, Index count, const ndimage::FindRanges& step);

namespace ndimage {
namespace {

/// A longer line is filtered in slabs, each with a table of its own.
constexpr Index kMostSlabWeights = Index{1} << 21;

/// A CPU's intermediates then stay in its cache, unless a slab would be thinner than kCpuSlab.
constexpr Index kCpuScratchBytes = Index{4} << 20;
constexpr Index kCpuSlab = 24;

/// A row is summed in order, so its length bounds the rounding.
constexpr Index kLongestFloatRow = 128;

/// One job: along an axis, and on a GPU perhaps then across a second one.
struct Pass {
  AxisRule along;
  std::optional<AxisRule> across{};
};

using Passes = PerAxis<Pass>;

AxisRule unchanged(int axis, Index length) { return {axis, {.inputs = length, .outputs = length}}; }

/// Passes commute, unless one would take a derivative of another's cval, or scale it.
bool may_reorder(const PerAxis<AxisRule>& rules, const Settings& settings) {
  return settings.cval == 0.0 || std::ranges::all_of(rules, [](const AxisRule& own) {
           return own.rule.smoothing.derivative == 0 && own.rule.gain() == 1;
         });
}

class LinePlanner {
 public:
  LinePlanner(const Executor& executor, const AnyView& input, const LineRequest& request,
              const AnyView& output, const Settings& settings)
      : executor_(executor),
        input_(input),
        request_(request),
        output_(output),
        settings_(settings),
        fastest_(fastest_first(input)) {
    for (const AxisRule& own : request.rules) passes_.push_back({own});
    if (may_reorder(request.rules, settings)) {
      join_fastest_axes();
      std::ranges::sort(passes_, {}, [&](const Pass& pass) {
        return std::pair(lateness(pass), -place_of(pass.along.axis));
      });
    }
    choose_slabs();
  }

  void run() const {
    const Shape slab = with_extent(output_.shape, slab_axis_, thickness_);
    std::array<Storage, 2> scratch;
    for (int i = 0; i < std::min(2, passes_.size() - 1); ++i)
      scratch.at(i) = Storage(executor_, {largest_intermediate(slab, i)}, settings_.working_type());
    const bool finds_ranges = request_.ranges != nullptr && can_find_ranges(passes_[0]);
    if (request_.ranges != nullptr && !finds_ranges)
      find_ranges(executor_, input_, *request_.ranges);
    const Index extent = output_.shape[slab_axis_];
    for (Index first = 0; first < extent; first += thickness_)
      run_slab(first, std::min(thickness_, extent - first), scratch, finds_ranges);
  }

 private:
  static Shape with_extent(Shape shape, int axis, Index extent) {
    shape[axis] = extent;
    return shape;
  }

  [[nodiscard]] int place_of(int axis) const {
    return static_cast<int>(std::ranges::find(fastest_, axis) - fastest_.begin());
  }

  /// Passes that shrink the array most for their cost go first. On a CPU, one along the fastest
  /// axis costs several times as much as the others.
  [[nodiscard]] double lateness(const Pass& pass) const {
    const auto along = [&](int axis) {
      return static_cast<double>(output_.shape[axis]) / static_cast<double>(input_.shape[axis]);
    };
    const double growth = along(pass.along.axis) * (pass.across ? along(pass.across->axis) : 1);
    const double cost = !executor_.is_cuda() && pass.along.axis == fastest_[0] ? 3 : 1;
    return (growth - 1) / (cost * (growth + 1));
  }

  [[nodiscard]] const Pass* pass_along(int axis) const {
    return std::ranges::find_if(passes_, [axis](const Pass& pass) {
      return pass.along.axis == axis || (pass.across && pass.across->axis == axis);
    });
  }

  /// On a GPU, the fastest axis that is filtered goes across, after the next slower axis.
  void join_fastest_axes() {
    if constexpr (kHasCuda) {
      if (!executor_.is_cuda()) return;
      int place = 0;
      Index channels = 1;
      while (pass_along(fastest_[place]) == passes_.end())
        channels *= input_.shape[fastest_[place++]];
      const AxisRule across = pass_along(fastest_[place])->along;
      if (place + 1 == input_.rank() || table_thickness(across.rule) < output_.shape[across.axis])
        return;
      const int axis = fastest_[place + 1];
      const Pass* const next = pass_along(axis);
      const AxisRule along =
          next != passes_.end() ? next->along : unchanged(axis, whole_length(axis));
      if (!gpu::prefers_planes(output_.shape[axis], channels, span_of(across))) return;
      Passes joined{{along, across}};
      for (const Pass& pass : passes_) {
        if (pass.along.axis != axis && pass.along.axis != across.axis) joined.push_back(pass);
      }
      passes_ = joined;
    }
  }

  [[nodiscard]] Index whole_length(int axis) const {
    return settings_.place != nullptr ? settings_.place->whole_input[axis] : input_.shape[axis];
  }

  /// A bound on the longest span of one output in any of a rule's tables.
  [[nodiscard]] Index span_of(const AxisRule& own) const {
    if (!own.rule.is_transposed) return own.rule.most_taps() + 2;
    const LineRule whole = rule_for(own, settings_.float32, 0, output_.shape);
    return CachedTables<TapLayout>(executor_, {&whole, 1})[0].longest_span(1);
  }

  [[nodiscard]] bool suits_float(const Pass& pass) const {
    return settings_.float32 && span_of(pass.along) <= kLongestFloatRow &&
           (!pass.across || span_of(*pass.across) <= kLongestFloatRow);
  }

  /// The most rows that one of a rule's tables may have.
  static Index table_thickness(const LineRule& rule) {
    if (rule.is_convolution() || rule.is_transposed) return std::numeric_limits<Index>::max();
    return ceil_div(kMostSlabWeights, rule.most_taps());
  }

  /// The elements of the largest array that every second pass writes, from pass `parity` on.
  [[nodiscard]] Index largest_intermediate(const Shape& slab, int parity) const {
    Shape shape = with_extent(input_.shape, slab_axis_, slab[slab_axis_]);
    if (slab == output_.shape) shape = input_.shape;
    Index largest = 0;
    for (int i = 0; i + 1 < passes_.size(); ++i) {
      shape = shape_after(passes_[i], shape, slab);
      if (i % 2 == parity) largest = std::max(largest, element_count(shape));
    }
    return largest;
  }

  static Shape shape_after(const Pass& pass, Shape shape, const Shape& slab) {
    shape[pass.along.axis] = slab[pass.along.axis];
    if (pass.across) shape[pass.across->axis] = slab[pass.across->axis];
    return shape;
  }

  [[nodiscard]] Index scratch_bytes(Index thickness) const {
    const Shape slab = with_extent(output_.shape, slab_axis_, thickness);
    return (largest_intermediate(slab, 0) + largest_intermediate(slab, 1)) *
           size_of(settings_.working_type());
  }

  /// Slabs are cut along an axis that no pass filters, or else along the first pass's. Then no work
  /// is done twice.
  void choose_slabs() {
    slab_axis_ = slowest_axis(input_);
    for (const Pass& pass : passes_) {
      if (table_thickness(pass.along.rule) < output_.shape[pass.along.axis])
        slab_axis_ = pass.along.axis;
    }
    const Pass* const cut = pass_along(slab_axis_);
    const bool must_stay = !may_reorder(request_.rules, settings_) ||
                           (cut != passes_.end() && cut->along.axis != slab_axis_);
    if (cut != passes_.end() && must_stay) slab_axis_ = passes_[0].along.axis;
    thickness_ = output_.shape[slab_axis_];
    const Index limit = executor_.is_cuda() ? settings_.scratch_limit
                                            : std::min(settings_.scratch_limit,
                                                       kCpuScratchBytes * executor_.threads());
    const auto place = static_cast<int>(pass_along(slab_axis_) - passes_.begin());
    if (place < passes_.size()) {
      const LineRule& rule = passes_[place].along.rule;
      if (rule.is_transposed) return;
      // A pass that enlarges is not moved to the front only to please a cache.
      const bool is_costly = place > 0 && scratch_bytes(thickness_) <= settings_.scratch_limit;
      if (is_costly && table_thickness(rule) >= thickness_) return;
      thickness_ = std::min(thickness_, table_thickness(rule));
      std::rotate(passes_.begin(), passes_.begin() + place, passes_.begin() + place + 1);
    }
    while (thickness_ > 1 && scratch_bytes(thickness_) >
                                 (thickness_ >= 2 * kCpuSlab ? limit : settings_.scratch_limit))
      thickness_ = ceil_div<Index>(thickness_, 2);
  }

  /// Whether a pass's taps leave out no input, and its items lie as a LineFilter's must.
  [[nodiscard]] bool can_find_ranges(const Pass& pass) const {
    const int first_outer = pass.across ? place_of(pass.along.axis) : input_.rank();
    for (int place = 0; place < input_.rank(); ++place) {
      const int axis = fastest_[place];
      const bool is_shared =
          axis == pass.along.axis || (executor_.is_cuda() && place < first_outer);
      if (is_shared && request_.ranges->items[axis] != 0 && input_.shape[axis] > 1) return false;
    }
    const auto covers = [](const LineRule& rule) {
      return rule.sampling == Sampling::none ||
             static_cast<double>(2 * rule.smoothing.radius) >= rule.map.scale;
    };
    return covers(pass.along.rule) && (!pass.across || covers(pass.across->rule));
  }

  /// The rule for the rows of a slab, which starts at `first`.
  [[nodiscard]] LineRule rule_for(const AxisRule& own, bool is_float, Index first,
                                  const Shape& slab) const {
    LineRule rule = own.rule;
    rule.first_kept = settings_.origin(own.axis) + (own.axis == slab_axis_ ? first : 0);
    rule.kept = slab[own.axis];
    rule.is_float = is_float;
    return rule;
  }

  void run_slab(Index first, Index count, const std::array<Storage, 2>& scratch,
                bool finds_ranges) const {
    const AnyView output = slice_of(output_, slab_axis_, first, count);
    const bool is_filtered = pass_along(slab_axis_) != passes_.end();
    const AnyView input = is_filtered ? input_ : slice_of(input_, slab_axis_, first, count);
    std::vector<LineRule> rules;
    for (const Pass& pass : passes_) {
      const bool is_float = suits_float(pass);
      rules.push_back(rule_for(pass.along, is_float, first, output.shape));
      if (pass.across) rules.push_back(rule_for(*pass.across, is_float, first, output.shape));
    }
    const CachedTables<TapLayout> tables(executor_, rules);
    std::optional<RangeRequest> ranges;
    if (finds_ranges) {
      ranges = *request_.ranges;
      if (!is_filtered) ranges->ranges.keys += 2 * first * ranges->items[slab_axis_];
    }
    for (int part = 0; part < part_count(input); ++part) {
      AnyView from = part_of(input, part);
      std::size_t table = 0;
      double cval = part_of(settings_.cval, part);
      for (int i = 0; i < passes_.size(); ++i) {
        const Shape shape = shape_after(passes_[i], from.shape, output.shape);
        const ElementType type = settings_.working_type();
        const AnyView to = i + 1 == passes_.size()
                               ? part_of(output, part)
                               : AnyView{scratch.at(i % 2).data(), type, shape,
                                         dense_strides(shape, fastest_, type), executor_.space()};
        const LineFilter job{.input = source_of(from),
                             .output = target_of(to),
                             .along = {},
                             .lines = {},
                             .cval = cval,
                             .lowest = i == 0 ? request_.lowest : -kInfinity,
                             .ranges = i == 0 && ranges ? ranges->ranges : ItemRanges{}};
        run_pass(job, passes_[i], from, to, &tables[table]);
        table += passes_[i].across ? 2 : 1;
        from = to;
        cval *= passes_[i].along.rule.gain();
      }
    }
  }

  /// Completes a job with its axes. `tables` are those of the pass.
  void run_pass(LineFilter job, const Pass& pass, const AnyView& from, const AnyView& to,
                const TapTable* tables) const {
    job.along = line_axis(pass.along.axis, from, to, settings_);
    job.along.table = tables[0];
    Indexer<3> channels;
    for (const int axis : fastest_) {
      if (axis == pass.along.axis || (pass.across && axis == pass.across->axis)) continue;
      const bool is_channel = pass.across && place_of(axis) < place_of(pass.across->axis);
      const Index item = job.ranges.keys != nullptr ? request_.ranges->items[axis] : 0;
      (is_channel ? channels : job.lines)
          .add_outer_axis(to.shape[axis], {from.strides[axis], to.strides[axis], item});
    }
    if constexpr (kHasCuda) {
      if (pass.across) {
        PlaneFilter planes{job, line_axis(pass.across->axis, from, to, settings_), channels};
        planes.across.table = tables[1];
        return gpu::run(executor_, planes);
      }
    }
    ndimage::run(executor_, job);
  }

  const Executor& executor_;
  const AnyView& input_;
  const LineRequest& request_;
  const AnyView& output_;
  const Settings& settings_;
  Axes fastest_;
  Passes passes_;
  int slab_axis_ = 0;
  Index thickness_ = 0;
};

}  // namespace

LineAxis line_axis(int axis, const AnyView& input, const AnyView& output,
                   const Settings& settings) {
  const InputAxis block = settings.input_axis(axis, input.shape[axis], 0, input);
  return {.table = {},
          .outputs = output.shape[axis],
          .output_stride = output.strides[axis],
          .input_stride = block.stride,
          .inputs = block.length,
          .length = static_cast<Index>(block.last) + 1,
          .seam = static_cast<Index>(block.seam),
          .cut_before = static_cast<Index>(block.cut_before),
          .cut_after = static_cast<Index>(block.cut_after)};
}

double gain_of(const PerAxis<AxisRule>& rules) {
  double gain = 1;
  for (const AxisRule& own : rules) gain *= own.rule.gain();
  return gain;
}

void filter_lines(const Executor& executor, const AnyView& input, const LineRequest& request,
                  const AnyView& output, const Settings& settings) {
  const double gain = gain_of(request.rules);
  if (gain == 1) return LinePlanner(executor, input, request, output, settings).run();
  const Storage sums(executor, output.shape, settings.working_type_for(input.type));
  LinePlanner(executor, input, request, sums.view(), settings).run();
  const Indexer<2> elements = index_pairs(sums.view(), output);
  for (int part = 0; part < part_count(output); ++part) {
    for_each(executor, elements.count(),
             DivideElements{source_of(part_of(sums.view(), part)), target_of(part_of(output, part)),
                            elements, gain});
  }
}

void find_ranges(const Executor& executor, const AnyView& values, const RangeRequest& request) {
  constexpr Index kGrain = 2048;
  const FindRanges::Elements runs(values.shape, fastest_first(values),
                                  {values.strides, request.items},
                                  [&](int axis) { return request.items[axis] == 0; });
  for_each(executor, runs.count(), FindRanges{source_of(values), runs, request.ranges}, kGrain);
}

}  // namespace ndimage
}  // namespace batten::detail
