#include "src/core/caches.hpp"

#include <atomic>

namespace batten::detail {
namespace {

struct Link {
  Trimmer trimmer;
  const Link* next;
};

/// A list that only grows, and so needs no lock that a fork() could leave held.
std::atomic<const Link*> first_link = nullptr;

}  // namespace

void add_trimmer(Trimmer trimmer) {
  auto* const link = new Link{trimmer, first_link};
  while (!first_link.compare_exchange_weak(link->next, link)) continue;
}

void run_trimmers(int device) {
  for (const Link* link = first_link; link != nullptr; link = link->next) link->trimmer(device);
}

}  // namespace batten::detail
