// The exponential, as exp(A / 2ˢ) squared s times, with a Taylor polynomial for the former. Its error is bounded
// through max(‖A²‖^½, ‖A³‖^⅓), which for a matrix that is not normal can be far below ‖A‖, and each needless squaring
// loses digits (Al-Mohy and Higham, "A new scaling and squaring algorithm for the matrix exponential", 2009).
#include <cayley/matrix_functions.hpp>

#include "backend/trace.hpp"
#include "operations/algebra.hpp"
#include "operations/faults.hpp"
#include "operations/page_subset.hpp"
#include "operations/transfer.hpp"

#include <array>
#include <cmath>

namespace cayley::detail {
namespace {

using namespace algebra;

constexpr const char* operation = "expm";

/// Up to which bound the polynomials of degree 6, 9 and 18 are exact to rounding.
constexpr double reach_of_6(Type type) { return real_type(type) == Type::float32 ? 0.24 : 0.009; }
constexpr double reach_of_9(Type type) { return real_type(type) == Type::float32 ? 0.77 : 0.089; }
constexpr double reach_of_18 = 1.09;

Value one_norm(const Window& a) { return each_page(norm(leaf(a), Norm::one)); }
Value power_of_two(const Value& exponent) { return entrywise(Function::pow, 2, exponent); }

/// The least whole s ≥ 0 with bound / 2ˢ in reach.
Value halvings(const Value& bound) {
  return entrywise(Function::max, entrywise(Function::ceil, entrywise(Function::log2, 1 / reach_of_18 * bound)), 0);
}

/// X = A / 2ˢ, X² and X³.
class ScaledPowers {
 public:
  explicit ScaledPowers(const Window& a) {
    // Powers of A / 2^most are in range. They are stretched afterwards, but not so far that their underflow shows.
    const Window most = computed(halvings(one_norm(a)));
    first_ = computed(times(a, power_of_two(-1 * each_page(most))));
    second_ = computed(first_ * Value(first_));
    third_ = computed(first_ * Value(second_));
    const Value bound = entrywise(Function::max, entrywise(Function::sqrt, one_norm(second_)),
                                  entrywise(Function::pow, one_norm(third_), 1.0 / 3));
    const double most_stretch = real_type(a.type) == Type::float32 ? 10 : 100;
    reach_ = computed(times(bound, power_of_two(each_page(most))));
    squarings_ =
        computed(entrywise(Function::max, halvings(reach_), entrywise(Function::subtract, most, most_stretch)));
    stretch_ = computed(power_of_two(most - Value(squarings_)));
    write(operation, third_, stretched(stretched(stretched(third_))));
  }

  [[nodiscard]] const Window& reach() const { return reach_; }
  [[nodiscard]] const Window& squarings() const { return squarings_; }
  [[nodiscard]] Value third() const { return third_; }

  /// c₀·X + c₁·X² + c₂·X³.
  [[nodiscard]] Value sum(double c0, double c1, double c2) const {
    return stretched(c0 * Value(first_) + c1 * stretched(second_)) + c2 * third();
  }

 private:
  [[nodiscard]] Value stretched(const Value& x) const { return entrywise(Function::multiply, x, each_page(stretch_)); }

