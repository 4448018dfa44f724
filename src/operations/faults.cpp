#include "operations/faults.hpp"

#include "core/window.hpp"
#include "operations/transfer.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

std::uint64_t read(const volatile std::uint64_t* alarm) { return *alarm; }

const char* cause(Fault fault) {
  switch (fault) {
    case Fault::not_finite:
      return "is not finite: it holds NaN or infinity";
    case Fault::not_hermitian:
      return "is not symmetric: it differs from its adjoint by more than rounding explains";
    case Fault::not_positive_definite:
      return "is not positive definite";
    case Fault::not_converged:
      return "did not converge";
    default:
      return "has a result that is not finite: it overflows, or the right-hand side or another operand holds NaN or "
             "infinity";
  }
}

}  // namespace

Subject Subject::part(std::vector<Index> pages) const {
  for (Index& page : pages) page = positions.empty() ? page : positions[page];
  return {operation, shape, std::move(pages)};
}

std::string Subject::name(Index page) const {
  return shape.pages == 1 ? formatted("the {} matrix", shape) : formatted("page {}", part({page}).positions[0]);
}

void Subject::refuse(Index page, Fault fault, double rcond) const {
  if (fault != Fault::singular) fail<NumericalError>(operation, "{} {}", name(page), cause(fault));
  const char* advice = std::string_view(operation) == "inverse" ? "pinv, lstsq or try_inverse"
                       : std::string_view(operation) == "solve" ? "lstsq or try_solve"
                                                                : "pinv or lstsq";
  throw SingularMatrix(
      formatted("{}: {} is singular to working precision (rcond {:.2g}); see {}", operation, name(page), rcond, advice),
      rcond, part({page}).positions[0]);
}

Watch::Watch(const char* operation, Backend& backend)
    : backend_(backend), alarm_(backend.alarm()), before_(read(alarm_)) {
  require_not_recording(operation);
}

std::uint64_t Watch::next_stamp() {
  static std::atomic<std::uint64_t> stamps = 0;
  return ++stamps;
}

bool Watch::wait() const {
  backend_.synchronize();
  return read(alarm_) != before_;
}

Faults::Faults(Subject subject, Backend& backend, Index pages)
    : subject_(std::move(subject)),
      watch_(std::in_place, subject_.operation, backend),
      faults_(allocate(backend, Type::boolean, {1, 1, pages})) {}

Faults::Faults(Backend& backend, Index pages)
    : subject_{"", {}},
      faults_(allocate(backend, Type::boolean, {1, 1, pages})),
      ok_(allocate(backend, Type::boolean, {1, 1, pages})) {}

pagewise::Report Faults::report(Submission& call) const {
  return {static_cast<Fault*>(call.write(faults_)), static_cast<bool*>(call.write(ok_)),
          watch_ ? watch_->alarm() : nullptr, watch_ ? Watch::next_stamp() : 0};
}

// A fault never goes back to none, and a call without pages or entries is not made, and so writes nothing here.
std::vector<Fault> Faults::wait() const {
  if (!watch_ || !watch_->wait() || faults_.storage->version() == 0) return {};
  return download<Fault>(subject_.operation, faults_);
}

std::vector<Index> Faults::pages() const {
  const std::vector<Fault> faults = wait();
  std::vector<Index> pages;
  for (Index page = 0; page < std::ssize(faults); ++page) {
    if (faults[page] != Fault::none) pages.push_back(page);
  }
  return pages;
}

bool Faults::has(Fault fault) const {
  const std::vector<Fault> faults = wait();
  return std::ranges::contains(faults, fault);
}

void Faults::require_none() const {
  const std::vector<Fault> faults = wait();
  const auto found = std::ranges::find_if(faults, [](Fault fault) { return fault != Fault::none; });
  if (found != faults.end()) subject_.refuse(found - faults.begin(), *found);
}

Faults vet(const Subject& subject, const Window& x) {
  const auto [rows, cols, pages] = x.shape;
  Faults faults({subject.operation, {subject.shape.rows, subject.shape.cols, pages}}, x.storage->backend(), pages);
  if (count(x.shape) == 0) return faults;
  Submission call;
  call.submit(pagewise::Vet{{x.type, rows, cols, pages}, call.read(x), {}, faults.report(call)});
  return faults;
}

Window seal(const Window& x, const Window& regular) {
  const auto [rows, cols, pages] = x.shape;
  Window ok = allocate(x.storage->backend(), Type::boolean, {1, 1, pages});
  if (pages == 0) return ok;
  Submission call;
  call.submit(pagewise::Seal{{x.type, rows, cols, pages},
                             call.write(x),
                             call.read(regular),
                             regular.shape.pages == 1 ? 0 : 1,
                             static_cast<bool*>(call.write(ok))});
  return ok;
}

}  // namespace cayley::detail
