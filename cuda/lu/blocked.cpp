#include "lu/blocked.hpp"

#include "products/products.hpp"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

/// The pages of the factors that one launch takes.
struct Group {
  const LuFactors& factors;
  Index first, pages;

  /// Those of packed matrices with n rows.
  [[nodiscard]] Columns of(void* data, Index columns) const {
    return Columns{factors.type, data, factors.n, Op::none, pages, factors.n * columns}.from(0, first * columns);
  }
  [[nodiscard]] Columns lu() const { return of(factors.lu, factors.n); }
  [[nodiscard]] List pivots() const { return {factors.pivots + first * factors.n, narrow(factors.n)}; }
  [[nodiscard]] List order() const { return {pivots().data + factors.pages * factors.n, narrow(factors.n)}; }
};

template <class Body>
void for_each_group(const LuFactors& factors, const Body& body) {
  const Index most = pages_per_blocked_lu(factors.n);
  for (Index first = 0; first < factors.pages; first += most)
    body(Group{factors, first, std::min(most, factors.pages - first)});
}

/// C −= A·B, where C is m×n.
void subtract_product(Lane& lane, Index m, Index n, Index k, const Columns& a, const Columns& b, const Columns& c) {
  if (n <= most_thin_columns && k <= largest_substitution) {
    return subtract_thin_product(lane.stream(), narrow(m), narrow(n), narrow(k), a, b, c);
  }
  const auto terms = [&](Index first, Index count) {
    return Gemm{a.type,
                m,
                n,
                count,
                c.pages,
                {-1, 0, 0},
                {1, 0, 0},
                a.from(0, first).as_blas(),
                b.from(first, 0).as_blas(),
                c.as_blas(),
                Route::fastest};
  };
  // Slabs keep packed copies of the operands to the size of panels.
  const Index slab = packs_operands(lane, terms(0, k)) ? divide_up(k, divide_up(k, 1024)) : k;
  for (Index first = 0; first < k; first += slab) enqueue(lane, terms(first, std::min(slab, k - first)));
}

bool is_one_substitution(const Lane& lane, int size, Index count) {
  return size <= substitution_rows(count, lane.gpu().multiprocessors);
}

/// Where a triangle is halved: at a whole number of substitutions.
int split(int size) {
  const int unit = size > largest_substitution ? largest_substitution : largest_substitution / 2;
  return static_cast<int>(divide_up(size, unit) / 2) * unit;
}

/// B = T⁻¹·B. Halving leaves nearly all of the arithmetic to large products. A few columns go a substitution at a time.
void solve_triangle(Lane& lane, Triangle triangle, const Columns& t, int size, const Columns& b, Index count) {
  const bool is_thin = count <= most_thin_columns;
  if (is_one_substitution(lane, size, is_thin ? count : count * b.pages))
    return substitute(lane, triangle, t, size, b, count);
  const int thin_top =
      !triangle.is_upper ? largest_substitution : (size - 1) / largest_substitution * largest_substitution;
  const int top = is_thin ? thin_top : split(size);
  const int bottom = size - top;
  const Triangle settled{triangle.is_upper, triangle.is_unit};
  if (!triangle.is_upper) {
    solve_triangle(lane, triangle, t, top, b, count);
    subtract_product(lane, bottom, count, top, t.from(top, 0), b, b.from(top, 0));
    solve_triangle(lane, settled, t.from(top, top), bottom, b.from(top, 0), count);
  } else {
    solve_triangle(lane, triangle, t.from(top, top), bottom, b.from(top, 0), count);
    subtract_product(lane, top, count, bottom, t.from(0, top), b.from(top, 0), b);
    solve_triangle(lane, settled, t, top, b, count);
  }
}

