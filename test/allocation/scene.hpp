// The operands for a table of operations.
#pragma once

#include <cayley/cayley.hpp>

#include "trial.hpp"

namespace cayley::test {

/// Matrices are n×n×pages, unless it says otherwise.
template <Element T>
struct Scene {
  using Mat = Matrix<T>;

  Scene(Index size, Index page_count);

  /// As for a Trial.
  [[nodiscard]] std::vector<Reference> state(bool has_failed) const;

  Index n, pages;
  Shape shape{n, n, pages};
  Mat a;  ///< Hermitian and positive definite.
  Mat b;  ///< Well conditioned, with no symmetry.
  Mat singular;
  Mat column;  ///< n×1×pages.
  Matrix<Real<T>> real;
  Lu<T> factors;
  std::vector<T> values;  ///< As many as a matrix has.

  // What an operation may change. `viewed` keeps its address. `member` is in the arena, and `stranger` in the other.
  Arena arena{"one"}, other_arena{"another"};
  Mat d, viewed, member, stranger;
  View<T> view = viewed;
  Scalar<T> scalar = T(2);
  Rng rng{7};
  Mat counted = Mat::ones(shape);
  Graph step;  ///< It writes `counted` in its first call and in its last.
  std::vector<Reference> results;

 private:
  std::vector<Expr<T>> earlier_expressions_;
};

/// A row of a table: a generic lambda that takes a Scene, and changes at most one thing in it. A matrix, an expression
/// or a Scalar that it returns is compared.
class Operation {
 public:
  template <class F>
  Operation(const char* row_name, F /*body*/)
      : name(row_name), on_real(run<F, double>), on_complex(run<F, std::complex<float>>) {}

  const char* name;
  void (*on_real)(Scene<double>&);
  void (*on_complex)(Scene<std::complex<float>>&);

 private:
  template <class F, class T>
  static void run(Scene<T>& scene) {
    using Result = decltype(F()(scene));
    if constexpr (requires(Result result) { host(result); }) {
      const Matrix<typename Result::value_type> result = F()(scene);
      end_lack();
      scene.results.push_back(host(result));
    } else {
      (void)F()(scene);
    }
  }
};

/// `fail_each_allocation` for the operation on a scene of real matrices, or of complex ones.
[[nodiscard]] Findings fail_each_allocation(Lack lack, const Operation& operation, Field field, Index n, Index pages);

}  // namespace cayley::test
