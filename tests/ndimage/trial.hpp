// One seeded random input with its options, and the checks of a call on it against the reference.
#pragma once

#include <cmath>
#include <complex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/derivatives.hpp>

#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {

using detail::AnyView;
using detail::ElementType;
using detail::ndimage::Task;
using reference::Grid;

enum class Size : std::uint8_t {
  small,  ///< Ranks 1 to 8, with axes so short that every tap meets a boundary.
  tiled,  ///< Ranks 1 to 4, with axes that span several tiles.
};

/// What a trial tests.
struct Subject {
  Size size;
  bool is_adjoint = false;
};

/// A call's matrices or tables, and the same numbers for the reference.
struct Parameters {
  TestArray array;
  Grid grid;
};

/// One random input with its options. A test adds the parameters of its function.
class Trial {
 public:
  Trial(const Executor& executor, Subject subject, int seed, int lowest_rank = 1,
        int lowest_order = 0)
      : random(static_cast<std::uint64_t>(seed) * 2 + static_cast<unsigned>(subject.size)),
        options(random_options(lowest_order)),
        shape(random_shape(subject.size, lowest_rank)),
        executor_(executor),
        input_(executor, shape, random_type(random.chance(0.12)), random),
        seed_(seed),
        is_adjoint_(subject.is_adjoint) {
    options.axes = random_axes();
    if (is_complex(input_.view().type)) options.cval.imag(random.real(-9, 9));
    for (int part = 0; part < part_count(input_.view()); ++part)
      input_.set(part, random_values(shape));
  }

  [[nodiscard]] Axes axes() const {
    const Axes all = detail::checked_axes(options.axes, shape.size());
    return options.batched && options.axes.empty() ? Axes(std::span(all.begin() + 1, all.end()))
                                                   : all;
  }

  /// Makes axis 0 that of the items. The input has rank 2 or more.
  void batch() {
    Axes others;
    for (const int axis : options.axes) {
      if (detail::checked_axis(axis, shape.size()) > 0) others.push_back(axis);
    }
    options.axes = others.empty() && !options.axes.empty() ? Axes{-1} : others;
    options.batched = true;
  }

  /// An array of parameters, after an axis of items if the call is batched. value_at(index) takes
  /// an index within `each`.
  template <class ValueAt>
  [[nodiscard]] Parameters parameters(const Shape& each, ValueAt value_at) {
    Shape whole = options.batched ? Shape{shape[0]} : Shape{};
    for (const Index extent : each) whole.push_back(extent);
    std::vector<double> values;
    for (Index item = 0; item < (options.batched ? shape[0] : 1); ++item)
      reference::detail::for_each_index(each,
                                        [&](const Shape& i) { values.push_back(value_at(i)); });
    TestArray array(executor_, whole, random.pick({ElementType::float32, ElementType::float64}),
                    random);
    array.set(0, values);
    Grid grid{whole, array.get(0)};
    return {std::move(array), std::move(grid)};
  }

  /// One value an interpolated axis, from the axis's length.
  template <class F>
  auto per_axis(F f) {
    PerAxis<decltype(f(Index{}))> values;
    for (const int axis : axes()) values.push_back(f(shape[axis]));
    return values;
  }

  /// Near or on the samples and the halves between them, or far outside.
  double position(Index length) {
    const auto n = static_cast<double>(length);
    const double x =
        random.chance(0.8) ? random.real(-1.5, n + 0.5) : random.real(-3 * n - 20, 4 * n + 20);
    return random.chance(0.4) ? std::round(2 * x) / 2 : x;
  }

  /// The shape of some points, few enough for the reference to sum every tap of each.
  Shape points(int rank) {
    Shape result;
    Index room = axes().size() > 4 ? 12 : 1500;
    for (int i = 0; i < rank; ++i) {
      result.push_back(random.integer<Index>(1, std::min<Index>(room, rank == 1 ? 700 : 40)));
      room /= result[i];
    }
    return result;
  }

