// Releasing and taking the GIL, in a way that lets the process exit while a daemon thread is here.
//
// Before 3.14, Python ends such a thread with pthread_exit when it next wants the GIL. That unwinds
// the C++ frames without the GIL, and aborts at the first that may not throw. So each place where
// a thread can take the GIL stops it there for good instead, as Python 3.14 does.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace batten::python {

namespace nb = nanobind;

/// Returns f(), which may take the GIL and must own no Python object.
template <class F>
auto or_stop_at_exit(F f) {
  try {
    return f();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// function(arguments...), for any function that may run Python code or release the GIL.
template <class Function, class... Arguments>
nb::object call_python(Function&& function, Arguments&&... arguments) {
  return or_stop_at_exit(
      [&]() -> nb::object { return function(std::forward<Arguments>(arguments)...); });
}

/// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() { release(); }
  ~WithoutGil() { take(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  friend class WithGil;

  static void release() { state() = PyEval_SaveThread(); }
  static void take() {
    or_stop_at_exit([] { PyEval_RestoreThread(state()); });
  }

  static PyThreadState*& state() {
    thread_local PyThreadState* saved = nullptr;
    return saved;
  }
};

/// Takes the GIL back for a callback, on a thread that has released it with WithoutGil.
class WithGil {
 public:
  WithGil() { WithoutGil::take(); }
  ~WithGil() { WithoutGil::release(); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
};

using Released = nb::call_guard<WithoutGil>;

}  // namespace batten::python
