// One call for each type. They compute in the precision of their data, and wait while they plan.
#pragma once

#include <complex>
#include <type_traits>

#include <batten/nufft/plan.hpp>

namespace batten {
namespace detail::nufft {

template <class T>
struct Precision {
  static_assert(kIsComplex<T>,
                "batten: a NUFFT's data must be std::complex<float> or std::complex<double>");
  using Real = std::conditional_t<std::is_same_v<T, std::complex<float>>, float, double>;
};

template <ArrayLike Data>
using PrecisionOf = typename Precision<ElementOf<Data>>::Real;

template <class Strengths>
[[nodiscard]] auto type1_plan(const Executor& executor, const CoordinateArrays& points,
                              const Strengths& strengths, const Shape& modes,
                              const NufftOptions& options) {
  NufftPlan<PrecisionOf<Strengths>> plan(executor, modes,
                                         for_batch(options, batten::view(strengths).shape(), 1));
  plan.set_points(points);
  return plan;
}

template <class Modes>
[[nodiscard]] auto type2_plan(const Executor& executor, const CoordinateArrays& points,
                              const Modes& data, const NufftOptions& options) {
  const Shape shape = batten::view(data).shape();
  const Shape modes = modes_of(shape, views_of(points).size());
  NufftPlan<PrecisionOf<Modes>> plan(executor, modes,
                                     for_batch(for_type2(options), shape, modes.size()));
  plan.set_points(points);
  return plan;
}

template <class Data>
[[nodiscard]] auto type3_plan(const Executor& executor, const CoordinateArrays& points,
                              const CoordinateArrays& targets, const NufftOptions& options) {
  NufftType3Plan<PrecisionOf<Data>> plan(executor, options);
  plan.set_points(points, targets);
  return plan;
}

template <ArrayLike Modes>
[[nodiscard]] Shape modes_of(const Modes& array, const CoordinateArrays& points) {
  return modes_of(batten::view(array).shape(), views_of(points).size());
}

}  // namespace detail::nufft

/// From points in radians to modes: modes[k] = the sum over j of strengths[j] exp(+i k.x[j]).
template <ArrayLike Strengths, ArrayLike Modes>
void nufft1(const Executor& executor, const CoordinateArrays& points, const Strengths& strengths,
            Modes&& modes, const NufftOptions& options = {})
  requires detail::kIsComplex<ElementOf<Modes>>
{
  detail::nufft::type1_plan(executor, points, strengths, detail::nufft::modes_of(modes, points),
                            options)
      .type1(strengths, modes);
}

template <ArrayLike Strengths>
[[nodiscard]] auto nufft1(const Executor& executor, const CoordinateArrays& points,
                          const Strengths& strengths, const Shape& modes,
                          const NufftOptions& options = {}) {
  return detail::nufft::type1_plan(executor, points, strengths, modes, options).type1(strengths);
}

/// From modes to points in radians: values[j] = the sum over k of modes[k] exp(-i k.x[j]).
template <ArrayLike Modes, ArrayLike Values>
void nufft2(const Executor& executor, const CoordinateArrays& points, const Modes& modes,
            Values&& values, const NufftOptions& options = {}) {
  detail::nufft::type2_plan(executor, points, modes, options).type2(modes, values);
}

template <ArrayLike Modes>
[[nodiscard]] auto nufft2(const Executor& executor, const CoordinateArrays& points,
                          const Modes& modes, const NufftOptions& options = {}) {
  return detail::nufft::type2_plan(executor, points, modes, options).type2(modes);
}

/// From points to any frequencies: values[l] = the sum over j of strengths[j] exp(+i t[l].x[j]).
template <ArrayLike Strengths, ArrayLike Values>
void nufft3(const Executor& executor, const CoordinateArrays& points, const Strengths& strengths,
            const CoordinateArrays& targets, Values&& values, const NufftOptions& options = {}) {
  detail::nufft::type3_plan<Strengths>(executor, points, targets, options).type3(strengths, values);
}

template <ArrayLike Strengths>
[[nodiscard]] auto nufft3(const Executor& executor, const CoordinateArrays& points,
                          const Strengths& strengths, const CoordinateArrays& targets,
                          const NufftOptions& options = {}) {
  return detail::nufft::type3_plan<Strengths>(executor, points, targets, options).type3(strengths);
}

}  // namespace batten
