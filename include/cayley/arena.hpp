// Named groups of allocations that can be freed together.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string>

namespace cayley {

namespace detail {
class ArenaState;
/// The innermost arena that this thread has entered, or null.
[[nodiscard]] std::shared_ptr<ArenaState> current_arena() noexcept;
}  // namespace detail

/// Matrices and scalars constructed while an arena is entered belong to it. Workspaces and matrices from
/// outside never do, even when they are assigned inside. A matrix that outlives its arena stays valid.
class Arena {
 public:
  /// The time for which this thread is inside an arena. Scopes nest.
  class Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend class Arena;
    friend std::shared_ptr<detail::ArenaState> detail::current_arena() noexcept;
    explicit Scope(std::shared_ptr<detail::ArenaState> arena);

    std::shared_ptr<detail::ArenaState> arena_;
    Scope* outer_;
  };

  /// What would take the arena past `byte_limit` throws OutOfMemory.
  explicit Arena(std::string name, std::size_t byte_limit = std::numeric_limits<std::size_t>::max());
  Arena(Arena&&) noexcept = default;
  Arena& operator=(Arena&& other) noexcept;
  /// Frees what `allocate` returned and what `adopt` took.
  ~Arena();

  [[nodiscard]] Scope enter();

  /// Uninitialised memory on the current device, valid until `release` or the end of the arena.
  [[nodiscard]] void* allocate(std::size_t bytes);

  /// Takes over memory from `cudaMalloc` if the current device is a GPU, or from `std::malloc` if it is the CPU.
  /// Its size is unknown, so it does not count towards the limit.
  void adopt(void* pointer);

  /// Frees everything in the arena now. Its matrices throw StaleExpression on use, until they are assigned again.
  void release();

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::size_t bytes_in_use() const;

 private:
  [[nodiscard]] const std::shared_ptr<detail::ArenaState>& state() const;

  std::shared_ptr<detail::ArenaState> state_;
};

/// Releases every arena that exists, in all threads.
void release_arenas();

}  // namespace cayley
