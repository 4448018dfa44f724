// What Cayley throws. After any error but a DeviceError, operands and destination are unchanged.
#pragma once

#include <cayley/types.hpp>

#include <stdexcept>
#include <string>

namespace cayley {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit, an index out of range, or a size past a limit.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// Values for which the operation has no answer, such as NaN given to a solver.
class NumericalError : public Error {
 public:
  using Error::Error;
};

/// No digit of the answer could be trusted.
class SingularMatrix : public NumericalError {
 public:
  SingularMatrix(const std::string& message, double rcond, Index page)
      : NumericalError(message), rcond_(rcond), page_(page) {}

  /// The reciprocal condition number of that page, in the 1-norm.
  [[nodiscard]] double rcond() const noexcept { return rcond_; }
  /// The first page that was refused.
  [[nodiscard]] Index page() const noexcept { return page_; }

 private:
  double rcond_;
  Index page_;
};

/// An expression whose operand was written since, or anything whose matrix was resized or released.
class StaleExpression : public Error {
 public:
  using Error::Error;
};

/// The device is full, or an arena is at its limit.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A device is missing or failed, or operands are on different devices.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written, or its contents are wrong.
class FileError : public Error {
 public:
  using Error::Error;
};

/// Memory from outside cannot be viewed as asked: it is null, misaligned, read-only, or holds another type.
class ImportError : public Error {
 public:
  using Error::Error;
};

/// The body given to `record` did something that cannot be replayed.
class RecordingError : public Error {
 public:
  using Error::Error;
};

}  // namespace cayley
