// Tables that the host computes from a few numbers, and the cache that keeps them in an executor's
// memory between calls.
//
// A Layout describes one kind of table:
//   Layout::Rule                       all that a table depends on; it is ordered
//   Layout::Table                      plain data that points into the table's memory
//   Layout(rule, executor, bytes)      computes the table, and appends its arrays to a TableBytes
//   layout.in(memory)                  the Table, once those bytes lie at `memory`
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/lifetimes.hpp>

#include "src/core/caches.hpp"

namespace batten::detail {

/// The cache of one kind of table holds no more than this, over all devices. When it is full, it
/// starts again.
inline constexpr Index kTableCacheBytes = Index{32} << 20;

/// Arrays one after another on the host, so that one copy takes them all to a device.
class TableBytes {
 public:
  /// Returns the offset of the copy, which is aligned to 16.
  template <class T>
  Index append(const std::vector<T>& items) {
    const auto offset = round_up<std::size_t>(bytes_.size(), 16);
    bytes_.resize(offset + items.size() * sizeof(T));
    if (!items.empty()) std::memcpy(&bytes_[offset], items.data(), items.size() * sizeof(T));
    return static_cast<Index>(offset);
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

template <class Layout>
class TableCache {
 public:
  /// A table, with the residence of its memory if it is in the cache.
  struct Held {
    typename Layout::Table table{};
    SharedResidence memory;
  };

  using ByRule = std::map<typename Layout::Rule, Held>;

  /// What an entry costs beside its arrays.
  static constexpr Index kEntryBytes = 256;

  /// The table for each rule, with no memory where the cache has none.
  std::vector<Held> find(int device, std::span<const typename Layout::Rule> rules) {
    std::vector<Held> found(rules.size());
    const std::scoped_lock lock(mutex_);
    const ByRule& tables = devices_[device].tables;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (const auto entry = tables.find(rules[i]); entry != tables.end()) found[i] = entry->second;
    }
    return found;
  }

  void add(int device, const ByRule& tables, Index bytes) {
    const std::scoped_lock lock(mutex_);
    Index total = bytes;
    for (const auto& entry : devices_) total += entry.second.bytes;
    if (total > kTableCacheBytes) devices_.clear();
    devices_[device].tables.insert(tables.begin(), tables.end());
    devices_[device].bytes += bytes;
  }

  void trim(int device) {
    const std::scoped_lock lock(mutex_);
    devices_.erase(device);
  }

 private:
  struct OfDevice {
    ByRule tables;
    Index bytes = 0;
  };

  std::mutex mutex_;
  std::map<int, OfDevice> devices_;
};

/// The table for each of a call's rules. They are valid for the work that is put on the executor's
/// stream while this lives, whatever the cache drops. Nothing waits.
template <class Layout>
class CachedTables {
  using Cache = TableCache<Layout>;

 public:
  using Table = typename Layout::Table;

  CachedTables(const Executor& executor, std::span<const typename Layout::Rule> rules) {
    const auto found = trimmed_cache<Cache>().find(executor.device(), rules);
    typename Cache::ByRule missing;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (!found[i].memory) missing.try_emplace(rules[i]);
    }
    if (!missing.empty()) own_ = make(executor, missing);
    std::vector<SharedResidence> cached;
    tables_.reserve(rules.size());
    cached.reserve(rules.size());
    for (std::size_t i = 0; i < rules.size(); ++i) {
      const auto& held = found[i].memory ? found[i] : missing.at(rules[i]);
      tables_.push_back(held.table);
      if (held.memory && (cached.empty() || cached.back() != held.memory))
        cached.push_back(held.memory);
    }
    std::ranges::sort(cached);
    // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot.
    cached.erase(std::unique(cached.begin(), cached.end()), cached.end());
    loan_.emplace(executor, std::move(cached));
  }

  [[nodiscard]] const Table& operator[](std::size_t rule) const { return tables_[rule]; }

 private:
  /// Makes the table for each rule of the map. They join the cache, unless they would crowd it or
  /// only a graph is going to write them. Then the result is their memory.
  static Buffer<std::byte> make(const Executor& executor, typename Cache::ByRule& tables) {
    TableBytes arrays;
    std::vector<Layout> layouts;
    layouts.reserve(tables.size());
    for (const auto& entry : tables) layouts.emplace_back(entry.first, executor, arrays);
    const auto place_in = [&](const std::byte* memory, const SharedResidence& residence) {
      auto layout = layouts.begin();
      for (auto& entry : tables) entry.second = {(layout++)->in(memory), residence};
    };
    const Index cost = std::ssize(arrays.bytes()) + std::ssize(tables) * Cache::kEntryBytes;
    if (cost > kTableCacheBytes / 2 || is_capturing(executor)) {
      auto memory = Buffer<std::byte>::uploaded(executor, arrays.bytes());
      place_in(memory.data(), nullptr);
      return memory;
    }
    const Resident<Buffer<std::byte>> memory(executor, [&](const Executor& builder) {
      return std::make_shared<Buffer<std::byte>>(
          Buffer<std::byte>::uploaded(builder, arrays.bytes()));
    });
    place_in(memory->data(), memory.residence());
    trimmed_cache<Cache>().add(executor.device(), tables, cost);
    return {};
  }

  std::vector<Table> tables_;
  std::optional<Loan> loan_;  // Of the memory of those that are in the cache.
  Buffer<std::byte> own_;     // The memory of the others.
};

}  // namespace batten::detail
