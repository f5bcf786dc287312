#include "src/ndimage/passes.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include <batten/core/detail/storage.hpp>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage {
namespace {

/// The part of a pass that computes outputs [begin, end).
AxisPass with_outputs(AxisPass pass, Index begin, Index end) {
  pass.output.data += begin * pass.to.stride;
  pass.to.origin += begin;
  pass.to.extent = end - begin;
  return pass;
}

/// Back ends work across lines. So when lines are few and long, the pieces of their interior are
/// prefiltered as lines of their own, which overlap by the prefilter's reach.
void run_axis_pass(const Executor& executor, const AxisPass& pass) {
  constexpr Index kFewLines = 16;
  constexpr Index kPiece = 2048;
  constexpr Index kMargin = 64;  // Covers the greatest reach and the pad.
  const Index pieces = (pass.to.extent - 2 * kMargin) / kPiece;
  if (pass.resample || pass.lines.count() >= kFewLines || pieces < 2) return run(executor, pass);

  AxisPass interior = with_outputs(pass, kMargin, kMargin + kPiece);
  const Index overlap = kMargin - pass.from.pad;
  interior.input.data += pass.from.offset_of(interior.to.origin - pass.from.pad - overlap);
  interior.from = InputAxis(kPiece + 2 * overlap, 0, pass.from.stride, pass.input.type);
  interior.to.origin = overlap;
  interior.lines.add_outer_axis(pieces, {kPiece * pass.from.stride, kPiece * pass.to.stride});
  run(executor, interior);
  run(executor, with_outputs(pass, 0, kMargin));
  run(executor, with_outputs(pass, kMargin + pieces * kPiece, pass.to.extent));
}

/// The order of the passes, their scratch and the slabs that bound it.
///
/// After the first pass, its axis is as good as unchanged. So a slab may be cut along that axis as
/// well as along the unchanged ones, and nothing but the first pass's warm-up is computed twice.
class Pipeline {
 public:
  Pipeline(const Executor& executor, const AnyView& input, const PassRequest& request,
           const AnyView& output, const Settings& settings)
      : executor_(executor),
        input_(input),
        output_(output),
        request_(request),
        settings_(settings),
        nesting_(fastest_first(output)) {
    order_changes();
    fuses_last_two_ = can_fuse_last_two();
    pass_count_ = changes_.size() - (fuses_last_two_ ? 1 : 0);
    output_is_scratch_ =
        !request.resample && holds_input() && part_of(output, 0).type == settings.working_type();
    choose_slab();
    const std::array<Index, 2> sizes = scratch_sizes(slab_);
    for (int i = 0; i < 2; ++i)
      scratch_[i] = Storage(executor, {sizes[i]}, settings.working_type());
  }

  void run() const {
    for (int part = 0; part < part_count(output_); ++part) {
      for_each_block(output_.shape, slab_, [&](const Box& slab) { run_slab(slab, part); });
    }
  }

 private:
  /// Shrinking axes go first, so that no intermediate is larger than both input and output. Among
  /// equals the slowest in memory goes first, since slabs are cut along it.
  void order_changes() {
    const auto cost = [&](const AxisChange& change) {
      const double growth = static_cast<double>(output_.shape[change.axis]) /
                            static_cast<double>(input_.shape[change.axis]);
      return std::pair(request_.resample ? growth : 1, -std::abs(output_.strides[change.axis]));
    };
    for (const AxisChange& change : request_.changes) insert_sorted(changes_, change, cost);
  }

  /// False for a region, whose input has a halo.
  [[nodiscard]] bool holds_input() const {
    return std::ranges::all_of(changes_, [&](const AxisChange& change) {
      return output_.shape[change.axis] >= input_.shape[change.axis];
    });
  }

  [[nodiscard]] bool can_fuse_last_two() const {
    if constexpr (kHasCuda) {
      const int count = changes_.size();
      if (!executor_.is_cuda() || request_.resample || count < 2) return false;
      const int columns = changes_[count - 1].axis;
      return columns == nesting_[0] && (count > 2 || columns == fastest_first(input_)[0]) &&
             gpu::prefers_plane_pass(output_.shape[changes_[count - 2].axis],
                                     output_.shape[columns], output_.size());
    }
    return false;
  }

  /// The shape that a slab has after a pass that is not the last.
  [[nodiscard]] Shape shape_after(int pass, Shape slab) const {
    for (int i = pass + 1; i < changes_.size(); ++i)
      slab[changes_[i].axis] = input_.shape[changes_[i].axis];
    return slab;
  }

  /// Intermediates alternate between two buffers, and the last is in buffer 0.
  [[nodiscard]] int buffer_after(int pass) const { return (pass_count_ - pass) % 2; }

  [[nodiscard]] std::array<Index, 2> scratch_sizes(const Shape& slab) const {
    std::array<Index, 2> sizes{};
    for (int pass = 0; pass + 1 < pass_count_; ++pass) {
      Index& size = sizes.at(buffer_after(pass));
      size = std::max(size, element_count(shape_after(pass, slab)));
    }
    return {sizes[0], output_is_scratch_ ? 0 : sizes[1]};
  }

