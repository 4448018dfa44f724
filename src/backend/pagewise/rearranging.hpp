// The rearrangements that an element program cannot express, since its positions are affine in three dimensions.
#pragma once

#include "backend/pagewise/staging.hpp"

namespace cayley::pagewise {

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const JoinPairs& call, Index page, void* /*scratch*/) {
  using R = Real<T>;
  using Complex = element::Complex<R>;
  const Complex* values = static_cast<const Complex*>(call.values) + page * call.cols;
  const Page<const R> parts = packed_page<const R>(call.real_vectors, call, page);
  const Page<Complex> vectors = packed_page<Complex>(call.vectors, call, page);
  share_entries(team, call.rows, call.cols, [&](Index i, Index j) {
    Complex entry = parts(i, j);
    if (values[j].im > 0 && j + 1 < call.cols) entry = {parts(i, j), parts(i, j + 1)};
    if (values[j].im < 0 && j > 0) entry = {parts(i, j - 1), -parts(i, j)};
    vectors(i, j) = entry;
  });
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const MovePages& call, Index page, void* /*scratch*/) {
  const Page<T> few = packed_page<T>(call.few, call, page);
  const Page<T> all = page_of<T>(call.all, call.positions[page]);
  const Page<T> from = call.scatters ? few : all;
  const Page<T> to = call.scatters ? all : few;
  share_loads(team, call.rows, call.cols, from, [&](Index i, Index j, T entry) { to(i, j) = entry; });
}

/// A position in a Kronecker product, as digits: the rows of B and A, their columns, and the page.
template <class Digit>
struct KronPosition {
  Digit b_row, a_row, b_col, a_col, page;

  static CAYLEY_PORTABLE KronPosition of(const Kron& call, Digit entry) {
    const auto take = [&](Index extent) {
      const Digit digit = entry % static_cast<Digit>(extent);
      entry /= static_cast<Digit>(extent);
      return digit;
    };
    return {take(call.b_rows), take(call.a_rows), take(call.b_cols), take(call.a_cols), entry};
  }

  CAYLEY_PORTABLE void advance(const Kron& call, const KronPosition& step) {
    Digit carry = 0;
    const auto add = [&](Digit& digit, Digit amount, Index extent) {
      digit += amount + carry;
      carry = digit >= static_cast<Digit>(extent) ? 1 : 0;
      digit -= carry * static_cast<Digit>(extent);
    };
    add(b_row, step.b_row, call.b_rows);
    add(a_row, step.a_row, call.a_rows);
    add(b_col, step.b_col, call.b_cols);
    add(a_col, step.a_col, call.a_cols);
    page += step.page + carry;
  }

  /// Of the entries in A and B.
  [[nodiscard]] static CAYLEY_PORTABLE Digit offset(const StridedPages& in, Digit row, Digit col, Digit page) {
    return row * static_cast<Digit>(in.row) + col * static_cast<Digit>(in.col) + page * static_cast<Digit>(in.page);
  }
};

/// Writes `count` entries that lie `step` apart, as far as the product goes. No position needs a division of its own.
template <class T, class Digit>
CAYLEY_PORTABLE void write_kron(const Kron& call, Digit first, Digit step, const KronPosition<Digit>& stride,
                                Digit count) {
  using Position = KronPosition<Digit>;
  constexpr int together = 4;  // Loads that are under way at once.
  const T* a = static_cast<const T*>(call.a.data);
  const T* b = static_cast<const T*>(call.b.data);
  auto at = Position::of(call, first);
  for (Digit done = 0; done < count; done += together) {
    T entries[together];
    int existing = 0;
    CAYLEY_UNROLL(together)
    for (int k = 0; k < together; ++k, at.advance(call, stride)) {
      const bool exists = done + k < count && at.page < static_cast<Digit>(call.pages);
      const T left = exists ? a[Position::offset(call.a, at.a_row, at.a_col, at.page)] : T(0);
      const T right = exists ? b[Position::offset(call.b, at.b_row, at.b_col, at.page)] : T(0);
      entries[k] = left * right;
      existing += exists ? 1 : 0;
    }
    CAYLEY_UNROLL(together)
    for (int k = 0; k < together; ++k) {
      if (k < existing) static_cast<T*>(call.product)[first + (done + k) * step] = entries[k];
    }
  }
}

}  // namespace cayley::pagewise