  /// Checks run(input, output, task) against want(part, options) for each part of the input.
  template <class Run, class Want>
  void check(const std::string& parameters, Run run, Want want) {
    if (options.order == 3 && random.chance(0.3)) options.keys = random.pick({-0.5, -0.75});
    if (random.chance(0.3)) options.channel_cvals = random_channel_cvals();
    if (is_adjoint_) return check_adjoint(parameters, run, want);
    std::vector<Grid> wanted;
    double scale = 0;
    if (options.mode == Mode::grid_constant)
      scale = std::abs(options.cval) + static_cast<double>(options.channel_cvals.size());
    for (int part = 0; part < part_count(input_.view()); ++part) {
      const Grid samples{shape, input_.get(part)};
      SampleOptions real = options;
      real.cval = detail::part_of(options.cval, part);
      for (auto& cval : real.channel_cvals) cval = detail::part_of(cval, part);
      wanted.push_back(want(samples, real));
      scale = std::max({scale, largest_magnitude(samples), largest_magnitude(wanted.back())});
    }
    const ElementType type =
        random.chance(0.4) ? input_.view().type : random_type(wanted.size() == 2);
    const TestArray output(executor_, wanted[0].shape, type, random);
    SCOPED_TRACE(description(parameters, output));
    run(input_.view(), output.view(), Task{});
    const auto tolerance =
        reference::ndimage_tolerance(scale, options.order, axes().size(), options.allow_float32);
    for (int part = 0; part < std::ssize(wanted); ++part) {
      expect_near(output.elements(part).view(), wanted[part], tolerance);
    }
    EXPECT_TRUE(output.gaps_are_untouched());
  }

  Random random;
  SampleOptions options;
  Shape shape;

 private:
  /// A small input has the reference's whole matrix transposed, and any has the dot-product test.
  /// The result in another type is then held to that in float64.
  template <class Run, class Want>
  void check_adjoint(const std::string& parameters, Run run, Want want) {
    constexpr Index kMostColumns = 24;
    SampleOptions linear = options;
    linear.cval = 0;
    linear.channel_cvals.clear();
    const auto forward = [&](const Grid& samples) { return want(samples, linear); };
    const Grid probe =
        reference::detail::tabulate(shape, [&](const Shape&) { return random.real(-1, 1); });
    const Grid image = forward(probe);
    const int parts = part_count(input_.view());
    TestArray values(executor_, image.shape, input_.view().type, random);
    for (int part = 0; part < parts; ++part) values.set(part, random_values(image.shape));
    const TestArray wide(executor_, shape,
                         parts == 2 ? ElementType::complex128 : ElementType::float64, random);
    const TestArray any(executor_, shape, random_type(parts == 2), random);
    SCOPED_TRACE(description("adjoint of " + parameters + " from " + values.description(), any));
    for (const TestArray* result : {&wide, &any})
      run(result->view(), values.view(), Task{Task::Kind::adjoint});

    for (int part = 0; part < parts; ++part) {
      const Grid given{image.shape, values.get(part)};
      const Grid got{shape, wide.get(part)};
      const auto tolerance =
          reference::ndimage_tolerance(std::max(largest_magnitude(given), largest_magnitude(got)),
                                       options.order, axes().size(), options.allow_float32);
      EXPECT_NEAR(dot(probe, got), dot(image, given),
                  tolerance.absolute * std::sqrt(dot(probe, probe) + 1));
      if (element_count(shape) <= kMostColumns)
        expect_near(wide.elements(part).view(), reference::adjoint(forward, given, shape),
                    tolerance);
      expect_near(any.elements(part).view(), got, tolerance);
    }
    EXPECT_TRUE(wide.gaps_are_untouched() && any.gaps_are_untouched());
  }

  [[nodiscard]] std::string description(const std::string& parameters,
                                        const TestArray& output) const {
    return detail::message("seed ", seed_, ": ", parameters, ", ", input_.description(), " to ",
                           output.description(), ", order ", options.order, ", ",
                           to_string(options.mode), ", cval ", options.cval, ", prefilter ",
                           options.prefilter, ", float32 ", options.allow_float32, ", axes ",
                           options.axes, ", keys ", options.keys.value_or(0), ", cvals ",
                           options.channel_cvals.size(), ", batched ", options.batched);
  }

