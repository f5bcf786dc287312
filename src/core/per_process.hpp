#pragma once

#include <pthread.h>

#include <new>

namespace batten::detail {

/// The process's one T. It is never destroyed, so threads and static objects may use it during
/// exit. The child of a fork() gets a new one, since the parent's threads are gone and may have
/// held its locks.
template <class T>
T& per_process() {
  static T* const instance = [] {
    T* const made = new T;
    pthread_atfork(nullptr, nullptr, [] { new (&per_process<T>()) T; });
    return made;
  }();
  return *std::launder(instance);
}

}  // namespace batten::detail
