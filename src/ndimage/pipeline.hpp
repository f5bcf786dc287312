// The order of a request's passes, their scratch, and the slabs that bound it.
#pragma once

#include <array>
#include <cstddef>

#include <batten/ndimage/detail/axis_pass.hpp>

#include "src/core/views.hpp"
#include "src/ndimage/passes.hpp"

namespace batten::detail::ndimage {

/// After the first pass, its axis is as good as unchanged. So a slab may be cut along that axis as
/// well as along the unchanged ones, and nothing but the first pass's warm-up is computed twice.
///
/// A pipeline refers to its arguments.
class Pipeline {
 public:
  struct Options {
    ElementType working_type;  ///< Of the arrays between passes.
    bool may_take_planes;      ///< Whether a pass may change two axes.
  };

  /// The real or the imaginary parts of a box of the output, and the input that they need.
  struct Slab {
    AnyView input;
    AnyView output;
    Shape origin;
    Interpolation how;
    std::byte* scratch;
  };

  Pipeline(const Executor& executor, const AnyView& input, const PassRequest& request,
           const AnyView& output, const Settings& settings, const Options& options);

  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }

  template <class F>
  void for_each_slab(std::byte* scratch, F f) const {
    for (int part = 0; part < part_count(output_); ++part)
      for_each_block(output_.shape, slab_, [&](const Box& box) { f(slab_at(box, part, scratch)); });
  }

  [[nodiscard]] int pass_count() const { return pass_ends_.size(); }
  [[nodiscard]] bool takes_planes(int pass) const { return pass_ends_[pass] - begin_of(pass) == 2; }

  /// The axis of a pass that does not take planes.
  [[nodiscard]] int axis_of(int pass) const { return changes_[begin_of(pass)].axis; }

  /// What a pass writes, and for pass -1 the input.
  [[nodiscard]] AnyView array_after(const Slab& slab, int pass) const;

  [[nodiscard]] AxisPass axis_pass(const Slab& slab, int pass) const;
  [[nodiscard]] PlanePass plane_pass(const Slab& slab, int pass) const;

 private:
  [[nodiscard]] int begin_of(int pass) const { return pass == 0 ? 0 : pass_ends_[pass - 1]; }

  void order_changes();
  void group_changes(const Executor& executor, bool may_take_planes);
  [[nodiscard]] bool prefers_planes(const Executor& executor, int begin) const;
  void choose_slab(Index limit);

  [[nodiscard]] bool holds_input() const;
  [[nodiscard]] Shape shape_after(int pass, Shape slab) const;
  [[nodiscard]] std::array<Index, 2> scratch_sizes(const Shape& slab) const;

  /// Intermediates alternate between two buffers, and the last is in buffer 0.
  [[nodiscard]] int buffer_after(int pass) const { return (pass_count() - pass) % 2; }

  [[nodiscard]] Slab slab_at(const Box& box, int part, std::byte* scratch) const;

  [[nodiscard]] PlanePass::Axis describe(const AxisChange& change, const AnyView& from,
                                         const AnyView& to, Index origin) const;
  [[nodiscard]] PlanePass plane_pass(int begin, const AnyView& from, const AnyView& to,
                                     const Slab& slab) const;

  const AnyView& input_;
  const AnyView& output_;
  const PassRequest& request_;
  const Settings& settings_;
  ElementType working_type_;
  Axes nesting_;
  PerAxis<AxisChange> changes_;
  PerAxis<int> pass_ends_;  // For each pass, the index of the change after its last.
  bool output_is_scratch_ = false;
  Shape slab_;
  Index second_start_;  // In bytes, of buffer 1.
  Index scratch_bytes_;
};

}  // namespace batten::detail::ndimage
