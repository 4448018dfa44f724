// The storages whose addresses the program knows: those that gave out a pointer, and those over foreign memory.
// Only these can be reached in two ways.
#pragma once

#include "core/storage.hpp"

#include <functional>

namespace cayley::detail::exposed {

void add(const std::shared_ptr<Storage>& storage);
/// Must come before the storage loses its memory.
void remove(const Storage& storage) noexcept;

/// The storage of Cayley's own that has one of these bytes, or null.
[[nodiscard]] std::shared_ptr<Storage> find_own(const void* data, std::size_t bytes);

/// Visits the foreign storages that share a byte with this one, which is among them.
void for_each_alias(const Storage& foreign, const std::function<void(Storage&)>& visit);

}  // namespace cayley::detail::exposed
