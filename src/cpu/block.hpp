// A box in a program's space, and where a value's entries in that box lie.
#pragma once

#include "backend/program.hpp"
#include "backend/types.hpp"

#include <algorithm>

namespace cayley::detail::cpu {

using Extent = std::array<Index, dimensions>;

constexpr Index count_of(const Extent& size) { return size[0] * size[1] * size[2]; }

/// A loop along a shorter line costs more than its entries do.
inline constexpr Index shortest_line = 16;

/// The dimension along which to loop.
constexpr int line_dimension(const Extent& size) {
  return size[0] >= shortest_line ? 0 : static_cast<int>(std::ranges::max_element(size) - size.begin());
}

/// The same extents or strides, with that dimension first.
constexpr Extent along(int dimension, const Extent& of) {
  if (dimension == 0) return of;
  return dimension == 1 ? Extent{of[1], of[0], of[2]} : Extent{of[2], of[0], of[1]};
}

/// Calls `body(y, z)` for each line along dimension 0.
template <class Body>
void for_each_line(const Extent& size, const Body& body) {
  for (Index z = 0; z < size[2]; ++z) {
    for (Index y = 0; y < size[1]; ++y) body(y, z);
  }
}

struct Entries {
  void* data;
  Extent stride;

  friend bool operator==(const Entries&, const Entries&) = default;

  [[nodiscard]] static Entries packed(void* data, const Extent& size) {
    return {data, {1, size[0], size[0] * size[1]}};
  }

  [[nodiscard]] bool is_packed(const Extent& size) const {
    return (size[0] == 1 || stride[0] == 1) && (size[1] == 1 || stride[1] == size[0]) &&
           (size[2] == 1 || stride[2] == size[0] * size[1]);
  }
  /// Whether a `Loop` can take them where they lie.
  [[nodiscard]] bool has_long_lines(const Extent& size) const {
    return (stride[0] == 1 && size[0] >= shortest_line) || is_packed(size);
  }
  [[nodiscard]] Entries along(int dimension) const { return {data, cpu::along(dimension, stride)}; }

  template <class T>
  [[nodiscard]] T* line(Index y, Index z) const {
    return static_cast<T*>(data) + y * stride[1] + z * stride[2];
  }
};

/// The two do not overlap, unless an entry is copied onto itself.
void copy(Type type, const Entries& to, const Entries& from, const Extent& size);

/// Where a diagonal or a triangle holds, in a block whose first point has the position `corner`.
struct Band {
  Index corner;
  Extent stride;
  bool is_diagonal;

  /// The ends of its part of a line of that length.
  [[nodiscard]] std::array<Index, 2> part_of_line(Index y, Index z, Index length) const;
};

/// Copies from `inside` in the band, and from `outside` elsewhere, on the terms of `copy`.
void copy_either(Type type, const Entries& to, const Band& band, const Entries& inside, const Entries& outside,
                 const Extent& size);

/// Packs the entries into the buffer.
[[nodiscard]] inline Entries gather(Type type, const Entries& from, const Extent& size, void* buffer) {
  const Entries packed = Entries::packed(buffer, size);
  copy(type, packed, from, size);
  return packed;
}

struct Block {
  Extent origin, size;

  [[nodiscard]] Index first_position(const Affine& position) const {
    return position.at({origin[0], origin[1], origin[2]});
  }
  /// The part of an input's or an output's memory that is in the block.
  template <class Operand>
  [[nodiscard]] Entries entries_of(const Operand& operand) const {
    const void* memory = operand.data;
    auto* data = const_cast<std::byte*>(static_cast<const std::byte*>(memory));
    return {data + first_position(operand.position) * size_of(operand.type), std::to_array(operand.position.stride)};
  }

  /// Calls `body` for each of the blocks that make up this one. In dimension d, one that starts at x has a size of at
  /// most `most(d, x)`.
  template <class Most, class Body>
  void for_each_part(const Most& most, const Body& body) const {
    Block part{};
    const auto walk = [&](int d, const auto& inner) {
      const Index end = origin[d] + size[d];
      for (part.origin[d] = origin[d]; part.origin[d] < end; part.origin[d] += part.size[d]) {
        part.size[d] = std::min(most(d, part.origin[d]), end - part.origin[d]);
        inner();
      }
    };
    walk(2, [&] { walk(1, [&] { walk(0, [&] { body(part); }); }); });
  }
};

}  // namespace cayley::detail::cpu
