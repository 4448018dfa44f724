#include "cpu/block.hpp"

#include "cpu/vectorised.hpp"

namespace cayley::detail::cpu {
namespace {

template <class T>
void copy_line(const Entries& to, const Entries& from, Index y, Index z, Index begin, Index end) {
  const Index to_step = to.stride[0];
  const Index from_step = from.stride[0];
  T* target = to.line<T>(y, z) + begin * to_step;
  const T* source = from.line<T>(y, z) + begin * from_step;
  const Index count = end - begin;
  if (to_step == 1 && from_step == 1) {
    std::copy_n(source, count, target);
  } else if (to_step == 1 && from_step == 0) {
    std::fill_n(target, count, T(*source));
  } else {
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) target[i * to_step] = source[i * from_step];
  }
}

template <class T>
void copy_lines(Entries to, Entries from, Extent size) {
  for_each_line(size, [&](Index y, Index z) { copy_line<T>(to, from, y, z, 0, size[0]); });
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

std::array<Index, 2> Band::part_of_line(Index y, Index z, Index length) const {
  const Index first = corner + y * stride[1] + z * stride[2];
  const Index step = stride[0];
  // The positions that are at most 0 are a line's head if they rise, and its tail if they fall.
  const auto count_to = [&](Index most) {
    if (step == 0) return first <= most ? length : 0;
    const Index lowest = step > 0 ? first : first + (length - 1) * step;
    return lowest > most ? 0 : std::min((most - lowest) / std::abs(step) + 1, length);
  };
  const Index begin = is_diagonal ? count_to(-1) : 0;
  const Index end = count_to(0);
  return step >= 0 ? std::array{begin, end} : std::array{length - end, length - begin};
}

void copy_either(Type type, const Entries& to, const Band& band, const Entries& inside, const Entries& outside,
                 const Extent& size) {
  visit_type(type, [&]<class T> {
    vectorised([&] {
      for_each_line(size, [&](Index y, Index z) {
        const auto [begin, end] = band.part_of_line(y, z, size[0]);
        copy_line<T>(to, outside, y, z, 0, begin);
        copy_line<T>(to, inside, y, z, begin, end);
        copy_line<T>(to, outside, y, z, end, size[0]);
      });
    });
  });
}

}  // namespace cayley::detail::cpu
