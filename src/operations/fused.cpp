#include "operations/fused.hpp"

#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/submission.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "operations/faults.hpp"

namespace cayley::detail::fused {
namespace {

using Goal = FusedSolve::Goal;

/// A call that the back end has agreed to, while its outputs are added.
class Request {
 public:
  [[nodiscard]] static std::optional<Request> make(Goal goal, const NodePtr& a, const NodePtr& b = nullptr) {
    const auto [n, cols, pages] = a->shape;
    if (n != cols || count(a->shape) == 0 || a->backend == nullptr || current_route() == Route::vendor) return {};
    // One matrix with many pages of B is factored only once on the general path.
    if (b && (count(b->shape) == 0 || b->shape.pages > pages)) return {};
    const FusedSolve call{goal, a->type, n, pages, b ? b->shape.cols : 0};
    if (!a->backend->fuses(call)) return {};
    return Request(call, a, b);
  }

  [[nodiscard]] Window add_x(Layout layout = Layout::col_major) {
    const Shape shape{call_.n, call_.goal == Goal::solution ? call_.columns : call_.n, call_.pages};
    Window x = layout == Layout::col_major ? allocate(backend(), call_.type, shape)
                                           : transposed(allocate(backend(), call_.type, transposed(shape)));
    call_.x = strided(submission_.write(x), x);
    return x;
  }

  template <class Pointer>
  [[nodiscard]] Window add_per_page(Pointer FusedSolve::* output, Type type) {
    Window window = allocate(backend(), type, {1, 1, call_.pages});
    call_.*output = static_cast<Pointer>(submission_.write(window));
    return window;
  }

  void set_checkerboard(bool checkerboard) { call_.checkerboard = checkerboard; }

  void submit() { submission_.submit(call_); }

  [[nodiscard]] UntypedAttempt submit_attempt() {
    UntypedAttempt attempt{add_x(), add_per_page(&FusedSolve::rcond, real_type(call_.type)),
                           add_per_page(&FusedSolve::ok, Type::boolean)};
    submit();
    return attempt;
  }

  [[nodiscard]] Checked submit_and_wait(const char* operation, Layout layout) {
    const Watch watch(operation, backend());
    Window x = add_x(layout);
    call_.alarm = watch.alarm();
    call_.stamp = Watch::next_stamp();
    submit();
    return {std::move(x), watch.wait()};
  }

 private:
  Request(const FusedSolve& call, const NodePtr& a, const NodePtr& b)
      : call_(call), a_(materialize(a)), b_(b ? materialize(b) : Window()) {
    call_.a = strided(submission_.read(a_), a_);
    call_.b = strided(submission_.read(b_), b_);
  }

  [[nodiscard]] Backend& backend() const { return a_.storage->backend(); }

  FusedSolve call_;
  Window a_, b_;
  Submission submission_;
};

std::optional<Window> one_per_page(Goal goal, const NodePtr& a, void* FusedSolve::* output, Type type) {
  auto request = Request::make(goal, a);
  if (!request) return {};
  Window result = request->add_per_page(output, type);
  request->submit();
  return result;
}

}  // namespace

std::optional<Checked> inverse(const char* operation, const NodePtr& a) {
  auto request = Request::make(Goal::inverse, a);
  return request ? std::optional(request->submit_and_wait(operation, Layout::col_major)) : std::nullopt;
}

std::optional<Checked> solve(const char* operation, const NodePtr& a, const NodePtr& b, Layout layout) {
  auto request = Request::make(Goal::solution, a, b);
  return request ? std::optional(request->submit_and_wait(operation, layout)) : std::nullopt;
}

std::optional<UntypedAttempt> try_inverse(const NodePtr& a) {
  auto request = Request::make(Goal::inverse, a);
  return request ? std::optional(request->submit_attempt()) : std::nullopt;
}

std::optional<UntypedAttempt> try_solve(const NodePtr& a, const NodePtr& b) {
  auto request = Request::make(Goal::solution, a, b);
  return request ? std::optional(request->submit_attempt()) : std::nullopt;
}

std::optional<Window> det(const NodePtr& a) { return one_per_page(Goal::determinant, a, &FusedSolve::value, a->type); }

std::optional<Determinant> slogdet(const NodePtr& a) {
  auto request = Request::make(Goal::determinant, a);
  if (!request) return {};
  Determinant result{{},
                     request->add_per_page(&FusedSolve::sign, a->type),
                     request->add_per_page(&FusedSolve::log_abs, real_type(a->type))};
  request->submit();
  return result;
}

std::optional<Window> rcond(const NodePtr& a) {
  return one_per_page(Goal::inverse, a, &FusedSolve::rcond, real_type(a->type));
}

std::optional<Window> adjugate(const NodePtr& a, bool checkerboard) {
  auto request = Request::make(Goal::adjugate, a);
  if (!request) return {};
  Window x = request->add_x();
  request->set_checkerboard(checkerboard);
  request->submit();
  return x;
}

}  // namespace cayley::detail::fused
