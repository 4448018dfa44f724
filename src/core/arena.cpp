#include <cayley/arena.hpp>

#include <cayley/errors.hpp>

#include "core/arena_state.hpp"
#include "core/devices.hpp"
#include "core/recording.hpp"

#include <set>
#include <utility>

namespace cayley {
namespace {

thread_local Arena::Scope* innermost_scope = nullptr;

struct OpenArenas {
  std::mutex mutex;
  std::set<detail::ArenaState*> arenas;
};

OpenArenas& open_arenas() {
  static auto& open = *new OpenArenas;  // Never destroyed, since an arena may be a global.
  return open;
}

void close_arena(detail::ArenaState* arena) noexcept {
  if (arena == nullptr) return;
  const std::scoped_lock lock(open_arenas().mutex);
  open_arenas().arenas.erase(arena);
  arena->close();
}

}  // namespace

std::shared_ptr<detail::ArenaState> detail::current_arena() noexcept {
  return innermost_scope != nullptr ? innermost_scope->arena_ : nullptr;
}

Arena::Scope::Scope(std::shared_ptr<detail::ArenaState> arena)
    : arena_(std::move(arena)), outer_(std::exchange(innermost_scope, this)) {}

Arena::Scope::~Scope() {
  // Scopes held in optionals or on the heap may end in any order.
  Scope** link = &innermost_scope;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link != nullptr) *link = outer_;
}

Arena::Arena(std::string name, std::size_t byte_limit)
    : state_(std::make_shared<detail::ArenaState>(std::move(name), byte_limit)) {
  const std::scoped_lock lock(open_arenas().mutex);
  open_arenas().arenas.insert(state_.get());
}

Arena& Arena::operator=(Arena&& other) noexcept {
  if (this != &other) close_arena(std::exchange(state_, std::move(other.state_)).get());
  return *this;
}

Arena::~Arena() { close_arena(state_.get()); }

const std::shared_ptr<detail::ArenaState>& Arena::state() const {
  if (!state_) throw Error("an arena was used after it was moved from");
  return state_;
}

Arena::Scope Arena::enter() { return Scope(state()); }

void* Arena::allocate(std::size_t bytes) { return state()->allocate(detail::current_backend(), bytes); }

void Arena::adopt(void* pointer) { state()->adopt(detail::current_backend(), pointer); }

void Arena::release() {
  detail::require_not_recording("release");
  state()->release();
}

const std::string& Arena::name() const { return state()->name(); }

std::size_t Arena::bytes_in_use() const { return state()->bytes_in_use(); }

void release_arenas() {
  detail::require_not_recording("release_arenas");
  const std::scoped_lock lock(open_arenas().mutex);
  for (detail::ArenaState* arena : open_arenas().arenas) arena->release();
}

}  // namespace cayley
