// The checks and the batches of every transform.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include <batten/core/detail/message.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/lifetimes.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/nufft/arguments.hpp"
#include "src/nufft/mode_engine.hpp"

namespace batten::detail::nufft {
namespace {

Storage stacked(const Executor& executor, CoordinateViews axes) {
  Storage rows(executor, {std::ssize(axes), axes[0].size()}, ElementType::float64);
  for (Index a = 0; a < std::ssize(axes); ++a)
    copy(executor, axes[a], without_first_axis(slice_of(rows.view(), 0, a, 1)));
  return rows;
}

}  // namespace

NufftOptions for_batch(NufftOptions options, const Shape& data, int rank) {
  if (options.batch || data.size() < rank) return options;
  options.batch = std::max<Index>(1, element_count(std::span(data.begin(), data.end() - rank)));
  return options;
}

Shape modes_of(const Shape& array, std::size_t rank) {
  require(static_cast<std::size_t>(array.size()) >= rank, "modes has shape ", array,
          ", but must have an axis for each of ", rank, " coordinates");
  return std::span(array.end() - rank, array.end());
}

Nufft::Nufft(ElementType type, const std::optional<Shape>& modes, const NufftOptions& options)
    : type_(type), modes_(modes), options_(options) {
  options_.eps = checked_eps(options.eps, type);
  const int sign = options.sign.value_or(1);
  require(sign == 1 || sign == -1, "sign is ", sign, ", but must be 1 or -1");
  require(options.mode_order <= ModeOrder::fft, "mode_order is ",
          static_cast<int>(options.mode_order), ", which is none of the orders");
  check_batch(options.batch);
  if (modes) check_extents("modes", *modes);
}

Nufft::Nufft(ElementType type, const Shape& grid, const GriddingOptions& options)
    : type_(type), modes_(grid), gridding_(options) {
  check_extents("grid", grid);
  check_oversampling(options.oversampling);
  check_batch(options.batch);
  const double clamped = checked_eps(options.eps, type);
  // In double, FINUFFT goes on widening its kernel below the least eps of a transform.
  options_.eps = gridding_->eps = type == ElementType::complex64 ? clamped : options.eps;
  type_ = gridding_type(type, grid.size(), *gridding_);
}

Nufft::~Nufft() = default;
Nufft::Nufft(Nufft&& other) noexcept = default;
Nufft& Nufft::operator=(Nufft&& other) noexcept = default;

void Nufft::set_points(const Executor& executor, CoordinateViews points, CoordinateViews targets) {
  *this = with_points(executor, points, targets);
}

Nufft Nufft::with_points(const Executor& executor, CoordinateViews points,
                         CoordinateViews targets) const {
  const EntryScope scope("NUFFT: set_points");
  refuse_capture(executor, "the setting of a NUFFT's points, which waits");
  const Index count = check_coordinates(executor, "points", points);
  const Shape results = modes_ ? *modes_ : Shape{check_coordinates(executor, "targets", targets)};
  const Index rank = modes_ ? modes_->size() : std::ssize(targets);
  require(std::ssize(points) == rank, "points has ", points.size(), " coordinates, but the ",
          modes_ ? "modes" : "targets", " have ", rank);

  const StagedPoints staged(executor, "points", points);
  Nufft made = gridding_ ? Nufft(type_, results, *gridding_) : Nufft(type_, modes_, options_);
  made.engine_ = visit_precision(type_, [&]<class Real>() -> std::unique_ptr<Engine> {
    if (gridding_) return make_gridding_engine<Real>(executor, results, staged, *gridding_);
    if (modes_) {
      return std::make_unique<ModeEngine<Real>>(
          executor, results, staged, kRadianFolds, options_,
          static_cast<const ModeEngine<Real>*>(engine_.get()));
    }
    return make_type3_engine<Real>(executor, staged, StagedPoints(executor, "targets", targets),
                                   options_);
  });
  if (!modes_) made.coordinates_ = {stacked(executor, points), stacked(executor, targets)};
  made.points_ = {count};
  made.results_ = results;
  executor.synchronize();
  return made;
}

Shape Nufft::output_shape(Direction direction, const Shape& input) const {
  require(engine_ != nullptr, "the plan has no points: set them before running it");
  return direction == Direction::forward ? with_last_axes(input, points_, results_)
                                         : with_last_axes(input, results_, points_);
}

void Nufft::run(const Executor& executor, Direction direction, const AnyView& input,
                const AnyView& output) {
  const bool is_forward = direction == Direction::forward;
  const EntryScope scope(is_forward ? "NUFFT: from the points" : "NUFFT: to the points");
  check_data(executor, input);
  check_output(executor, output, output_shape(direction, input.shape), input.type);
  if (output.size() == 0) return;

  const Index vectors = output.size() / element_count(is_forward ? results_ : points_);
  const DenseInput source(executor, input, type_);
  const DenseOutput target(executor, output, type_, {source.view()});
  engine_->run(executor, direction, vectors, source.data<std::byte>(), target.data<std::byte>());
  target.finish(executor);
}

}  // namespace batten::detail::nufft
