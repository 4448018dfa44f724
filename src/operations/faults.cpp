#include "operations/faults.hpp"

#include "core/window.hpp"
#include "operations/transfer.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

std::uint64_t read(const volatile std::uint64_t* alarm) { return *alarm; }

std::uint64_t next_stamp() {
  static std::atomic<std::uint64_t> stamps = 0;
  return ++stamps;
}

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
      return "has a result that is not finite: it overflows, or an operand holds NaN or infinity";
  }
}

}  // namespace

Subject Subject::part(std::vector<Index> pages) const {
  for (Index& page : pages) page = positions.empty() ? page : positions[page];
  return {operation, shape, std::move(pages)};
}

void Subject::refuse(Index page, Fault fault, double rcond) const {
  const Index position = positions.empty() ? page : positions[page];
  const std::string what = shape.pages == 1 ? fmt::format("the {} matrix", shape) : fmt::format("page {}", position);
  if (fault != Fault::singular) fail<NumericalError>(operation, "{} {}", what, cause(fault));
  throw SingularMatrix(
      fmt::format("{}: {} is singular to working precision (rcond {:.2g}); see pinv, lstsq or try_inverse", operation,
                  what, rcond),
      rcond, shape.pages == 1 ? 0 : position);
}

Watch::Watch(const char* operation, Backend& backend)
    : backend_(backend), alarm_(backend.alarm()), before_(read(alarm_)), stamp_(next_stamp()) {
  require_not_recording(operation);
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
          watch_ ? watch_->alarm() : nullptr, watch_ ? watch_->stamp() : 0};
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

void Faults::require_none() const {
  const std::vector<Fault> faults = wait();
  const auto found = std::ranges::find_if(faults, [](Fault fault) { return fault != Fault::none; });
  if (found != faults.end()) subject_.refuse(found - faults.begin(), *found);
}

Faults vet(const Subject& subject, const Window& x) {
  const auto [rows, cols, pages] = x.shape;
  Faults faults(subject, x.storage->backend(), pages);
  if (count(x.shape) == 0) return faults;
  Submission call;
  call.submit(pagewise::Vet{{x.type, rows, cols, pages}, call.read(x), {}, faults.report(call)});
  return faults;
}

}  // namespace cayley::detail
