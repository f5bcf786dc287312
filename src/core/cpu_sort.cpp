// A radix sort from the highest digit down. After the first digit, a thread sorts each bucket alone
// and in cache, and stops as soon as the digits have told its keys apart.
#include "src/core/cpu_sort.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <batten/core/detail/parallel.hpp>
#include <batten/core/detail/portable.hpp>

namespace batten::detail {
namespace {

/// The fewest pairs that are worth waking a thread for.
constexpr Index kGrain = 1 << 13;

/// The most pairs that an insertion sort takes.
constexpr Index kFew = 24;

constexpr int kWidestDigit = 11;

std::uint64_t lowest(int bits) { return ~std::uint64_t{0} >> (64 - bits); }

/// Pairs to be sorted, room for as many, and which of the two is to hold the result.
struct Bucket {
  SortPairs pairs;
  SortPairs spare;
  Index count;
  bool ends_in_spare;

  [[nodiscard]] const SortPairs& target() const { return ends_in_spare ? spare : pairs; }

  /// Some of the pairs, once all have moved to `spare`.
  [[nodiscard]] Bucket moved_part(Index begin, Index end) const {
    return {{spare.keys + begin, spare.values + begin},
            {pairs.keys + begin, pairs.values + begin},
            end - begin,
            !ends_in_spare};
  }
};

void insertion_sort(const Bucket& bucket, int bits) {
  const std::uint64_t mask = lowest(bits);
  const SortPairs from = bucket.pairs;
  const SortPairs to = bucket.target();
  for (Index i = 0; i < bucket.count; ++i) {
    const std::uint64_t key = from.keys[i];
    const int value = from.values[i];
    Index place = i;
    for (; place > 0 && (to.keys[place - 1] & mask) > (key & mask); --place) {
      to.keys[place] = to.keys[place - 1];
      to.values[place] = to.values[place - 1];
    }
    to.keys[place] = key;
    to.values[place] = value;
  }
}

/// A bucket's pairs, cut into one piece for each thread that they are worth.
class Pieces {
 public:
  Pieces(int threads, Index pairs)
      : count_(static_cast<int>(std::clamp<Index>(pairs / kGrain, 1, threads))), pairs_(pairs) {}

  [[nodiscard]] int count() const { return count_; }

  /// Calls visit(piece, begin, end).
  template <class Visit>
  void for_each(Visit visit) const {
    if (count_ == 1) return visit(0, 0, pairs_);
    parallel_for(count_, count_, 1, [&](Index first, Index last) {
      for (Index p = first; p < last; ++p) visit(p, p * pairs_ / count_, (p + 1) * pairs_ / count_);
    });
  }

 private:
  int count_;
  Index pairs_;
};

/// How many of the lowest `bits` are left once those at the top that all keys share are dropped.
int varying_bits(const Pieces& pieces, const std::uint64_t* keys, int bits) {
  std::atomic<std::uint64_t> varying = 0;
  pieces.for_each([&](Index /*piece*/, Index begin, Index end) {
    std::uint64_t own = 0;
    for (Index i = begin; i < end; ++i) own |= keys[i] ^ keys[0];
    varying |= own;
  });
  return static_cast<int>(std::bit_width(varying & lowest(bits)));
}

/// Moves the pairs to `spare`, in the order of the digit of `width` bits at `shift`. Returns where
/// each digit's pairs end.
std::vector<int> distribute(const Pieces& pieces, const Bucket& bucket, int shift, int width) {
  const Index digits = Index{1} << width;
  std::vector<int> places(pieces.count() * digits);
  const auto for_each_pair = [&](auto visit) {
    pieces.for_each(
        [&, keys = bucket.pairs.keys, shift, digits](Index piece, Index begin, Index end) {
          int* const own = &places[piece * digits];
          for (Index i = begin; i < end; ++i) visit(i, own[(keys[i] >> shift) & (digits - 1)]);
        });
  };

  for_each_pair([](Index /*i*/, int& place) { ++place; });
  int total = 0;
  for (Index digit = 0; digit < digits; ++digit) {
    for (Index piece = 0; piece < pieces.count(); ++piece)
      total += std::exchange(places[piece * digits + digit], total);
  }
  for_each_pair([from = bucket.pairs, to = bucket.spare](Index i, int& place) {
    const int own = place++;
    to.keys[own] = from.keys[i];
    to.values[own] = from.values[i];
  });
  places.erase(places.begin(), places.end() - digits);
  return places;
}

void copy_to_target(const Pieces& pieces, const Bucket& bucket) {
  if (!bucket.ends_in_spare) return;
  pieces.for_each([&](Index /*piece*/, Index begin, Index end) {
    std::copy(bucket.pairs.keys + begin, bucket.pairs.keys + end, bucket.spare.keys + begin);
    std::copy(bucket.pairs.values + begin, bucket.pairs.values + end, bucket.spare.values + begin);
  });
}

void sort(int threads, const Bucket& bucket, int bits);

/// Sorts the parts that `distribute` made of a bucket, whose keys still differ in `rest` bits.
void sort_parts(int threads, const Bucket& bucket, std::span<const int> ends, int bits, int rest) {
  const auto begin_of = [&](Index digit) { return digit == 0 ? 0 : ends[digit - 1]; };
  const Index most_alone = std::max(bucket.count / threads, 2 * kGrain);
  const auto sort_small_parts = [&](Index first, Index last) {
    // A run of very small parts is nearly sorted, so one insertion sort takes the whole run.
    Index sorted = begin_of(first);
    for (Index digit = first; digit < last; ++digit) {
      if (ends[digit] - begin_of(digit) <= kFew) continue;
      insertion_sort(bucket.moved_part(sorted, begin_of(digit)), bits);
      sorted = ends[digit];
      const Bucket part = bucket.moved_part(begin_of(digit), ends[digit]);
      if (part.count <= most_alone) sort(1, part, rest);
    }
    insertion_sort(bucket.moved_part(sorted, ends[last - 1]), bits);
  };
  if (threads == 1) return sort_small_parts(0, std::ssize(ends));
  parallel_for(threads, std::ssize(ends), 1, sort_small_parts);
  for (Index digit = 0; digit < std::ssize(ends); ++digit) {
    const Bucket part = bucket.moved_part(begin_of(digit), ends[digit]);
    if (part.count > most_alone) sort(threads, part, rest);
  }
}

void sort(int threads, const Bucket& bucket, int bits) {
  if (bucket.count <= kFew) return insertion_sort(bucket, bits);
  const Pieces pieces(threads, bucket.count);
  bits = varying_bits(pieces, bucket.pairs.keys, bits);
  if (bits == 0) return copy_to_target(pieces, bucket);
  const auto count_bits = static_cast<int>(std::bit_width(static_cast<std::size_t>(bucket.count)));
  const int rest = bits - std::min({bits, count_bits, kWidestDigit});
  const std::vector<int> ends = distribute(pieces, bucket, rest, bits - rest);
  if (rest == 0) return copy_to_target(pieces, bucket.moved_part(0, bucket.count));
  sort_parts(pieces.count() == 1 ? 1 : threads, bucket, ends, bits, rest);
}

}  // namespace

void sort_on_threads(int threads, const SortPairs& pairs, const SortPairs& sorted, Index count,
                     int bits) {
  sort(threads, {pairs, sorted, count, true}, bits);
}

}  // namespace batten::detail
