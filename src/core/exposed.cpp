#include "core/exposed.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace cayley::detail::exposed {
namespace {

struct Entry {
  Storage* storage;
  std::weak_ptr<Storage> handle;
};

struct Registry {
  std::mutex mutex;
  std::multimap<std::uintptr_t, Entry> by_address;
  std::multiset<std::size_t> sizes;
};

Registry& registry() {
  static auto& all = *new Registry;  // Never destroyed, since a matrix may be a global.
  return all;
}

std::uintptr_t as_number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

template <class Visit>
void for_each_within(const void* data, std::size_t bytes, const Visit& visit) {
  auto& [mutex, by_address, sizes] = registry();
  const std::scoped_lock lock(mutex);
  if (sizes.empty()) return;
  const std::uintptr_t begin = as_number(data);
  auto next = by_address.lower_bound(begin - std::min(begin, *sizes.rbegin()));
  for (; next != by_address.end() && next->first < begin + bytes; ++next) {
    if (next->first + next->second.storage->bytes() > begin) visit(next->second);
  }
}

}  // namespace

void add(const std::shared_ptr<Storage>& storage) {
  // Whatever can throw comes first.
  std::multiset<std::size_t> size{storage->bytes()};
  auto& [mutex, by_address, sizes] = registry();
  const std::scoped_lock lock(mutex);
  if (storage->is_exposed()) return;
  by_address.emplace(as_number(storage->data()), Entry{storage.get(), storage});
  sizes.merge(size);
  storage->mark_exposed();
}

void remove(const Storage& storage) noexcept {
  auto& [mutex, by_address, sizes] = registry();
  const std::scoped_lock lock(mutex);
  const auto [first, last] = by_address.equal_range(as_number(storage.data()));
  const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second.storage == &storage; });
  if (found == last) return;
  by_address.erase(found);
  sizes.erase(sizes.find(storage.bytes()));
}

std::shared_ptr<Storage> find_own(const void* data, std::size_t bytes) {
  std::weak_ptr<Storage> found;
  for_each_within(data, bytes, [&](const Entry& entry) {
    if (!entry.storage->is_foreign() && found.expired()) found = entry.handle;
  });
  return found.lock();
}

void for_each_alias(const Storage& foreign, const std::function<void(Storage&)>& visit) {
  for_each_within(foreign.data(), foreign.bytes(), [&](const Entry& entry) {
    if (entry.storage->is_foreign()) visit(*entry.storage);
  });
}

}  // namespace cayley::detail::exposed