  static void expect_near(const AnyView& got, const Grid& want,
                          const reference::Tolerance& tolerance) {
    detail::visit_real_type(got.type, [&](auto element) {
      const View typed(reinterpret_cast<const decltype(element)*>(got.data), got.shape);
      const reference::Comparison comparison = reference::compare(typed, want, tolerance);
      EXPECT_TRUE(comparison.ok()) << comparison;
    });
  }

  /// Empty if the input has no channels.
  [[nodiscard]] std::vector<std::complex<double>> random_channel_cvals() {
    int axis = shape.size() - 1;
    while (axis >= 0 && detail::contains(axes(), axis)) --axis;
    if (axis < (options.batched ? 1 : 0)) return {};
    std::vector<std::complex<double>> cvals(shape[axis], options.cval);
    for (auto& cval : cvals) cval += static_cast<double>(random.integer<Index>(0, shape[axis]));
    return cvals;
  }

  SampleOptions random_options(int lowest_order) {
    return {.order = std::max(lowest_order, random.pick({0, 1, 1, 1, 2, 3, 3, 4, 5})),
            .mode = static_cast<Mode>(random.integer(0, 7)),
            .cval = random.pick({0.0, 2.5, -7.25, 300.0, 1.0 / 3}),
            .prefilter = random.chance(0.85),
            .allow_float32 = random.chance(0.3)};
  }

  Shape random_shape(Size size, int lowest_rank) {
    const int rank =
        std::max(lowest_rank, size == Size::small ? random.pick({1, 2, 2, 3, 3, 4, 5, 6, 8})
                                                  : random.pick({1, 2, 2, 2, 3, 3, 4}));
    Index room = size == Size::tiled ? 40000 : 1500 / rank;
    Shape result = Shape::filled(rank, 1);
    for (const int axis : random.permutation(rank)) {
      const Index longest = size == Size::small
                                ? 24 / rank + 1
                                : random.pick<Index>({30, 200, 800, rank == 1 ? 9000 : 800});
      result[axis] = random.integer<Index>(size == Size::small ? 1 : longest / 3, longest);
      result[axis] = std::min(result[axis], room);
      room /= result[axis];
    }
    return result;
  }

  /// The reference's work grows as (order + 1)^axes, and a pad's as 25^axes.
  Axes random_axes() {
    const bool pads = options.prefilter && options.order > 1 &&
                      (options.mode == Mode::nearest || options.mode == Mode::grid_constant);
    int most = options.order > 1 ? 9 - options.order : kMaxRank;
    if (pads) most = element_count(shape) > 2000 ? 2 : 3;
    if (shape.size() <= most && random.chance(0.7)) return {};
    const Axes order = random.permutation(shape.size());
    Axes chosen;
    for (int i = random.integer(0, std::min(most, shape.size()) - 1); i >= 0; --i) {
      chosen.push_back(order[i] - (random.chance(0.3) ? shape.size() : 0));
    }
    return chosen;
  }

  ElementType random_type(bool complex) {
    using enum ElementType;
    if (complex) return random.pick({complex64, complex128});
    return random.chance(0.5)
               ? random.pick({uint8, float32, float64})
               : static_cast<ElementType>(random.integer(0, static_cast<int>(bfloat16)));
  }

  /// Small whole numbers make ties, and a wide range saturates the narrow types.
  std::vector<double> random_values(const Shape& extents) {
    const bool is_half = input_.view().type == ElementType::float16;
    const double range =
        random.pick({1.0, 4.0, 300.0, 300.0, is_half ? 1e4 : 7e4, is_half ? 1e4 : 1e19});
    const bool whole = random.chance(0.5);
    std::vector<double> values(element_count(extents));
    for (double& value : values) {
      value = random.real(-range / 2, range);
      if (whole) value = std::round(value);
    }
    return values;
  }

  Executor executor_;
  TestArray input_;
  int seed_;
  bool is_adjoint_;
};

}  // namespace batten::testing
