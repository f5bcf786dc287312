#include <cmath>
#include <type_traits>

#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_gather.hpp>

#include "src/core/heartbeat.hpp"
#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage::host {

void run(const Executor& executor, const Gather& job) {
  constexpr Index kBatchPiece = 64;
  constexpr Index kValuesPerPiece = 4096;
  constexpr double kTapsPerPiece = 1 << 22;
  const Index points = point_count(job);
  const Index batch = job.batch.count();
  // Values with very many taps come in shorter pieces, so that a heartbeat is not kept waiting.
  const double taps = std::pow(job.how.order + 1, job.rank);
  const auto values = static_cast<Index>(std::min<double>(kValuesPerPiece, kTapsPerPiece / taps));
  const Index piece_points = ceil_div(values, std::min(batch, kBatchPiece));
  Heartbeat* const heartbeat = Heartbeat::current();
  const Index point_pieces = ceil_div(points, piece_points);

  visit_gather(job, [&](auto order, auto rank, auto real) {
    // A linear gather reads no coefficients, and on a CPU it is faster in float64.
    using Real = std::conditional_t<decltype(order)::value <= 1, double, decltype(real)>;
    const auto run_pieces = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Index first = i % point_pieces * piece_points;
        const Index batch_first = i / point_pieces * kBatchPiece;
        const GatherPiece piece{first, std::min(first + piece_points, points), batch_first,
                                std::min(batch_first + kBatchPiece, batch)};
        gather_piece<order, rank, Real>(job, piece);
        if (heartbeat != nullptr)
          heartbeat->add_finished((piece.end - piece.begin) *
                                  (piece.batch_end - piece.batch_begin));
      }
    };
    parallel_for(executor.threads(), point_pieces * ceil_div(batch, kBatchPiece), 1, run_pieces);
  });
}

}  // namespace batten::detail::ndimage::host
