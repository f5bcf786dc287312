// Inserting a point in 3-D, by a team: one CPU thread, or a warp. The whole team makes each call.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batten/interpolate/detail/growing_mesh.hpp>
#include <batten/interpolate/detail/round.hpp>

namespace batten::detail::interpolate {

/// A team of one. It only fills, a cavity that its caller has listed and locked.
struct Solo {
  static constexpr int kSize = 1;

  static int lane() { return 0; }

  /// Lets each member see what the others have written.
  static void sync() {}
};

/// A face of a cavity, as the cells on each side know it.
struct CavityFace {
  int inner;
  int outer;
};

/// One point's cavity, in scratch with room for `capacity` cells.
struct Cavity {
  int* cells;
  CavityFace* faces;
  Cell<3>* replacements;  ///< One for each face.
  int capacity;
  int cell_count = 0;
  int face_count = 0;

  /// How many more places its replacements need.
  [[nodiscard]] BATTEN_INLINE int growth() const { return std::max(0, face_count - cell_count); }

  /// The most faces that so many cells can have when they hang together.
  BATTEN_INLINE static constexpr int most_faces(int cell_count) { return 2 * cell_count + 2; }
};

/// Scratch for many cavities of one capacity.
struct Cavities {
  int* cells;
  CavityFace* faces;
  Cell<3>* replacements;
  int capacity;

  BATTEN_INLINE Cavity operator[](Index i) const {
    const Index first_face = i * Cavity::most_faces(capacity);
    return {cells + i * capacity, faces + first_face, replacements + first_face, capacity};
  }
};

enum class Outcome : std::uint8_t { claimed, lost, overflowed };

template <class Team>
class TetrahedronInserter {
 public:
  /// `tickets` has one for each cell. See round.hpp.
  BATTEN_INLINE TetrahedronInserter(const GrowingMesh<3>& mesh, std::uint32_t* tickets, int point,
                                    std::uint32_t ticket)
      : mesh_(mesh), tickets_(tickets), point_(point), ticket_(ticket) {}

  /// Lists and claims the cavity, breadth first from one of its cells. A member takes a face.
  BATTEN_INLINE Outcome claim(int start, Cavity& cavity) const {
    const Point<3> q = mesh_.points[point_];
    const bool leads = Team::lane() == 0;
    if (Team::any(leads && Team::claim(tickets_[start], ticket_) > ticket_)) return Outcome::lost;
    if (leads) cavity.cells[0] = start;
    cavity.cell_count = 1;
    cavity.face_count = 0;
    for (int done = 0; done < 4 * cavity.cell_count;) {
      Team::sync();
      const int own = done + Team::lane();
      done = std::min(done + Team::kSize, 4 * cavity.cell_count);
      CavityFace face{};
      Beyond beyond = Beyond::known;
      if (own < done) {
        face.inner = link_to(cavity.cells[own / 4], own % 4);
        face.outer = mesh_.cells[cell_of(face.inner)].links[own % 4];
        beyond = probe(cell_of(face.outer), q);
      }
      if (Team::any(beyond == Beyond::taken)) return Outcome::lost;
      const int cell_place = Team::append(beyond == Beyond::inside, cavity.cell_count);
      const int face_place = Team::append(beyond == Beyond::outside, cavity.face_count);
      if (cavity.cell_count > cavity.capacity) return Outcome::overflowed;
      if (beyond == Beyond::inside) cavity.cells[cell_place] = cell_of(face.outer);
      if (beyond == Beyond::outside) cavity.faces[face_place] = face;
    }
    return Outcome::claimed;
  }

  /// Whether a claimed cavity has won, now that every rival has claimed its own.
  [[nodiscard]] BATTEN_INLINE bool holds(const Cavity& cavity) const {
    bool taken = false;
    for (int i = Team::lane(); i < cavity.cell_count; i += Team::kSize)
      taken = taken || tickets_[cavity.cells[i]] > ticket_;
    for (int i = Team::lane(); i < cavity.face_count; i += Team::kSize)
      taken = taken || tickets_[cell_of(cavity.faces[i].outer)] > ticket_;
    return !Team::any(taken);
  }

