#include "scene.hpp"

namespace cayley::test {
namespace {

template <Element T>
Matrix<T> dominant(const Shape& shape) {
  return Matrix<T>::uniform(shape, 1) + 2 * shape.rows * eye;
}

template <Element T>
Matrix<T> ones_in(Arena& arena, const Shape& shape) {
  const Arena::Scope scope = arena.enter();
  return Matrix<T>::ones(shape);
}

template <Element T>
class SceneTrial final : public Trial {
 public:
  SceneTrial(void (*operation)(Scene<T>&), Index n, Index pages) : operation_(operation), scene_(n, pages) {}

  void act() override { operation_(scene_); }
  [[nodiscard]] std::vector<Reference> state(bool has_failed) override { return scene_.state(has_failed); }

 private:
  void (*operation_)(Scene<T>&);
  Scene<T> scene_;
};

}  // namespace

template <Element T>
Scene<T>::Scene(Index size, Index page_count)
    : n(size),
      pages(page_count),
      b(dominant<T>(shape)),
      singular(Mat::ones(shape)),
      column(Mat::uniform({n, 1, pages}, 2)),
      real(Matrix<Real<T>>::uniform(shape, 3)),
      factors(b),
      values(static_cast<std::size_t>(b.size()), T(5)),
      d(Mat::uniform(shape, 4)),
      viewed(Mat::uniform(shape, 5)),
      member(ones_in<T>(arena, shape)),
      stranger(ones_in<T>(other_arena, {2, 1})) {
  a = b + adjoint(b);
  step = record([&] {
    counted += a * b;  // It needs no work memory, and the later calls do.
    counted = try_cholesky(a).solve(counted) * try_inverse(b).x + sum(counted - transpose(b));
  });
  earlier_expressions_ = {d, viewed, member, stranger, counted, broadcast(scalar, {1, 1})};
}

template <Element T>
std::vector<Reference> Scene<T>::state(bool has_failed) const {
  if (has_failed) {
    for (const Expr<T>& expression : earlier_expressions_) (void)expression.at(0, 0);
  }
  Rng same_rng = rng;
  std::vector<Reference> parts = results;
  for (const Mat* matrix : {&d, &viewed, &member, &stranger, &counted}) parts.push_back(host(*matrix));
  parts.push_back(host(Mat::from_host(values, shape, Layout::col_major)));
  parts.push_back(host(view));
  parts.push_back(host(scalar));
  parts.push_back(host(Mat::uniform({1, 1}, same_rng)));
  parts.push_back({{static_cast<double>(arena.bytes_in_use())}, {static_cast<double>(other_arena.bytes_in_use())}});
  return parts;
}

template struct Scene<double>;
template struct Scene<std::complex<float>>;

Findings fail_each_allocation(Lack lack, const Operation& operation, Field field, Index n, Index pages) {
  return fail_each_allocation(lack, [&]() -> std::unique_ptr<Trial> {
    if (field == Field::real) return std::make_unique<SceneTrial<double>>(operation.on_real, n, pages);
    return std::make_unique<SceneTrial<std::complex<float>>>(operation.on_complex, n, pages);
  });
}

}  // namespace cayley::test