  Window first_, second_, third_, reach_, squarings_, stretch_;
};

/// The polynomial of degree 3·blocks without its constant term, by Horner's rule in X³.
Value short_taylor(const ScaledPowers& x, int blocks) {
  const auto block_at = [&](int index) {
    const auto term = [&](int power) { return 1 / std::tgamma(3 * index + power + 1); };
    return x.sum(term(1), term(2), term(3));
  };
  Value sum = block_at(blocks - 1);
  for (int index = blocks - 2; index >= 0; --index) sum = computed(x.third() * sum + block_at(index));
  return sum;
}

/// That of degree 18, in three more products (Bader, Blanes and Casas, "Computing the matrix exponential with an
/// optimized Taylor polynomial approximation", 2019). It is B₂ + (B₃ + Y)·Y with Y = B₁·B₅ + B₄. The constant terms of
/// B₃ and B₄ are kept apart, since they only make the 1.
Value long_taylor(const ScaledPowers& x) {
  using Row = std::array<double, 4>;
  constexpr Row b1{-0.10036558103014462001, -0.00802924648241156960, -0.00089213849804572996, 0};
  constexpr Row b2{0.39784974949964507615, 1.36783778460411719923, 0.49828962252538267756, -0.00063789819459472331};
  constexpr Row b3{1.68015813878906197183, 0.05717798464788655127, -0.00698210122488052084, 0.00003349750170860705};
  constexpr Row b4{-0.06764045190713819076, 0.06759613017704596461, 0.02955525704293155274, -0.00001391802575160607};
  constexpr Row b5{0, -0.09233646193671185928, -0.01693649390020817172, -0.00001400867981820362};
  constexpr double constant_3 = -10.9676396052962062594;
  constexpr double constant_4 = -0.09043168323908105620;

  const Value sixth = computed(x.third() * x.third());
  const auto sum = [&](const Row& c) { return x.sum(c[0], c[1], c[2]) + c[3] * sixth; };
  Row rest{};
  for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = b2[i] + constant_4 * b3[i];
  const Value y = computed(sum(b1) * sum(b5) + sum(b4));
  return computed((sum(b3) + y) * y + (sum(rest) + (constant_3 + 2 * constant_4) * y));
}

/// Each squaring doubles the relative error, and this many leave no digit.
int squarings_to_noise(Type type) { return -std::ilogb(8 * epsilon_of(type)); }
/// This many fewer leave about one.
constexpr int squarings_to_a_digit = 3;

/// Noise harms nothing only where X has decayed to zero. Rounding alone can take it there, so the decay must already
/// show in an `early` power, which still has a digit.
void require_digits(const Subject& subject, const Window& early, const Window& x, const Window& squarings, int limit) {
  const Value remains = frobenius_norm(x) + entrywise(Function::less, 0.5, frobenius_norm(early));
  const Value that_count = entrywise(Function::select, remains, squarings, 0);
  const std::vector<Index> lost = pages_not_below(download_real(operation, computed(that_count)), limit);
  if (lost.empty()) return;
  fail<NumericalError>(operation, "{} has so large a norm that no digit of its exponential could be trusted",
                       subject.name(lost.front()));
}

}  // namespace

Window expm(const NodePtr& a) {
  const Trace trace(operation);
  require_not_recording(operation);
  require_square(operation, "A", a->shape);
  if (count(a->shape) == 0) return evaluate(a);
  const Subject subject{operation, a->shape};
  const Window matrix = materialize(a);
  const ScaledPowers powers(matrix);

  const Value squarings = powers.squarings();
  const NodePtr extremes =
      join(operation, join(operation, leaf(powers.reach()), Edge::bottom, squarings), Edge::bottom, -1 * squarings);
  const std::vector<double> largest =
      download_real(operation, reduce(operation, Reduction::max, extremes, Axis::across_pages));
  if (!std::isfinite(largest[1])) {
    const Index page = pages_not_below(download_real(operation, powers.squarings()), element::huge<double>).front();
    const bool is_finite = vet(subject, computed(page_range(operation, matrix, page, 1))).pages().empty();
    subject.refuse(page, is_finite ? Fault::overflow : Fault::not_finite);
  }

  const double reach = largest[0];
  const Value terms =
      reach > reach_of_9(a->type) ? long_taylor(powers) : short_taylor(powers, reach > reach_of_6(a->type) ? 3 : 2);
  Window x = materialize(terms);
  write(operation, diagonal(x), entrywise(Function::add, diagonal(x), 1));
  const int limit = squarings_to_noise(a->type);
  Window early;
  for (int done = 0; done < largest[1]; ++done) {
    if (done == limit - squarings_to_a_digit) early = x;
    const Value square = x * Value(x);
    const Value goes_on = entrywise(Function::less, done, each_page(powers.squarings()));
    x = computed(done < -largest[2] ? square : entrywise(Function::select, goes_on, square, x));
  }
  if (largest[1] >= limit) require_digits(subject, early, x, powers.squarings(), limit);
  vet(subject, x).require_none();
  return x;
}

}  // namespace cayley::detail
