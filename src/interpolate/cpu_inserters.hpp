// How a CPU thread inserts one point, in 2-D and in 3-D. Both inserters have:
//   try_insert(worker, point, locks)  which leaves the mesh as it was if it returns false: a lock
//                                     was refused, room ran out, or the walk went astray. Several
//                                     threads may call it at once, each as a different worker;
//   make_room()                       which enlarges what ran out, and says whether anything had;
//   used()                            how many places of the array of cells are in use.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <batten/interpolate/detail/insert_2d.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>

#include "src/interpolate/growth.hpp"

namespace batten::detail::interpolate {

template <int D>
class CpuInserter;

template <>
class CpuInserter<2> {
 public:
  /// The fewest points that are worth waking a thread for.
  static constexpr int kGrain = 512;

  CpuInserter(const Executor& /*executor*/, Growth<2>& growth, int /*workers*/)
      : mesh_(growth.mesh()) {}

  template <class Locks>
  bool try_insert(int /*worker*/, int point, Locks& locks) const {
    const int start = mesh_.find_cavity(point, locks);
    if (start == kNone) return false;
    const Point<2> q = mesh_.points[point];
    if constexpr (std::is_same_v<Locks, NoLocks>) {
      fill_cavity(mesh_, point, start, [&](int cell) { return mesh_.conflicts(cell, q); });
    } else {
      // fill_cavity cannot stop half way, as a thread must when it is refused a lock.
      Fan fan;
      const std::span<const FanTriangle> listed = list_fan(point, start, locks, fan);
      if (listed.empty()) return false;
      write_fan(point, listed);
    }
    return true;
  }

  static bool make_room() { return false; }
  [[nodiscard]] int used() const { return mesh_.capacity; }

 private:
  /// A triangle that is to join the point to an edge of its cavity.
  struct FanTriangle {
    int place;
    int vertex;  ///< Where the edge starts, going counter-clockwise.
    int outer;   ///< The link beyond the edge.
  };

  /// A larger cavity is left to a thread that works alone.
  using Fan = std::array<FanTriangle, 256>;

  /// Lists the fan counter-clockwise, or nothing if a lock is refused or the fan does not fit. As
  /// in fill_cavity, a triangle with more of the cavity beyond it is split at the vertex there. Its
  /// second half waits on a stack, which grows down from the end of `fan`.
  template <class Locks>
  std::span<const FanTriangle> list_fan(int point, int start, Locks& locks, Fan& fan) const {
    const Point<2> q = mesh_.points[point];
    const Cell<2>& first = mesh_.cells[start];
    auto* listed = fan.begin();
    auto* waiting = fan.end();
    *--waiting = {2 * point + 1, first.vertices[0], first.links[2]};
    *--waiting = {2 * point, first.vertices[2], first.links[1]};
    FanTriangle own{start, first.vertices[1], first.links[0]};
    while (true) {
      if (const int place = cell_of(own.outer); mesh_.conflicts(place, q)) {
        const Cell<2>& beyond = mesh_.cells[place];
        const int slot = slot_of(own.outer);
        if (waiting - listed < 2 || !locks.take(beyond.vertices[slot])) return {};
        *--waiting = {place, beyond.vertices[slot], beyond.links[previous_slot(slot)]};
        own.outer = beyond.links[next_slot(slot)];
        continue;
      }
      *listed++ = own;
      if (waiting == fan.end()) return {fan.begin(), listed};
      own = *waiting++;
    }
  }

  void write_fan(int point, std::span<const FanTriangle> fan) const {
    int previous = fan[fan.size() - 2].place;
    FanTriangle own = fan.back();
    for (const FanTriangle& next : fan) {
      mesh_.cells[own.place] = {{point, own.vertex, next.vertex},
                                0,
                                {own.outer, link_to(next.place, 2), link_to(previous, 1)}};
      mesh_.link_back(own.outer, link_to(own.place, 0));
      mesh_.set_home(own.vertex, own.place);
      previous = std::exchange(own, next).place;
    }
    mesh_.set_home(point, own.place);
  }

  GrowingMesh<2> mesh_;
};

template <>
class CpuInserter<3> {
 public:
  static constexpr int kGrain = 128;

  CpuInserter(const Executor& executor, Growth<3>& growth, int workers)
      : executor_(executor),
        growth_(growth),
        scratch_cells_(workers * kCellsPerWorker),
        scratch_(executor, 1, scratch_cells_),
        workers_(workers) {}