/// Turns rows [first, first + size) of the identity in Y into those of L⁻¹, without working on the zeros above.
void invert_lower(Lane& lane, const Columns& l, const Columns& y, int first, int size) {
  if (is_one_substitution(lane, size, first + size)) {
    return substitute(lane, unit_lower, l.from(first, first), size, y.from(first, 0), first + size);
  }
  constexpr int strip = 1024;
  const int middle = first + split(size);
  const int end = first + size;
  invert_lower(lane, l, y, first, middle - first);
  // The columns up to `first` are full in these rows. From there on, each strip starts at its diagonal.
  for (int row = first, col = 0; col < middle; row = col) {
    const int next = std::min(row + strip, middle);
    subtract_product(lane, end - middle, next - col, middle - row, l.from(middle, row), y.from(row, col),
                     y.from(middle, col));
    col = next;
  }
  invert_lower(lane, l, y, middle, end - middle);
}

Blocks cut_into_blocks(int n) {
  Blocks blocks;
  for (int end = 0; end < n; blocks.end[blocks.count++] = end) end += narrow(lu_block_width(n - end));
  return blocks;
}

/// Right-looking LU on two levels. A block of columns is factored panel by panel, and then updates the rest through
/// products with a long inner dimension. The next block is updated first, and factored beside the rest of that update.
/// The columns on a block's left are not needed again, so their rows move once, at the end.
class Factorizer {
 public:
  static constexpr int list_count = 6;

  /// `lists` has room for `list_count` Lists of n integers, and one more for each block.
  Factorizer(Lane& lane, const Factoring& matrix, const Blocks& blocks, int* lists)
      : lane_(lane), matrix_(matrix), blocks_(blocks), lists_(lists) {
    blocks_.place_of = list(list_count);
  }

  /// An identity in `y`, unless that has no data, goes through the same elimination, and becomes L⁻¹.
  void run(const Columns& y) {
    const Columns& a = matrix_.a;
    factor_block(lane_.stream(), block_at(0));
    for (int index = 1; index < blocks_.count; ++index) {
      const Moves block = block_at(index - 1);
      const Moves next = block_at(index);
      update_columns(block, a.from(0, next.first), next.width);
      lane_.order(lane_.stream(), lane_.urgent_stream());
      update_columns(block, a.from(0, blocks_.end[index]), matrix_.n - blocks_.end[index]);
      factor_block(lane_.urgent_stream(), next);
      update_inverse(block, y);
      lane_.order(lane_.urgent_stream(), lane_.stream());
    }
    update_inverse(block_at(blocks_.count - 1), y);
    settle_rows(lane_.stream(), matrix_, blocks_);
  }

 private:
  [[nodiscard]] List list(Index which) const { return {lists_ + which * matrix_.a.pages * matrix_.n, matrix_.n}; }

  /// Blocks share two lists: one that is being factored writes only past the rows that its predecessor still reads.
  [[nodiscard]] Moves block_at(int index) const {
    const int first = index == 0 ? 0 : blocks_.end[index - 1];
    return {first, blocks_.end[index] - first, list(0), list(1), list(list_count + index)};
  }

  void factor_block(cudaStream_t stream, const Moves& block) const {
    const int end = block.first + block.width;
    Moves previous{block.first, 0, list(2), list(3)};
    for (int first = block.first, turn = 1; first < end; first += previous.width, turn ^= 1) {
      const int width = std::min(panel_width(matrix_.a.type, matrix_.n - first), end - first);
      const Moves panel{first, width, list(2 + 2 * turn), list(3 + 2 * turn)};
      factor_panel(stream, matrix_, panel, block);
      update_block(stream, matrix_, panel, previous, block);
      previous = panel;
    }
  }

  void eliminate(const Moves& block, const Columns& columns, int count) {
    const Columns& a = matrix_.a;
    const int below = block.first + block.width;
    solve_triangle(lane_, unit_lower, a.from(block.first, block.first), block.width, columns.from(block.first, 0),
                   count);
    if (below == matrix_.n) return;
    subtract_product(lane_, matrix_.n - below, count, block.width, a.from(below, block.first),
                     columns.from(block.first, 0), columns.from(below, 0));
  }

  void update_columns(const Moves& block, const Columns& columns, int count) {
    if (count == 0) return;
    move_rows(lane_.stream(), block, columns, count);
    eliminate(block, columns, count);
  }

  /// The block's own columns of the identity are in the order of its pivots already, and later ones are still zero
  /// here.
  void update_inverse(const Moves& block, const Columns& y) {
    if (y.data == nullptr) return;
    if (block.first > 0) move_rows(lane_.stream(), block, y, block.first);
    eliminate(block, y, block.first + block.width);
  }

