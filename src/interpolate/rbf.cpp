// Fitting and evaluating radial basis functions.
#include <batten/interpolate/rbf.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/local_rbf.hpp>

#include "kernels/interpolate/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/dense_solver.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/kd_tree.hpp"
#include "src/interpolate/staged_numbers.hpp"

namespace batten {
namespace detail::interpolate {

struct FittedRbf {
  Storage points;
  Storage values;
  Storage smoothing;
  Buffer<int> powers;
  RbfPoints data{};

  // For a fit to all the points.
  Buffer<AxisSpan> box;
  Buffer<double> coefficients;

  // For a fit to each query's neighbours.
  int neighbors = 0;
  std::shared_ptr<const SearchTree> tree;
};

namespace {

constexpr std::array<std::string_view, 8> kKernelNames{"linear",
                                                       "thin_plate_spline",
                                                       "cubic",
                                                       "quintic",
                                                       "multiquadric",
                                                       "inverse_multiquadric",
                                                       "inverse_quadratic",
                                                       "gaussian"};

constexpr std::string_view kRepeatRemedy = "Remove repeated points, or give them smoothing";
constexpr std::string_view kRankCause =
    "the matrix of monomials probably does not have full column rank, as when the points lie on "
    "one "
    "line or plane, or else epsilon is far too small";

int default_degree(RbfKernel kernel) {
  if (kernel == RbfKernel::quintic) return 2;
  return kernel == RbfKernel::thin_plate_spline || kernel == RbfKernel::cubic ? 1 : 0;
}

/// Appends the exponents of every monomial that is `powers` times at most `degree` more factors,
/// from the axes `first` on.
void list_powers(std::vector<int>& powers, std::size_t first, int degree, std::vector<int>& table) {
  table.insert(table.end(), powers.begin(), powers.end());
  for (std::size_t axis = first; axis < powers.size() && degree > 0; ++axis) {
    ++powers[axis];
    list_powers(powers, axis, degree - 1, table);
    --powers[axis];
  }
}

/// Throws InvalidArgument unless a system of that many points can fix every monomial.
std::vector<int> monomial_powers(int dimensions, int degree, Index points) {
  constexpr int kHighestDegree = 1000;
  require(degree >= -1 && degree <= kHighestDegree, "degree is ", degree,
          ", but must be from -1 to ", kHighestDegree);
  if (degree < 0) return {};
  double count = 1;
  for (int k = 1; k <= degree; ++k) count = count * (dimensions + k) / k;
  require(count <= static_cast<double>(points), "too few points: a polynomial of degree ", degree,
          " in ", dimensions, " dimensions needs at least ", count, ", but each fit has ", points);
  std::vector<int> powers(dimensions);
  std::vector<int> table;
  list_powers(powers, 0, degree, table);
  return table;
}

void check_kernel(const RbfOptions& options) {
  require(options.kernel <= RbfKernel::gaussian, "kernel is ", static_cast<int>(options.kernel),
          ", which is none of the kernels");
  require(options.epsilon || options.kernel <= RbfKernel::quintic, "the kernel is ",
          kKernelNames.at(static_cast<int>(options.kernel)), ", so epsilon must be specified");
  require(std::isfinite(options.epsilon.value_or(1)), "epsilon is ", options.epsilon.value_or(1),
          ", but must be finite");
  require(options.neighbors.value_or(1) >= 1, "neighbors is ", options.neighbors.value_or(1),
          ", but must be at least 1");
}

void keep_samples(const Executor& executor, const AnyView& points, const AnyView& values,
                  const NumberOrArray& smoothing, FittedRbf& fit) {
  const auto keep = [&](const AnyView& array) {
    return dense_copy(executor, StagedInput(executor, array).view(), working_type(array.type));
  };
  const Shape each{points.shape[0]};
  const StagedNumbers staged(executor, "smoothing", smoothing, "point", each, false);
  fit.points = keep(points);
  fit.values = keep(values);
  fit.smoothing =
      smoothing.array ? keep(staged.view()) : Storage(executor, each, ElementType::float64);
  if (!smoothing.array) fill_elements(executor, smoothing.number, fit.smoothing.view());
  fit.data.points = reinterpret_cast<const double*>(fit.points.data());
  fit.data.smoothing = reinterpret_cast<const double*>(fit.smoothing.data());

  const auto shared = Buffer<RbfFaults>::holding(executor, {});
  for_each(executor, fit.data.count, CheckRbfPoints{fit.data, shared.data()});
  const RbfFaults faults = fetch(executor, shared.data());
  require(!faults.not_finite.exists(), "points has a coordinate that is not finite, in row ",
          faults.not_finite.number());
  require(!faults.bad_smoothing.exists(), "smoothing must be finite, but that of point ",
          faults.bad_smoothing.number(), " is not");
}

Buffer<double> allocate_matrix(const Executor& executor, Index order) {
  try {
    check_dense_fits(executor, order);
    return {executor, order * order};
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(
        message("one RBF fit to all the points needs a matrix of order ", order,
                "; set neighbors to fit each query to its nearest points: ", error.what()));
  }
}

void fit_globally(const Executor& executor, FittedRbf& fit) {
  if (fit.values.view().size() == 0) return;
  const Index order = fit.data.order();
  const Buffer<double> matrix = allocate_matrix(executor, order);
  fit.box = {executor, fit.data.basis.dimensions};
  for_each(executor, fit.box.size(), SpanAxes{fit.data, fit.box.data()});
  const auto shared = Buffer<FirstFault>::holding(executor, {});
  for_each(executor, matrix.size(),
           AssembleRbf{fit.data, fit.box.data(), Divisor(order), matrix.data(), shared.data()});
  if (const FirstFault repeat = fetch(executor, shared.data()); repeat.exists()) {
    throw SingularSystem(message("the system is singular, since point ", repeat.number() % order,
                                 " repeats point ", repeat.number() / order, ". ", kRepeatRemedy));
  }
  const Fields fields = fields_of(fit.values.view());
  fit.coefficients = {executor, order * fields.count.value()};
  for_each(executor, fit.coefficients.size(),
           ListRbfSides{fields, fit.data.count, Divisor(order), fit.coefficients.data()});
  if (!solve_dense(executor, {matrix.data(), order, fit.coefficients.data(), fields.count.value()}))
    throw SingularSystem(message("the system is singular: ", kRankCause));
}

void sum_globally(const Executor& executor, const FittedRbf& fit, const double* rows, Index count,
                  const Fields& fields) {
  const auto sum = [&]<int D, int Run>() {
    for_each(executor, count * ceil_div<Index>(fields.count.value(), Run),
             SumRbf<D, Run>{fit.data, fit.box.data(), fit.coefficients.data(), rows, fields,
                            Divisor(count)},
             ceil_div<Index>(8192, fit.data.count));
  };
  if (fields.count.value() > 1) return sum.operator()<0, kRbfFieldRun>();
  if (fit.data.basis.dimensions == 2) return sum.operator()<2, 1>();
  if (fit.data.basis.dimensions == 3) return sum.operator()<3, 1>();
  sum.operator()<0, 1>();
}

void solve_locally(const Executor& executor, Index count, const LocalRbfJob& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, count, job);
  }
  const Index size = job.scratch_size(OneThread::kRows);
  const auto grain = ceil_div<Index>(16384, size);
  const auto spacing = round_up<Index>(size, 16);  // No two threads share a cache line.
  const Buffer<double> scratch(executor,
                               useful_threads(executor.threads(), count, grain) * spacing);
  zero_bytes(executor, scratch.data(), scratch.size() * sizeof(double));
  parallel_for_workers(executor.threads(), count, grain, [&](int worker, Index begin, Index end) {
    vectorized([&] {
      const LocalRbfSystem<OneThread> system(job, scratch.data() + worker * spacing);
      for (Index query = begin; query < end; ++query) system.solve(query);
    });
  });
}

/// Waits for each batch, so that a singular system ends the call soon.
void sum_locally(const Executor& executor, const FittedRbf& fit, const QueryBatches& batches,
                 Fields fields) {
  check_reach(executor, *fit.tree, batches);
  const Index entries = batches.most() * fit.neighbors;
  const Buffer<double> weights(executor, entries);  // It first holds the distances.
  const Buffer<Index> neighbors(executor, entries);
  const Buffer<int> indices(executor, entries);
  const Located located{fit.neighbors, indices.data(), weights.data(), nullptr};
  const auto shared = Buffer<FirstFault>::holding(executor, {});
  batches.for_each_batch([&](const double* rows, Index first, Index count) {
    find_neighbors(executor, *fit.tree, rows, count, fit.neighbors, {},
                   {weights.data(), neighbors.data()});
    solve_locally(executor, count,
                  {fit.data, rows, neighbors.data(), located, first, shared.data()});
    if (const FirstFault fault = fetch(executor, shared.data()); fault.exists()) {
      const bool repeats = fault.number() % 2 == 0;
      throw SingularSystem(message("the system of query ", fault.number() / 2, " is singular",
                                   repeats ? ", since its neighbours repeat a point. " : ": ",
                                   repeats ? kRepeatRemedy : kRankCause));
    }
    apply_weights(executor, located, count, fields);
    fields.output += count * fields.count.value();
  });
}

}  // namespace

