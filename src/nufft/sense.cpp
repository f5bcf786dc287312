// Sense's checks, and its calls in terms of a ModeEngine, which applies the maps and the weights.
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/nufft/detail/sense_api.hpp>
#include <batten/nufft/detail/sense_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/nufft/arguments.hpp"
#include "src/nufft/toeplitz.hpp"

namespace batten::detail::nufft {

/// Its arguments have been checked, apart from the weights' values.
class SenseOperator::Engine {
 public:
  virtual ~Engine() = default;

  virtual void run(const Executor& executor, SenseMap map, Index images, const void* input,
                   void* output) = 0;
  virtual void set_maps(const Executor& executor, const AnyView& maps) = 0;
  virtual void set_weights(const Executor& executor, const AnyView& weights) = 0;
};

namespace {

bool starts_at_image(SenseMap map) {
  return map != SenseMap::adjoint && map != SenseMap::unweighted_adjoint;
}

bool ends_at_image(SenseMap map) {
  return map != SenseMap::forward && map != SenseMap::weighted_forward;
}

void check_maps(const Executor& executor, const AnyView& maps, const Shape& image) {
  check_input(executor, "maps", maps);
  require(is_complex(maps.type), "maps is ", name_of(maps.type), ", but must be complex");
  require(maps.rank() == image.size() + 1 && maps.shape[0] > 0 &&
              Shape(std::span(maps.shape.begin() + 1, maps.shape.end())) == image,
          "maps has shape ", maps.shape, ", but must have one or more coils and then the shape ",
          image);
}

void check_weights(const Executor& executor, const AnyView& weights, Index points) {
  check_input(executor, "weights", weights);
  require(!is_complex(weights.type), "weights is ", name_of(weights.type), ", but must be real");
  require(weights.shape == Shape{points}, "weights has shape ", weights.shape,
          ", but must have one weight for each of ", points, " points");
}

Storage copy_of(const Executor& executor, const AnyView& array, ElementType type) {
  Storage result(executor, array.shape, type);
  copy(executor, array, result.view());
  return result;
}

/// A copy of the weights, in the precision in which they must be finite. Waits.
template <class Real>
Storage valid_weights(const Executor& executor, const AnyView& given) {
  Storage result = copy_of(executor, given, element_type_of<Real>());
  const auto* const weights = reinterpret_cast<const Real*>(result.data());
  const auto first_bad = Buffer<int>::holding(executor, static_cast<int>(given.size()));
  for_each(executor, given.size(), FindBadWeight<Real>{weights, first_bad.data()});
  if (const int index = fetch(executor, first_bad.data()); index < given.size()) {
    throw InvalidArgument(message("weights has ", fetch(executor, weights + index), " at index ",
                                  index, ", but each must be finite and not negative"));
  }
  return result;
}

template <class Real>
class SenseEngine final : public SenseOperator::Engine {
  using Value = Complex<Real>;

 public:
  SenseEngine(const Executor& executor, StagedPoints points, const Shape& shape, double eps,
              const SenseOptions& options)
      : coils_(options.maps.array ? std::optional(options.maps.array->shape[0]) : std::nullopt),
        weights_(options.weights.array ? valid_weights<Real>(executor, *options.weights.array)
                                       : Storage()),
        nufft_(executor, shape, points, kRadianFolds,
               {.eps = eps, .batch = coils_ ? coils_ : options.batch}) {
    if (options.toeplitz) {
      toeplitz_.emplace(executor, nufft_, shape, std::move(points), weights(),
                        coils_.value_or(options.batch.value_or(nufft_.group_size())));
    } else {
      samples_ = {executor, nufft_.group_size() * nufft_.point_count()};
    }
    if (options.maps.array)
      maps_ = copy_of(executor, *options.maps.array, element_type_of<std::complex<Real>>());
  }

  void run(const Executor& executor, SenseMap map, Index images, const void* input,
           void* output) override {
    const auto* const from = static_cast<const Value*>(input);
    auto* const to = static_cast<Value*>(output);
    if (!coils_) return run_vectors(executor, map, images, from, to);
    const auto size = [&](bool is_image) {
      return is_image ? nufft_.mode_count() : *coils_ * nufft_.point_count();
    };
    for (Index i = 0; i < images; ++i) {
      run_vectors(executor, map, *coils_, from + i * size(starts_at_image(map)),
                  to + i * size(ends_at_image(map)));
    }
  }

  void set_maps(const Executor& executor, const AnyView& maps) override {
    copy(executor, maps, maps_.view());
  }

  void set_weights(const Executor& executor, const AnyView& weights) override {
    const Storage valid = valid_weights<Real>(executor, weights);
    if (toeplitz_) toeplitz_->set_weights(executor, reinterpret_cast<const Real*>(valid.data()));
    copy(executor, valid.view(), weights_.view());
  }

 private:
  // Both are null if there are none.
  [[nodiscard]] const Value* maps() const { return reinterpret_cast<const Value*>(maps_.data()); }
  [[nodiscard]] const Real* weights() const {
    return reinterpret_cast<const Real*>(weights_.data());
  }