  template <class Locks>
  bool try_insert(int worker, int point, Locks& locks) {
    const GrowingMesh<3> mesh = growth_.mesh();
    Worker& own = workers_[worker];
    constexpr bool kAlone = std::is_same_v<Locks, NoLocks>;
    Cavity cavity = scratch_.cut(kAlone ? scratch_cells_ : kCellsPerWorker)[worker];
    const Outcome outcome = list_cavity(mesh, point, locks, cavity);
    if (kAlone && outcome == Outcome::overflowed) overflowed_ = true;
    if (outcome != Outcome::claimed || !find_places(own, cavity.growth())) {
      for (int i = 0; i < cavity.cell_count; ++i) growth_.tickets()[cavity.cells[i]] = 0;
      return false;
    }
    TetrahedronInserter<Solo>(mesh, growth_.tickets(), point, ticket_of(point))
        .fill(cavity, own.next_place);
    own.next_place += cavity.growth();
    return true;
  }

  bool make_room() {
    if (overflowed_) {
      scratch_cells_ *= 2;
      scratch_ = {executor_, 1, scratch_cells_};
    }
    const bool full = used_ > growth_.mesh().capacity;
    growth_.reserve(executor_, used_);
    return std::exchange(overflowed_, false) || full;
  }

  [[nodiscard]] int used() const {
    return static_cast<int>(std::min<Index>(used_, growth_.mesh().capacity));
  }

 private:
  /// A larger cavity is left to a thread that works alone, which has all the scratch.
  static constexpr int kCellsPerWorker = 1024;

  /// A worker takes this many places at a time, so that it seldom shares a cache line.
  static constexpr int kPlacesAtOnce = 256;

  struct alignas(64) Worker {
    int next_place = 0;
    int end_place = 0;
  };

  /// What marks the cells of a point's cavity. An unmarked cell has 0.
  static std::uint32_t ticket_of(int point) { return point + 1; }

  /// Whether the worker now has `count` free places that lie within the array.
  bool find_places(Worker& worker, int count) {
    const int capacity = growth_.mesh().capacity;
    if (worker.end_place - worker.next_place < count) {
      if (atomic_load(&used_) > capacity) return false;
      const int taken = std::max(count, kPlacesAtOnce);
      worker.next_place = static_cast<int>(atomic_add(&used_, taken));
      worker.end_place = worker.next_place + taken;
    }
    return worker.next_place + count <= capacity;
  }

  /// Lists a point's cavity and marks its cells. Whatever the outcome, `cavity` lists those marked.
  ///
  /// The cavity grows a layer at a time, and the lists without a branch: a CPU cannot predict the
  /// tests, but can overlap them if nothing waits for their results.
  template <class Locks>
  Outcome list_cavity(const GrowingMesh<3>& mesh, int point, Locks& locks, Cavity& cavity) const {
    const Point<3> q = mesh.points[point];
    const std::uint32_t ticket = ticket_of(point);
    std::uint32_t* const tickets = growth_.tickets();
    cavity.cells[0] = mesh.find_cavity(point, locks);
    if (cavity.cells[0] == kNone) return Outcome::lost;
    tickets[cavity.cells[0]] = ticket;
    int cells = 1;
    int faces = 0;
    for (int done = 0; done < cells;) {
      cavity.cell_count = cells;
      // Each of a layer's faces may add a cell.
      if (cells + 4 * (cells - done) > cavity.capacity) return Outcome::overflowed;
      int untested = faces;
      for (; done < cells; ++done) {
        const Cell<3>& cell = mesh.cells[cavity.cells[done]];
        if (!locks.take(cell)) return Outcome::lost;
        for (int slot = 0; slot < 4; ++slot) {
          const int outer = cell.links[slot];
          cavity.faces[untested] = {link_to(cavity.cells[done], slot), outer};
          untested += static_cast<int>(tickets[cell_of(outer)] != ticket);
        }
      }
      for (int i = faces; i < untested; ++i) {
        const CavityFace face = cavity.faces[i];
        const int cell = cell_of(face.outer);
        const int inside = static_cast<int>(mesh.conflicts(cell, q));
        cavity.cells[cells] = cell;
        cells += inside & static_cast<int>(tickets[cell] != ticket);
        tickets[cell] = inside * ticket;
        cavity.faces[faces] = face;
        faces += 1 - inside;
      }
    }
    cavity.face_count = faces;
    return Outcome::claimed;
  }

  const Executor& executor_;
  Growth<3>& growth_;
  int scratch_cells_;
  CavityStorage scratch_;
  bool overflowed_ = false;
  std::vector<Worker> workers_;
  Index used_ = Growth<3>::kCellsAtFirst;
};

}  // namespace batten::detail::interpolate