std::shared_ptr<const FittedRbf> fit_rbf(const Executor& executor, const AnyView& points,
                                         const AnyView& values, const RbfOptions& options) {
  const EntryScope scope("RbfInterpolator");
  refuse_scattered_capture(executor);
  check_kernel(options);
  check_points(executor, points, options.neighbors ? kMaxDimensions : kAnyDimensions);
  check_input(executor, "values", values);
  const Index count = points.shape[0];
  static_cast<void>(result_shape(count, values.shape, {}));
  const int dimensions = dimensions_of(points.shape);
  const Index in_system = std::min(count, options.neighbors.value_or(count));
  const std::vector<int> powers = monomial_powers(
      dimensions, options.degree.value_or(default_degree(options.kernel)), in_system);

  auto fit = std::make_shared<FittedRbf>();
  if (!powers.empty()) fit->powers = Buffer<int>::uploaded(executor, powers);
  fit->data.basis = {options.kernel, options.epsilon.value_or(1), dimensions,
                     static_cast<int>(powers.size() / dimensions), fit->powers.data()};
  fit->data.count = count;
  keep_samples(executor, points, values, options.smoothing, *fit);
  if (options.neighbors) {
    check_dense_fits(executor, in_system + fit->data.basis.monomials);
    fit->neighbors = static_cast<int>(in_system);
    fit->tree = build_tree(executor, fit->points.view(), {});
  } else {
    fit_globally(executor, *fit);
  }
  return fit;
}