  [[nodiscard]] bool is_changed(int axis) const {
    return std::ranges::find(changes_, axis, &AxisChange::axis) != changes_.end();
  }

  void choose_slab() {
    slab_ = output_.shape;
    const Index limit = request_.scratch_limit / size_of(settings_.working_type());
    for (int i = nesting_.size() - 1; i >= 0; --i) {
      const int axis = nesting_[i];
      if (is_changed(axis) && axis != changes_[0].axis) continue;
      const auto [first, second] = scratch_sizes(slab_);
      if (first + second <= limit) return;
      const Index fitting = std::max<Index>(1, limit / ((first + second) / slab_[axis]));
      slab_[axis] = ceil_div(slab_[axis], ceil_div(slab_[axis], fitting));
    }
  }

  [[nodiscard]] AnyView intermediate(int pass, const AnyView& output) const {
    const Shape shape = shape_after(pass, output.shape);
    if (buffer_after(pass) == 1 && output_is_scratch_) return subview(output, whole(shape));
    const ElementType type = settings_.working_type();
    return {scratch_.at(buffer_after(pass)).data(), type, shape,
            dense_strides(shape, nesting_, type), output.space};
  }

  void run_slab(const Box& slab, int part) const {
    Box needed = slab;
    for (const AxisChange& change : changes_) {
      needed.origin[change.axis] = 0;
      needed.shape[change.axis] = input_.shape[change.axis];
    }
    const AnyView output = subview(part_of(output_, part), slab);
    AnyView from = subview(part_of(input_, part), needed);
    for (int pass = 0; pass < pass_count_; ++pass) {
      const AnyView to = pass + 1 == pass_count_ ? output : intermediate(pass, output);
      run_pass(pass, from, to, slab.origin, settings_.interpolation(part));
      from = to;
    }
  }

  void run_pass(int pass, const AnyView& from, const AnyView& to, const Shape& slab_origin,
                const Interpolation& how) const {
    const auto input_axis = [&](const AxisChange& change) {
      return settings_.input_axis(change.axis, from.shape[change.axis], request_.pad, from);
    };
    const auto output_axis = [&](const AxisChange& change) {
      return OutputAxis{to.shape[change.axis], change.origin + slab_origin[change.axis],
                        to.strides[change.axis]};
    };
    const AxisChange& change = changes_[pass];
    if constexpr (kHasCuda) {
      if (fuses_last_two_ && pass + 1 == pass_count_) {
        const AxisChange& columns = changes_[pass + 1];
        return gpu::run(executor_,
                        PlanePass{source_of(from), target_of(to), how, input_axis(change),
                                  input_axis(columns), output_axis(change), output_axis(columns),
                                  index_pairs(from, to, {change.axis, columns.axis})});
      }
    }
    run_axis_pass(executor_, {source_of(from), target_of(to), how, settings_.prefilter,
                              request_.resample, input_axis(change), output_axis(change),
                              change.map, index_pairs(from, to, {change.axis})});
  }

  const Executor& executor_;
  const AnyView& input_;
  const AnyView& output_;
  const PassRequest& request_;
  const Settings& settings_;
  Axes nesting_;
  PerAxis<AxisChange> changes_;
  bool fuses_last_two_ = false;
  bool output_is_scratch_ = false;
  int pass_count_ = 0;
  Shape slab_;
  std::array<Storage, 2> scratch_;
};

}  // namespace

void run_passes(const Executor& executor, const AnyView& input, const PassRequest& request,
                const AnyView& output, const Settings& settings) {
  Pipeline(executor, input, request, output, settings).run();
}

Index remaining_scratch(const AnyView& input, const AnyView& output, const Settings& settings,
                        Index held) {
  const Index copy =
      std::max(input.size(), output.size()) * part_count(input) * size_of(settings.working_type());
  return std::min(settings.scratch_limit, std::max(copy, 2 * copy - held));
}

void compute_coefficients(const Executor& executor, const AnyView& input, int pad,
                          const AnyView& output, const Settings& settings, Index scratch_limit) {
  PassRequest request{.changes = {}, .resample = false, .pad = pad, .scratch_limit = scratch_limit};
  for (const int axis : settings.axes) {
    if (settings.prefilter && output.shape[axis] > 1) request.changes.push_back({axis});
  }
  if (request.changes.empty()) return copy_elements(executor, input, output);
  run_passes(executor, input, request, output, settings);
}

void filter_samples(const Executor& executor, const AnyView& input, const AnyView& output,
                    const Settings& settings, Index scratch_limit) {
  PassRequest request{.changes = {}, .resample = false, .pad = 0, .scratch_limit = scratch_limit};
  for (const int axis : settings.axes) {
    const InputAxis from = settings.input_axis(axis, input.shape[axis], 0, input);
    const auto origin =
        static_cast<Index>(from.in_block(static_cast<double>(settings.origin(axis))));
    if (settings.prefilter && input.shape[axis] > 1) request.changes.push_back({axis, {}, origin});
  }
  if (request.changes.empty()) return copy_elements(executor, input, output);
  run_passes(executor, input, request, output, settings);
}

}  // namespace batten::detail::ndimage
