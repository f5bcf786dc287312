#include "src/interpolate/cpu_tree.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "src/core/algorithms.hpp"

namespace batten::detail::interpolate {
namespace {

/// A thread takes 2^kPieceBits places at a time: part of a large node, or a whole subtree.
constexpr int kPieceBits = 12;

/// A node, which holds 2^bits places until they run out.
struct Node {
  int number;
  int bits;
  Index begin;

  [[nodiscard]] Index middle() const { return begin + (Index{1} << (bits - 1)); }
};

/// Places of one node.
struct Piece {
  Index begin;
  Index end;
};

/// A number for each axis's list.
using PerList = std::array<Index, kMaxDimensions>;

class Splitter {
 public:
  Splitter(const AxisLists& lists, int* spare, Split* splits, int root_bits)
      : lists_(lists), spare_(spare), splits_(splits), root_bits_(root_bits) {}

  /// Splits every node of 2^bits places.
  void split_level(int threads, int bits) const {
    for (Index i = 0; i < nodes_of(bits); ++i) choose_split(node_at(bits, i << bits));
    const auto pieces = ceil_div<Index>(lists_.count, 1 << kPieceBits);
    const auto for_each_piece = [&](auto visit) {
      parallel_for(threads, pieces, 4, [&](Index first, Index last) {
        for (Index i = first; i < last; ++i) {
          const Node node = node_at(bits, i << kPieceBits);
          if (needs_partition(node)) visit(node, piece_at(i << kPieceBits, kPieceBits), i);
        }
      });
    };
    std::vector<PerList> lefts(pieces);
    for_each_piece([&](const Node& node, Piece piece, Index i) { lefts[i] = divide(node, piece); });
    std::vector<PerList> earlier_lefts(pieces);
    for (Index i = 0; i < pieces; ++i) {
      if (node_at(bits, i << kPieceBits).begin == i << kPieceBits) continue;
      std::ranges::transform(earlier_lefts[i - 1], lefts[i - 1], earlier_lefts[i].begin(),
                             std::plus());
    }
    for_each_piece([&](const Node& node, Piece piece, Index i) {
      move_back(node, piece, lefts[i], earlier_lefts[i]);
    });
  }

  /// Splits the nodes of 2^bits places and all those below them.
  void split_subtrees(int threads, int bits) const {
    parallel_for(threads, nodes_of(bits), 1, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) split_subtree(i << bits, bits);
    });
  }

 private:
  [[nodiscard]] Index nodes_of(int bits) const { return Index{1} << (root_bits_ - bits); }

  [[nodiscard]] Node node_at(int bits, Index place) const {
    return {static_cast<int>(nodes_of(bits) + (place >> bits)), bits, place >> bits << bits};
  }

  [[nodiscard]] Piece piece_at(Index begin, int bits) const {
    return {begin, std::min<Index>(begin + (Index{1} << bits), lists_.count)};
  }

  void choose_split(const Node& node) const {
    const ChooseSplits choose{{lists_, node.bits, splits_ + nodes_of(node.bits)}};
    choose(node.begin >> node.bits);
  }

  [[nodiscard]] bool needs_partition(const Node& node) const {
    return lists_.dimensions > 1 && node.middle() < lists_.count;
  }

  void split_subtree(Index begin, int top_bits) const {
    const Index end = begin + (Index{1} << top_bits);
    for (int bits = top_bits; bits > PointTree::kLeafBits; --bits) {
      for (Index place = begin; place < end; place += Index{1} << bits) {
        const Node node = node_at(bits, place);
        choose_split(node);
        if (!needs_partition(node)) continue;
        const Piece whole = piece_at(place, bits);
        move_back(node, whole, divide(node, whole), {});
      }
    }
  }

  /// Whether, of two points that are level along an axis, `a` comes before `b` in that axis's list.
  [[nodiscard]] bool breaks_tie_first(int a, int b, int axis) const {
    for (int later = axis + 1; later < lists_.dimensions; ++later) {
      const double of_a = lists_.coordinate(a, later);
      const double of_b = lists_.coordinate(b, later);
      if (of_a != of_b) return of_a < of_b;
    }
    return a < b;
  }

  /// Sets sides[i] to 1 if the i-th of the points goes to the left child, and else to 0. No load
  /// here waits for another, so the cache misses overlap.
  void find_sides(const Node& node, std::span<const int> points, int* sides) const {
    const Split split = splits_[node.number];
    const int median = lists_.at(split.axis, node.middle());
    const AxisLists lists = lists_;
    for (const int point : points) {
      const double x = lists.coordinate(point, split.axis);
      auto goes_left = static_cast<int>(x < split.value);
      if (x == split.value && point != median) [[unlikely]] {
        goes_left = static_cast<int>(breaks_tie_first(point, median, split.axis));
      }
      *sides++ = goes_left;
    }
  }

  /// Copies a piece of each list that is not yet partitioned to the spare lists: the left child's
  /// points forwards from its start, and the others backwards from its end. Counts the former.
  [[nodiscard]] PerList divide(const Node& node, Piece piece) const {
    PerList lefts{};
    std::array<int, 1 << kPieceBits> sides;
    for (int axis = 0; axis < lists_.dimensions; ++axis) {
      if (axis == splits_[node.number].axis) continue;
      const Index first = Index{axis} * lists_.count + piece.begin;
      const std::span<const int> points(lists_.items + first, piece.end - piece.begin);
      find_sides(node, points, sides.data());
      int* const spare = spare_ + first;
      Index left = 0;
      for (Index i = 0; i < std::ssize(points); ++i) {
        // Both ends are written, since a CPU cannot predict which is meant.
        const int point = points[i];
        const int goes_left = sides[i];
        spare[left] = point;
        spare[std::ssize(points) - 1 - (i - left)] = point;
        left += goes_left;
      }
      lefts.at(axis) = left;
    }
    return lefts;
  }

  /// Moves a divided piece to the children, after what the node's earlier pieces put there.
  void move_back(const Node& node, Piece piece, const PerList& lefts,
                 const PerList& earlier_lefts) const {
    for (int axis = 0; axis < lists_.dimensions; ++axis) {
      if (axis == splits_[node.number].axis) continue;
      const int* const from = spare_ + Index{axis} * lists_.count;
      int* const to = lists_.items + Index{axis} * lists_.count;
      const Index boundary = piece.begin + lefts.at(axis);
      const Index earlier_rights = piece.begin - node.begin - earlier_lefts.at(axis);
      std::copy(from + piece.begin, from + boundary, to + node.begin + earlier_lefts.at(axis));
      std::reverse_copy(from + boundary, from + piece.end, to + node.middle() + earlier_rights);
    }
  }

  AxisLists lists_;
  int* spare_;
  Split* splits_;
  int root_bits_;
};

}  // namespace

void split_on_threads(int threads, const AxisLists& lists, int* spare, Split* splits, int leaves) {
  int bits = bits_below(Index{leaves} * PointTree::kLeafSize);
  const Splitter splitter(lists, spare, splits, bits);
  for (; bits > kPieceBits; --bits) splitter.split_level(threads, bits);
  splitter.split_subtrees(threads, bits);
}

}  // namespace batten::detail::interpolate