RbfSamples samples_of(const FittedRbf& fit) {
  return {fit.points.view(), fit.values.view(), fit.smoothing.view()};
}

Shape shape_of_result(const FittedRbf& fit, const AnyQueries& queries) {
  return shape_of_result(fit.points.view().shape, fit.values.view().shape, queries);
}

void evaluate(const Executor& executor, const FittedRbf& fit, const AnyQueries& queries,
              const AnyView& output) {
  const EntryScope scope("RbfInterpolator::operator()");
  if (fit.tree) refuse_scattered_capture(executor);
  const AnyView& values = fit.values.view();
  check_queries(executor, fit.points.view().shape, queries);
  check_output(executor, output, shape_of_result(fit, queries), values.type);
  if (output.size() == 0) return;
  const QueryBatches batches(executor, fit.points.view().shape, queries, fit.neighbors);
  if (fit.tree) {
    const Storage results(executor, output.shape, values.type);  // A later batch may yet fail.
    sum_locally(executor, fit, batches,
                fields_of(values, 0, reinterpret_cast<double*>(results.data())));
    return copy(executor, results.view(), output);
  }
  const DenseOutput target(executor, output, values.type, {batches.view()});
  Fields fields = fields_of(values);
  batches.for_each_batch([&](const double* rows, Index first, Index count) {
    fields.output = target.data<double>() + first * fields.count.value();
    sum_globally(executor, fit, rows, count, fields);
  });
  target.finish(executor);
}

}  // namespace detail::interpolate

RbfKernel parse_rbf_kernel(std::string_view name) {
  using detail::interpolate::kKernelNames;
  const auto* const found = std::ranges::find(kKernelNames, name);
  detail::require(found != kKernelNames.end(), "kernel is '", name,
                  "', but must be one of linear, thin_plate_spline, cubic, quintic, multiquadric, "
                  "inverse_multiquadric, inverse_quadratic and gaussian");
  return static_cast<RbfKernel>(found - kKernelNames.begin());
}

}  // namespace batten
