#include <batten/ndimage/detail/cpu_gather.hpp>

namespace batten::detail::ndimage::host {

PieceGatherer gradient_gatherer(const Gather& job) {
  PieceGatherer gatherer = nullptr;
  visit_variant<true>(job, [&]<class V>(V) { gatherer = gather_piece<V>; });
  return gatherer;
}

}  // namespace batten::detail::ndimage::host
