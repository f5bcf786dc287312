// resize_argmax. As an Operation, its output has a first axis of length 1 in place of the classes.
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/argmax_step.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/line_operation.hpp"

namespace batten::detail::ndimage {
namespace {

/// The Layout of the pairs of a rule's kept outputs.
class PairLayout {
 public:
  using Rule = LineRule;

  struct Table {
    const OutputPair* pairs;
    Index count;
  };

  PairLayout(const LineRule& rule, const Executor& /*executor*/, TableBytes& bytes) {
    std::vector<OutputPair> pairs;
    for (Index j = 0; j < rule.kept; ++j) {
      const double x = rule.map(rule.first_kept + j);
      const auto tap = static_cast<Index>(std::floor(x));
      const double share = x - std::floor(x);
      OutputPair* const last = pairs.empty() ? nullptr : &pairs.back();
      if (share == 0) {
        // Two halves of one input, since a weight of 0 would make NaN of an infinity.
        pairs.push_back({j, tap, {0.5, 0.5}, 1, 0});
      } else if (last != nullptr && last->tap == tap && last->count == 1 && last->gap == 1) {
        last->shares[last->count++] = share;
      } else {
        pairs.push_back({j, tap, {share, share}, 1, 1});
      }
    }
    offset_ = bytes.append(pairs);
    count_ = std::ssize(pairs);
  }

  [[nodiscard]] Table in(const std::byte* memory) const {
    return {reinterpret_cast<const OutputPair*>(memory + offset_), count_};
  }

 private:
  Index offset_;
  Index count_;
};

template <class Real, int Rank>
void take_argmax(const Executor& executor, const AnyView& logits, const AnyView& output,
                 const CachedTables<PairLayout>& tables, const Settings& settings) {
  ResizeArgmax<Real, Rank> step{source_of(logits),
                                static_cast<int>(logits.shape[0]),
                                logits.strides[0],
                                target_of(output),
                                {}};
  Index count = 1;
  for (auto own = step.axes.begin(); const int axis : fastest_first(output)) {
    if (axis == 0) continue;
    *own = {tables[axis - 1].pairs, Divisor(tables[axis - 1].count),
            line_axis(axis, logits, output, settings)};
    (own++)->line.table.extension = Extension::clamp;
    count *= tables[axis - 1].count;
  }
  for_each(executor, count, step, ceil_div<Index>(8192, step.classes));
}

Operation argmax_of(const Shape& logits, const Shape& output, const ArgmaxOptions& options) {
  require(logits.size() >= 2 && logits.size() <= kMostArgmaxRank + 1 && logits[0] > 0 &&
              logits[0] <= std::numeric_limits<int>::max(),
          "logits has shape ", logits, ", but must have an axis of classes, and then 1 to ",
          kMostArgmaxRank, " more");
  require(output.size() + 1 == logits.size(), "the shape to resize to is ", output,
          ", but logits has ", logits.size() - 1, " axes after its classes");
  Shape shape{1};
  PerAxis<AxisRule> rules{
      {0, {logits[0], 1, {}, Sampling::cell_means, edge_aligned_map(logits[0], 1)}}};
  for (int axis = 1; axis < logits.size(); ++axis) {
    const Index extent = output[axis - 1];
    shape.push_back(extent);
    rules.push_back(
        {axis,
         {logits[axis], extent, {}, Sampling::spline, edge_aligned_map(logits[axis], extent), 1}});
  }
  Operation operation =
      line_operation(logits, shape, rules, {.order = 1, .allow_float32 = options.allow_float32});
  operation.kind = Operation::Kind::argmax;
  return operation;
}

void check_types(const AnyView& logits, const AnyView& output) {
  require(!is_complex(logits.type), "logits is ", name_of(logits.type), ", but must be real");
  double greatest = -1;
  visit_real_type(output.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>)
      greatest = static_cast<double>(std::numeric_limits<T>::max());
  });
  require(greatest >= static_cast<double>(logits.shape[0] - 1), "output is ", name_of(output.type),
          ", but must be of an integer type that can number ", logits.shape[0], " classes");
}

}  // namespace

void run_argmax(const Executor& executor, const Operation& operation, const AnyView& logits,
                const AnyView& output, const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput source(executor, logits);
  source.separate_from(executor, target.view());
  std::vector<LineRule> rules;
  for (int axis = 1; axis < logits.rank(); ++axis) {
    LineRule& rule = rules.emplace_back(operation.rules[axis].rule);
    rule.first_kept = settings.origin(axis);
    rule.kept = output.shape[axis];
  }
  const CachedTables<PairLayout> tables(executor, rules);
  visit_constant<1, kMostArgmaxRank>(
      logits.rank() - 1, [&]<int Rank>(std::integral_constant<int, Rank>) {
        visit_precision(settings.float32, [&]<class Real>(Real) {
          take_argmax<Real, Rank>(executor, source.view(), target.view(), tables, settings);
        });
      });
  target.finish(executor);
}

void resize_argmax(const Executor& executor, const AnyView& logits, const AnyView& output,
                   const ArgmaxOptions& options, const Task& task) {
  const EntryScope scope("resize_argmax");
  const Operation operation = argmax_of(logits.shape, output.shape, options);
  check_types(logits, output);
  AnyView lifted = output;
  lifted.shape = operation.output;
  lifted.strides = {0};
  for (const Index stride : output.strides) lifted.strides.push_back(stride);
  apply(executor, operation, logits, lifted, task);
}

}  // namespace batten::detail::ndimage
