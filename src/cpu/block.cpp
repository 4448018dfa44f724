#include "cpu/block.hpp"

#include "cpu/vectorised.hpp"

namespace cayley::detail::cpu {
namespace {

template <class T>
void copy_lines(Entries to, Entries from, Extent size) {
  for_each_line(size, [&](Index y, Index z) {
    T* target = to.line<T>(y, z);
    const T* source = from.line<T>(y, z);
    if (to.stride[0] == 1 && from.stride[0] == 1) {
      std::copy_n(source, size[0], target);
    } else if (to.stride[0] == 1 && from.stride[0] == 0) {
      std::fill_n(target, size[0], T(*source));
    } else {
      const Index count = size[0];
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) target[i * to.stride[0]] = source[i * from.stride[0]];
    }
  });
}

}  // namespace

void copy(Type type, const Entries& to, const Entries& from, const Extent& size) {
  const int d = line_dimension(size);
  const bool is_one_line = to.is_packed(size) && from.is_packed(size);
  const Extent lines = is_one_line ? Extent{count_of(size), 1, 1} : along(d, size);
  const auto turned = [&](const Entries& entries) {
    return is_one_line ? Entries::packed(entries.data, lines) : entries.along(d);
  };
  visit_type(type, [&]<class T> { vectorised([&] { copy_lines<T>(turned(to), turned(from), lines); }); });
}

}  // namespace cayley::detail::cpu
