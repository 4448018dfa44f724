#include "cpu/workspace.hpp"

#include "support/text.hpp"

#include <cayley/errors.hpp>

#include <pthread.h>

#include <new>

namespace cayley::detail::cpu {
namespace {

thread_local std::span<std::byte> block;

void free_block(void* memory) {
  ::operator delete(memory);
  block = {};
}

/// A key's destructor runs after those of thread_local objects, and never in the main thread. So those objects, and
/// global ones, can still compute in theirs.
pthread_key_t make_key() {
  pthread_key_t key{};
  if (pthread_key_create(&key, free_block) != 0) throw DeviceError("the process has no thread-specific key left");
  return key;
}

}  // namespace

std::span<std::byte> workspace(std::size_t bytes) {
  if (bytes <= block.size()) return block;
  static const pthread_key_t key = make_key();
  void* larger = ::operator new(bytes, std::nothrow);
  if (larger == nullptr || pthread_setspecific(key, larger) != 0) {
    ::operator delete(larger);
    throw OutOfMemory(formatted("cannot allocate {} bytes of work memory on cpu", bytes));
  }
  free_block(block.data());
  block = {static_cast<std::byte*>(larger), bytes};
  return block;
}

}  // namespace cayley::detail::cpu