  /// Replaces the cavity. The new cells take the old ones' places, and then those from `spare` on.
  BATTEN_INLINE void fill(const Cavity& cavity, int spare) const {
    const auto place_of = [&](int face) {
      return face < cavity.cell_count ? cavity.cells[face] : spare + face - cavity.cell_count;
    };
    for (int f = Team::lane(); f < cavity.face_count; f += Team::kSize) draft(cavity, f);
    Team::sync();
    for (int f = Team::lane(); f < cavity.face_count; f += Team::kSize) join(cavity, f, place_of);
    Team::sync();
    for (int f = Team::lane(); f < cavity.face_count; f += Team::kSize) {
      const Cell<3> cell = cavity.replacements[f];
      const int place = place_of(f);
      mesh_.cells[place] = cell;
      mesh_.link_back(cavity.faces[f].outer, link_to(place, slot_of(cavity.faces[f].inner)));
      BATTEN_UNROLL
      for (const int vertex : cell.vertices) mesh_.set_home(vertex, place);
    }
    for (int i = cavity.face_count + Team::lane(); i < cavity.cell_count; i += Team::kSize)
      mesh_.cells[cavity.cells[i]] = no_cell<3>();
  }

 private:
  enum class Beyond : std::uint8_t { inside, outside, known, taken };

  [[nodiscard]] BATTEN_INLINE Beyond probe(int cell, const Point<3>& q) const {
    std::uint32_t found = atomic_load(&tickets_[cell]);
    if (found < ticket_) {
      if (!mesh_.conflicts(cell, q)) return Beyond::outside;
      found = Team::claim(tickets_[cell], ticket_);
    }
    if (found < ticket_) return Beyond::inside;
    return found == ticket_ ? Beyond::known : Beyond::taken;
  }

  /// Starts the cell on a face, and leaves the face's number, complemented, in the old cell's link.
  BATTEN_INLINE void draft(const Cavity& cavity, int f) const {
    const CavityFace face = cavity.faces[f];
    Cell<3>& old = mesh_.cells[cell_of(face.inner)];
    Cell<3>& cell = cavity.replacements[f];
    cell.vertices = old.vertices;
    cell.vertices[slot_of(face.inner)] = point_;
    cell.links[slot_of(face.inner)] = face.outer;
    old.links[slot_of(face.inner)] = ~f;
  }

  /// Links the cell on a face with those on the faces that share its edges. They are found by
  /// turning about the edge through the old cells. The two faces see their edge in opposite
  /// directions, and the one that sees it ascend does the work.
  template <class PlaceOf>
  BATTEN_INLINE void join(const Cavity& cavity, int f, PlaceOf place_of) const {
    const int first = cell_of(cavity.faces[f].inner);
    const int apex = slot_of(cavity.faces[f].inner);
    const auto vertex = [&](int turn) { return mesh_.cells[first].vertices[apex ^ turn]; };
    // (s, s ^ 1, s ^ 2, s ^ 3) is an even permutation for any s.
    const unsigned ascending = (vertex(2) < vertex(3) ? 2U : 0U) |
                               (vertex(3) < vertex(1) ? 4U : 0U) |
                               (vertex(1) < vertex(2) ? 8U : 0U);
    for (unsigned left = ascending; left != 0; left &= left - 1) {
      const int side = apex ^ trailing_zeros(left);
      const Cell<3>* cell = &mesh_.cells[first];
      int behind = apex;
      int link = cell->links[side];
      while (link >= 0) {
        const int passed = cell->vertices[behind];
        cell = &mesh_.cells[cell_of(link)];
        behind = slot_of(link);
        link = cell->links[slot_holding(*cell, passed)];
      }
      cavity.replacements[f].links[side] = link_to(place_of(~link), behind);
      cavity.replacements[~link].links[behind] = link_to(place_of(f), side);
    }
  }

  GrowingMesh<3> mesh_;
  std::uint32_t* tickets_;
  int point_;
  std::uint32_t ticket_;
};

/// A round in 3-D.
struct TetrahedronRound {
  /// The size of a candidate's cavity, between the round's kernels.
  struct Size {
    int cells;
    int faces;
  };

  GrowingMesh<3> mesh;
  std::uint32_t* tickets;
  Round round;
  Cavities cavities;
  Size* sizes;
};

}  // namespace batten::detail::interpolate