  Lane& lane_;
  Factoring matrix_;
  Blocks blocks_;
  int* lists_;
};

}  // namespace

void factor(Lane& lane, const Getrf& call) {
  const LuFactors& factors = call.factors;
  const Blocks blocks = cut_into_blocks(narrow(factors.n));
  const Index list_bytes = std::min(factors.pages, pages_per_blocked_lu(factors.n)) * factors.n * Index{sizeof(int)};
  auto* lists = static_cast<int*>(lane.allocate((Factorizer::list_count + blocks.count) * list_bytes));
  const bool inverts = call.x != nullptr && inverts_lower_early(factors);
  if (inverts) enqueue(lane, identity_program(factors, call.x));
  for_each_group(factors, [&](const Group& group) {
    const Factoring matrix{group.lu(), narrow(factors.n), group.pivots(), group.order(), {call.info + group.first, 1}};
    Factorizer(lane, matrix, blocks, lists).run(inverts ? group.of(call.x, factors.n) : Columns{});
  });
}

void solve(Lane& lane, const Getrs& call) {
  const int n = narrow(call.factors.n);
  const pagewise::Pages sides{call.factors.type, n, call.columns, call.factors.pages};
  for_each_group(call.factors, [&](const Group& group) {
    const Columns b = group.of(call.b, call.columns);
    gather_rows(lane.stream(), group.order(), n, b, call.columns);
    if (is_one_complex_column(sides)) {
      for (const Triangle triangle : {unit_lower, upper}) {
        enqueue(
            lane,
            pagewise::Trsm{
                sides, {call.factors.lu, 1, n}, false, triangle.is_upper, triangle.is_unit, false, call.b, false, {}});
      }
      return;
    }
    solve_triangle(lane, unit_lower, group.lu(), n, b, call.columns);
    solve_triangle(lane, upper, group.lu(), n, b, call.columns);
  });
}

void solve(Lane& lane, const pagewise::Trsm& call) {
  const BlasMatrix t = blas_triangle(call).matrix;
  const Index entries = call.rows * call.cols;
  for (Index first = 0; first < call.pages; first += most_pages_in_a_grid) {
    const Index pages = std::min(most_pages_in_a_grid, call.pages - first);
    const auto from_first = [&](const BlasMatrix& all) {
      void* data = static_cast<char*>(all.data) + first * all.page_stride * size_of(call.type);
      return Columns{call.type, data, all.leading_dimension, all.op, pages, all.page_stride};
    };
    solve_triangle(lane, {.is_upper = call.is_upper, .is_unit = call.is_unit, .is_fresh = true}, from_first(t),
                   narrow(call.rows), from_first({call.b, call.rows, entries}), call.cols);
  }
}

// X = U⁻¹·(L⁻¹·P). Both are triangular solves, so X has the residual that getrs gives, in 4n³/3 operations for its 2n³.
void invert(Lane& lane, const Getri& call) {
  const LuFactors& factors = call.factors;
  const int n = narrow(factors.n);
  const bool skips_zeros = n >= smallest_triangular_inverse;
  const bool has_lower = call.was_offered && inverts_lower_early(factors);
  if (skips_zeros && !has_lower) enqueue(lane, identity_program(call.factors, call.x));
  for_each_group(factors, [&](const Group& group) {
    const Columns lu = group.lu();
    const Columns x = group.of(call.x, n);
    if (skips_zeros) {
      const Columns work = group.of(call.work, n);
      if (!has_lower) invert_lower(lane, lu, x, 0, n);
      copy_below_diagonal(lane.stream(), n, x, work);
      scatter_unit_lower(lane.stream(), group.order(), n, work, x);
    } else {
      scatter_unit_lower(lane.stream(), group.order(), n, {factors.type, nullptr, 0}, x);
      solve_triangle(lane, unit_lower, lu, n, x, n);
    }
    solve_triangle(lane, upper, lu, n, x, n);
  });
}

}  // namespace cayley::detail::cuda::lu
