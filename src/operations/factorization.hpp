// The LU factors of a matrix or batch, and the steps that the solvers are made of. None of these steps waits.
#pragma once

#include <cayley/solve.hpp>

#include "core/submission.hpp"

namespace cayley::detail {

/// The result of the singularity test, for each page.
struct Verdict {
  Window rcond;
  Window regular;  ///< 1 or 0.
};

class Factorization {
 public:
  /// Factors for `one_inverse` serve one call, which inverts once.
  enum class Lifetime { one_call, one_inverse, kept };

  /// `a` is square, and must stay as it is for as long as this is used.
  Factorization(Window a, Lifetime lifetime);

  [[nodiscard]] Backend& backend() const { return lu_.storage->backend(); }
  [[nodiscard]] const Window& matrix() const { return a_; }
  [[nodiscard]] const Window& lu() const { return lu_; }
  [[nodiscard]] Window pivots() const;
  [[nodiscard]] Route route() const { return route_; }
  [[nodiscard]] Index size() const { return lu_.shape.rows; }
  [[nodiscard]] Index pages() const { return lu_.shape.pages; }
  /// Room for a number for each page.
  [[nodiscard]] Window per_page(Type type) const;

  /// The unchecked inverse. Factors that serve one call may lose L to it, so any solving comes first.
  [[nodiscard]] Window invert() const;
  /// Overwrites packed right-hand sides with the unchecked solutions. They have these factors' pages, or any number
  /// if the factors have one.
  void solve_in_place(const Window& b) const;
  /// Writes 1 for each page that partial pivoting has lost, whose unchecked results are wrong, and 0 for the others.
  void inspect_into(const Window& is_lost) const;
  /// First computes the lost pages of the inverse again, and those of the solution X for B if there is one.
  [[nodiscard]] Verdict judge(const Window& inverse, const Window& x = {}, const Window& b = {}) const;
  [[nodiscard]] Determinant determinant() const;
  [[nodiscard]] Window adjugate(bool checkerboard) const;

  /// Whether `solve` has found every page regular and none lost, so that the tests need not be repeated.
  [[nodiscard]] bool is_accepted() const { return accepted_at_ == lu_.storage->version() + 1; }
  void mark_accepted() const { accepted_at_ = lu_.storage->version() + 1; }

 private:
  [[nodiscard]] LuFactors factors(Submission& call) const;
  [[nodiscard]] pagewise::Factored factored(Submission& call) const;
  /// Room for the pages, which is the factors' own if they will not be needed again.
  [[nodiscard]] Window work() const;

  Lifetime lifetime_;
  Route route_ = current_route();
  Window a_;
  Window lu_;
  Window pivots_;
  Window info_;
  Window inverse_;
  mutable std::atomic<std::uint64_t> accepted_at_ = 0;
};

/// The factors of a square A for one call, which reads A where it lies.
[[nodiscard]] FactorizationPtr factor(const char* operation, const NodePtr& a,
                                      Factorization::Lifetime lifetime = Factorization::Lifetime::one_call);

/// `inverse`, with errors in another operation's name.
[[nodiscard]] Window inverse(const char* operation, const NodePtr& a);

/// abs of each entry.
[[nodiscard]] NodePtr magnitudes(const Window& window);

}  // namespace cayley::detail
