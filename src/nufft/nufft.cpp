// The checks and the batches of every transform.
#include <algorithm>
#include <cstddef>
#include <limits>

#include <batten/core/detail/message.hpp>

#include "src/core/float_mode.hpp"
#include "src/core/lifetimes.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/nufft/engine.hpp"

namespace batten::detail::nufft {
namespace {

constexpr Index kMostPoints = std::numeric_limits<int>::max() - 1024;

/// 1 / (2 pi), as the sum of two doubles.
constexpr AxisFold kRadians{0, 0.15915494309189535, -9.839338337591243e-18};

/// Returns the number of points.
Index check_coordinates(const Executor& executor, std::string_view name, CoordinateViews axes) {
  require(!axes.empty() && axes.size() <= kSlots, name, " has ", axes.size(),
          " coordinates, but must have from 1 to 3");
  for (const AnyView& axis : axes) {
    check_input(executor, name, axis);
    require(!is_complex(axis.type), name, " is ", name_of(axis.type), ", but must be real");
    require(axis.rank() == 1, name, " has a coordinate of shape ", axis.shape,
            ", but each must have rank 1");
    require(axis.shape == axes[0].shape, name, " has coordinates of the lengths ", axes[0].shape[0],
            " and ", axis.shape[0], ", but they must be equal");
  }
  require(axes[0].size() <= kMostPoints, name, " has ", axes[0].size(),
          " points, but must have at most ", kMostPoints);
  return axes[0].size();
}

Storage stacked(const Executor& executor, CoordinateViews axes) {
  Storage rows(executor, {std::ssize(axes), axes[0].size()}, ElementType::float64);
  for (Index a = 0; a < std::ssize(axes); ++a)
    copy(executor, axes[a], without_first_axis(slice_of(rows.view(), 0, a, 1)));
  return rows;
}

}  // namespace

Shape modes_of(const Shape& array, std::size_t rank) {
  require(static_cast<std::size_t>(array.size()) >= rank, "modes has shape ", array,
          ", but must have an axis for each of ", rank, " coordinates");
  return std::span(array.end() - rank, array.end());
}

Nufft::Nufft(ElementType type, const std::optional<Shape>& modes, const NufftOptions& options)
    : type_(type), modes_(modes), options_(options) {
  require(options.eps > 0, "eps is ", options.eps, ", but the tolerance must be positive");
  const int sign = options.sign.value_or(1);
  require(sign == 1 || sign == -1, "sign is ", sign, ", but must be 1 or -1");
  require(options.mode_order <= ModeOrder::fft, "mode_order is ",
          static_cast<int>(options.mode_order), ", which is none of the orders");
  if (modes) {
    require(!modes->empty() && modes->size() <= kSlots && std::ranges::min(*modes) > 0, "modes is ",
            *modes, ", but must be from 1 to 3 positive extents");
    static_cast<void>(element_count(*modes));
  }
  options_.eps = std::max(options.eps, type == ElementType::complex64 ? 1e-6 : 1e-14);
}

Nufft::~Nufft() = default;
Nufft::Nufft(Nufft&& other) noexcept = default;
Nufft& Nufft::operator=(Nufft&& other) noexcept = default;

void Nufft::set_points(const Executor& executor, CoordinateViews points, CoordinateViews targets) {
  *this = with_points(executor, points, targets);
}

Nufft Nufft::with_points(const Executor& executor, CoordinateViews points,
                         CoordinateViews targets) const {
  const DefaultFloatMode mode;
  refuse_capture(executor, "the setting of a NUFFT's points, which waits");
  const Index count = check_coordinates(executor, "points", points);
  const Shape results = modes_ ? *modes_ : Shape{check_coordinates(executor, "targets", targets)};
  const Index rank = modes_ ? modes_->size() : std::ssize(targets);
  require(std::ssize(points) == rank, "points has ", points.size(), " coordinates, but the ",
          modes_ ? "modes" : "targets", " have ", rank);

  const StagedPoints staged(executor, "points", points);
  const auto make = [&]<class Real>() {
    if (modes_)
      return make_mode_engine<Real>(executor, *modes_, staged, {kRadians, kRadians, kRadians},
                                    options_, engine_.get());
    return make_type3_engine<Real>(executor, staged, StagedPoints(executor, "targets", targets),
                                   options_);
  };
  Nufft made(type_, modes_, options_);
  made.engine_ =
      type_ == ElementType::complex64 ? make.operator()<float>() : make.operator()<double>();
  if (!modes_) made.coordinates_ = {stacked(executor, points), stacked(executor, targets)};
  made.points_ = {count};
  made.results_ = results;
  executor.synchronize();
  return made;
}

Shape Nufft::output_shape(Direction direction, const Shape& input) const {
  require(engine_ != nullptr, "the plan has no points: set them before running it");
  const Shape& from = direction == Direction::forward ? points_ : results_;
  const Shape& to = direction == Direction::forward ? results_ : points_;
  require(input.size() >= from.size() &&
              std::equal(from.begin(), from.end(), input.end() - from.size()),
          "the data has shape ", input, ", but its last axes must have the lengths ", from);
  Shape shape = std::span(input.begin(), input.end() - from.size());
  for (const Index extent : to) shape.push_back(extent);
  return shape;
}

void Nufft::run(const Executor& executor, Direction direction, const AnyView& input,
                const AnyView& output) {
  const DefaultFloatMode mode;
  check_input(executor, "data", input);
  require(is_complex(input.type), "the data is ", name_of(input.type), ", but must be complex");
  check_output(executor, output, output_shape(direction, input.shape), input.type);
  if (output.size() == 0) return;

  const Index vectors =
      output.size() / element_count(direction == Direction::forward ? results_ : points_);
  const DenseInput source(executor, input, type_);
  const DenseOutput target(executor, output, type_, {source.view()});
  engine_->run(executor, direction, vectors, source.data<std::byte>(), target.data<std::byte>());
  target.finish(executor);
}

}  // namespace batten::detail::nufft
