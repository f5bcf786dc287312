// Pipe and Menon's iteration: from weights of 1, divide each weight by its blur, which is the
// weights spread onto the image's grid and interpolated back.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/nufft/detail/gridding_steps.hpp>
#include <batten/nufft/detail/type3_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/nufft/arguments.hpp"
#include "src/nufft/mode_engine.hpp"

namespace batten::detail::nufft {
namespace {

/// mri-nufft's, for both the kernel and the transforms.
constexpr double kEps = 1e-6;

template <class Real>
double mean_magnitude(const Executor& executor, const Buffer<Complex<Real>>& values) {
  const Buffer<double> parts(executor, std::min<Index>(values.size(), 1 << 15));
  for_each(executor, parts.size(),
           SumMagnitudes<Real>{values.data(), values.size(), parts.size(), parts.data()});
  std::vector<double> sums(parts.size());
  copy_bytes(executor, parts.data(), sums.data(), sums.size() * sizeof(double));
  executor.synchronize();
  return std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(values.size());
}

template <class Real>
class Density {
 public:
  Density(const Executor& executor, const StagedPoints& points, const Shape& shape)
      : executor_(executor),
        points_(points),
        shape_(shape),
        weights_(filled(executor, points.count(), kOne)),
        samples_(executor, points.count()),
        image_(executor, element_count(shape)) {}

  void iterate(int rounds, const GriddingOptions& kernel) const {
    const auto gridding = make_gridding_engine<Real>(executor_, shape_, points_, kernel);
    for (int round = 0; round < rounds; ++round) {
      gridding->run(executor_, Direction::forward, 1, weights_.data(), image_.data());
      gridding->run(executor_, Direction::adjoint, 1, image_.data(), samples_.data());
      for_each(executor_, weights_.size(), DivideByBlur<Real>{samples_.data(), weights_.data()});
    }
  }

  /// The mean magnitude of type1(weights type2(an image of ones)).
  [[nodiscard]] double gain() const {
    const ModeEngine<Real> nufft(executor_, shape_, points_, kRadianFolds,
                                 {.eps = kEps, .batch = 1});
    for_each(executor_, image_.size(), Fill<Complex<Real>>{image_.data(), kOne});
    nufft.type2(executor_, {image_.data(), image_.size(), 1}, samples_.data());
    for_each(executor_, samples_.size(),
             ApplyFactors<Real>{weights_.data(), false, samples_.data(), samples_.data()});
    nufft.type1(executor_, samples_.data(), nullptr, {image_.data(), image_.size(), 1});
    return mean_magnitude(executor_, image_);
  }

  void write(double factor, const AnyView& output) const {
    const DenseOutput target(executor_, output, element_type_of<Real>());
    for_each(executor_, weights_.size(),
             ScaleRealParts<Real>{weights_.data(), factor, target.data<Real>()});
    target.finish(executor_);
  }

 private:
  static constexpr Complex<Real> kOne{1, 0};

  const Executor& executor_;
  const StagedPoints& points_;
  const Shape& shape_;
  Buffer<Complex<Real>> weights_;
  Buffer<Complex<Real>> samples_;
  Buffer<Complex<Real>> image_;
};

}  // namespace

void density(const Executor& executor, CoordinateViews points, const Shape& shape,
             const AnyView& output, const DensityOptions& options) {
  const EntryScope scope("density");
  refuse_capture(executor, "density, which waits");
  const Index count = check_points_of_image(executor, points, shape);
  require(options.rounds > 0, "rounds is ", options.rounds, ", but must be 1 or more");
  check_oversampling(options.oversampling);
  require(!is_integer(output.type) && !is_complex(output.type), "output is ", name_of(output.type),
          ", but must have a real floating-point type");
  check_output(executor, output, {count}, output.type);
  if (count == 0) return;

  const GriddingOptions kernel{kEps, options.oversampling, 1};
  const ElementType type =
      output.type == ElementType::float32 ? ElementType::complex64 : ElementType::complex128;
  const StagedPoints staged(executor, "points", points);
  visit_precision(gridding_type(type, shape.size(), kernel), [&]<class Real>() {
    const Density<Real> weights(executor, staged, shape);
    weights.iterate(options.rounds, kernel);
    // mri-nufft divides each direction by the root of this.
    const double scale = std::ldexp(static_cast<double>(element_count(shape)), shape.size());
    weights.write(options.normalize ? scale / weights.gain() : scale, output);
  });
  executor.synchronize();
}

}  // namespace batten::detail::nufft