  /// The vectors are one image's coils, or without maps several images.
  void run_vectors(const Executor& executor, SenseMap map, Index vectors, const Value* from,
                   Value* to) const {
    const ModeInput<Real> input{from, nufft_.mode_count(), vectors, maps()};
    const ModeOutput<Real> output{to, nufft_.mode_count(), vectors, maps()};
    switch (map) {
      case SenseMap::forward: return nufft_.type2(executor, input, to);
      case SenseMap::adjoint: return nufft_.type1(executor, from, weights(), output);
      case SenseMap::normal: return normal(executor, input, output);
      case SenseMap::unweighted_adjoint: return nufft_.type1(executor, from, nullptr, output);
      case SenseMap::weighted_forward: return weighted_forward(executor, input, to);
    }
  }

  void weighted_forward(const Executor& executor, const ModeInput<Real>& input,
                        Value* samples) const {
    nufft_.type2(executor, input, samples);
    if (weights() == nullptr) return;
    for_each(executor, input.vectors * nufft_.point_count(),
             ScaleVectors<Real>{weights(), Divisor(nufft_.point_count()), samples});
  }

  void normal(const Executor& executor, const ModeInput<Real>& input,
              const ModeOutput<Real>& output) const {
    if (toeplitz_) return toeplitz_->run(executor, input, output);
    const int group = nufft_.group_size();
    for (Index first = 0; first < input.vectors; first += group) {
      nufft_.type2(executor, input.part(first, group), samples_.data());
      nufft_.type1(executor, samples_.data(), weights(), output.part(first, group));
    }
  }

  std::optional<Index> coils_;
  Storage weights_;
  Storage maps_;
  ModeEngine<Real> nufft_;
  std::optional<Toeplitz<Real>> toeplitz_;
  Buffer<Value> samples_;  // Those of one group, between the two halves of a plain normal.
};

}  // namespace

SenseOperator::SenseOperator(const Executor& executor, ElementType type, CoordinateViews points,
                             const Shape& shape, const SenseOptions& options)
    : type_(type),
      eps_(checked_eps(options.eps, type)),
      image_(shape),
      has_weights_(options.weights.array.has_value()) {
  const EntryScope scope("Sense");
  refuse_capture(executor, "the construction of a Sense, which waits");
  const Index count = check_points_of_image(executor, points, shape);
  check_batch(options.batch);
  if (const auto& maps = options.maps.array) {
    check_maps(executor, *maps, shape);
    maps_ = maps->shape;
    samples_.push_back(maps->shape[0]);
  }
  if (const auto& weights = options.weights.array) check_weights(executor, *weights, count);
  samples_.push_back(count);
  engine_ = visit_precision(type, [&]<class Real>() -> std::unique_ptr<Engine> {
    return std::make_unique<SenseEngine<Real>>(executor, StagedPoints(executor, "points", points),
                                               shape, eps_, options);
  });
  executor.synchronize();
}

SenseOperator::~SenseOperator() = default;
SenseOperator::SenseOperator(SenseOperator&& other) noexcept = default;
SenseOperator& SenseOperator::operator=(SenseOperator&& other) noexcept = default;

SenseOperator::Engine& SenseOperator::engine() const {
  require(engine_ != nullptr, "the Sense has been moved from");
  return *engine_;
}

Shape SenseOperator::output_shape(SenseMap map, const Shape& input) const {
  return with_last_axes(input, starts_at_image(map) ? image_ : samples_,
                        ends_at_image(map) ? image_ : samples_);
}

void SenseOperator::run(const Executor& executor, SenseMap map, const AnyView& input,
                        const AnyView& output) {
  constexpr std::array kNames{"forward", "adjoint", "normal", "adjoint, unweighted",
                              "forward, weighted"};
  const EntryScope scope("Sense::", kNames.at(static_cast<std::size_t>(map)));
  check_data(executor, input);
  check_output(executor, output, output_shape(map, input.shape), input.type);
  if (output.size() == 0) return;

  const Index images = output.size() / element_count(ends_at_image(map) ? image_ : samples_);
  const DenseInput source(executor, input, type_);
  const DenseOutput target(executor, output, type_, {source.view()});
  engine().run(executor, map, images, source.data<std::byte>(), target.data<std::byte>());
  target.finish(executor);
}

void SenseOperator::set_maps(const Executor& executor, const AnyView& maps) {
  const EntryScope scope("Sense::set_maps");
  if (!maps_) throw InvalidArgument("the Sense was made without maps, so it has none to replace");
  check_maps(executor, maps, image_);
  require(maps.shape == *maps_, "maps has shape ", maps.shape, ", but must have shape ", *maps_);
  engine().set_maps(executor, maps);
}

void SenseOperator::set_weights(const Executor& executor, const AnyView& weights) {
  const EntryScope scope("Sense::set_weights");
  refuse_capture(executor, "the setting of a Sense's weights, which waits");
  require(has_weights_, "the Sense was made without weights, so it has none to replace");
  check_weights(executor, weights, samples_[samples_.size() - 1]);
  engine().set_weights(executor, weights);
  executor.synchronize();
}

}  // namespace batten::detail::nufft
