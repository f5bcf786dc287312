// Keeping memory alive for the streams and graphs that still point to it, with no wait on the host.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/core/executor.hpp>

namespace batten::detail {

/// Whether the executor's stream is recording its work into a CUDA graph.
[[nodiscard]] bool is_capturing(const Executor& executor);

/// Throws InvalidArgument during a capture. `what` names the work that a graph cannot hold. Call it
/// before the output is touched, and the capture is still good afterwards.
void refuse_capture(const Executor& executor, std::string_view what);

/// The owner of an object that outlives the stream and the memory resource of the call that built
/// it, and that any stream of its device may use under a Loan.
///
/// Dropping the last reference makes no CUDA call. The object is destroyed by a later call on that
/// device, once every stream and graph that borrowed it is done.
struct Residence;
using SharedResidence = std::shared_ptr<Residence>;

/// Calls build(builder), where `builder` has the executor's stream and the default memory. It does
/// not wait. A graph cannot capture it.
[[nodiscard]] SharedResidence make_residence(
    const Executor& executor,
    const std::function<std::shared_ptr<const void>(const Executor&)>& build);

/// Marks the object's memory as known to streams that batten cannot see. Once dropped, the object
/// stays until reclaim_from_unknown_streams, and outlasts all the work that is then on its device.
void lend_to_unknown_streams(Residence& residence);

/// It does not wait. If there is such an object, it spoils any capture under way on the device.
void reclaim_from_unknown_streams(const Executor& executor);

/// While a Loan lives, work that uses the objects may be put on the executor's stream. That work
/// starts after the last write to them, and they outlast it, or the graph that captures it.
class Loan {
 public:
  enum class Access : std::uint8_t { read, write };

  Loan(const Executor& executor, std::vector<SharedResidence> residences,
       Access access = Access::read);
  ~Loan();
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

 private:
  void mark_end();

  const Executor& executor_;
  std::vector<SharedResidence> residences_;
  Access access_;
  bool needs_mark_ = false;
};

/// A T in a Residence. Copies share it.
template <class T>
class Resident {
 public:
  /// build(builder) gives a std::shared_ptr<T>.
  template <class Build>
  Resident(const Executor& executor, Build build) {
    residence_ = make_residence(executor, [&](const Executor& builder) {
      std::shared_ptr<T> made = build(builder);
      object_ = made.get();
      return made;
    });
  }

  /// Without a loan, only what the object keeps on the host may be read.
  [[nodiscard]] T& operator*() const { return *object_; }
  [[nodiscard]] T* operator->() const { return object_; }

  [[nodiscard]] Loan lend(const Executor& executor,
                          Loan::Access access = Loan::Access::read) const {
    return {executor, {residence_}, access};
  }

  /// For another resident object that refers to this one, and was built under a loan of it.
  [[nodiscard]] std::shared_ptr<T> share() const { return {residence_, object_}; }

  [[nodiscard]] const SharedResidence& residence() const { return residence_; }

 private:
  T* object_ = nullptr;
  SharedResidence residence_;
};

/// Calls work(), which puts work on the executor's stream, as if that work were on the `others`
/// too: after what they hold now, and before what they get next. Only the device waits.
void run_between(const Executor& executor, const std::vector<Stream>& others,
                 const std::function<void()>& work);

}  // namespace batten::detail
