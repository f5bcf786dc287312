#include <batten/ndimage/detail/cpu_gather.hpp>

namespace batten::detail::ndimage::host {

PieceGatherer low_order_gatherer(const Gather& job) {
  PieceGatherer gatherer = nullptr;
  visit_variant<false>(job, [&]<class V>(V) {
    if constexpr (V::kOrder <= 1) gatherer = gather_piece<V>;
  });
  return gatherer;
}

}  // namespace batten::detail::ndimage::host
