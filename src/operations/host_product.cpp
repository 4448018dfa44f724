// Products in host memory. Whatever cuBLASXt or BLAS cannot take as it lies is cut or copied until they can.
#include <cayley/host_product.hpp>

#include <cayley/blas.hpp>

#include "backend/trace.hpp"
#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/recording.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "formula/term.hpp"

#include <algorithm>
#include <limits>

namespace cayley::detail {
namespace {

/// Longer extents are cut, so that sizes fit in an int and a piece that must be copied is small.
constexpr Index longest_extent = Index{1} << 20;

/// op(A), with its transposition in the strides.
struct HostOperand {
  Window window;
  bool conjugated;
};

HostOperand host_operand(const NodePtr& node, Op op) {
  const Window window = node->backend != nullptr ? materialize(node) : evaluate(node, backend_of(Device::cpu()));
  return {op == Op::none ? window : transposed(window), op == Op::adjoint && is_complex(node->type)};
}

HostOperand turned(const HostOperand& a) { return {transposed(a.window), a.conjugated}; }

/// Also refuses a pitch that a two-dimensional copy to a GPU cannot have.
std::optional<BlasOperand> in_place(const Window& window, bool conjugated = false) {
  auto operand = as_blas(window, false, conjugated);
  constexpr Index longest_pitch = std::numeric_limits<int>::max();
  return operand && operand->leading_dimension * size_of(window.type) <= longest_pitch ? operand : std::nullopt;
}

BlasOperand blas_operand(const Window& window, bool conjugated) {
  if (auto operand = in_place(window, conjugated)) return *std::move(operand);
  const NodePtr values = conjugated ? adjoint(leaf(transposed(window))) : leaf(window);
  return {evaluate(values), window.shape.rows, Op::none};
}

/// Whether a piece needs memory after an earlier one has been written to C.
bool may_stop_half_way(const HostOperand& a, const HostOperand& b, const Window& c) {
  if (c.shape.pages == 1 && std::max({c.shape.rows, c.shape.cols, a.window.shape.cols}) <= longest_extent) return false;
  const auto as_used = [&](const HostOperand& operand) {
    return in_place(c.strides.row <= c.strides.col ? operand.window : transposed(operand.window), operand.conjugated);
  };
  const auto sum = as_used({c, false});
  return !as_used(a) || !as_used(b) || !sum || sum->op != Op::none;
}

bool is_zero(const Number& number) { return number.re == 0 && number.im == 0; }

/// Room on a GPU for a host matrix, of which op(matrix) has that shape.
class Copy {
 public:
  Copy(Backend& gpu, Type type, const BlasMatrix& host, const Shape& shape)
      : gpu_(gpu),
        host_(host),
        stored_(host.op == Op::none ? shape : transposed(shape)),
        lines_{stored_.cols, stored_.rows * size_of(type), host.leading_dimension * size_of(type)},
        memory_(gpu, lines_.bytes()) {}

  [[nodiscard]] BlasMatrix matrix() const { return {memory_.data(), stored_.rows, 0, host_.op}; }
  void upload() const { gpu_.upload(memory_.data(), host_.data, lines_); }
  void download() const { gpu_.download(host_.data, lines_, memory_.data()); }

 private:
  Backend& gpu_;
  BlasMatrix host_;
  Shape stored_;
  HostLines lines_;
  Allocation memory_;
};

/// Each entry crosses the link only once, and on several threads. False, with C unchanged, if the GPU has no room.
bool multiply_copies(Backend& gpu, Gemm call) {
  try {
    const Copy a(gpu, call.type, call.a, {call.m, call.k});
    const Copy b(gpu, call.type, call.b, {call.k, call.n});
    const Copy c(gpu, call.type, call.c, {call.m, call.n});
    a.upload();
    b.upload();
    if (!is_zero(call.beta)) c.upload();
    call.a = a.matrix();
    call.b = b.matrix();
    call.c = c.matrix();
    gpu.run(call);
    c.download();
    return true;
  } catch (const OutOfMemory&) {
    return false;
  }
}

class HostProduct {
 public:
  HostProduct(const char* operation, std::span<const Device> devices) : operation_(operation), devices_(devices) {
    require_not_recording(operation);
    if (devices.empty()) fail<DeviceError>(operation, "the list of devices is empty");
    for (const Device device : devices) {
      const std::string name = device.name();
      if (std::ranges::count(devices, device) > 1) fail<DeviceError>(operation, "{} is listed twice", name);
      if (!device.is_gpu() && devices.size() > 1) fail<DeviceError>(operation, "the CPU cannot share work with GPUs");
    }
  }

  void require_on_host(const char* name, const Backend* backend) const {
    if (backend != nullptr && backend->device().is_gpu()) {
      fail<DeviceError>(operation_, "{} is on {}, but it must be on the CPU; for matrices on a GPU, see gemm", name,
                        backend->name());
    }
  }

  /// The shape of A·B.
  [[nodiscard]] Shape shape_of(const HostOperand& a, const HostOperand& b) const {
    return product(operation_, leaf(a.window), leaf(b.window))->shape;
  }

  void run(const NodePtr& alpha, const HostOperand& a, const HostOperand& b, const NodePtr& beta,
           const Window& c) const {
    const Shape shape = shape_of(a, b);
    if (shape.rows != c.shape.rows || shape.cols != c.shape.cols ||
        (shape.pages != c.shape.pages && shape.pages != 1)) {
      fail(operation_, "the destination is {}, but the product is {}", c.shape, shape);
    }
    if (count(c.shape) == 0 || a.window.shape.cols == 0 || is_zero(alpha->value)) {
      return gemm(alpha, leaf(a.window), Op::none, leaf(b.window), Op::none, beta, c);
    }
    const bool uses_copy = may_overlap(a.window, c) || may_overlap(b.window, c) || may_stop_half_way(a, b, c);
    const Window result = uses_copy ? evaluate(leaf(c)) : c;
    for (Index page = 0; page < c.shape.pages; ++page) {
      const HostOperand left{page_of(a.window, page), a.conjugated};
      const HostOperand right{page_of(b.window, page), b.conjugated};
      if (result.strides.row <= result.strides.col) {
        multiply_page(alpha->value, left, right, beta->value, page_of(result, page));
      } else {
        multiply_page(alpha->value, turned(right), turned(left), beta->value, transposed(page_of(result, page)));
      }
    }
    if (uses_copy) write(operation_, c, leaf(result));
  }

 private:
  [[nodiscard]] Window page_of(const Window& window, Index page) const {
    return page_range(operation_, window, window.shape.pages == 1 ? 0 : page, 1);
  }

  [[nodiscard]] Window piece(const Window& page, Index row, Index col) const {
    return block(operation_, page, row, col, std::min(longest_extent, page.shape.rows - row),
                 std::min(longest_extent, page.shape.cols - col));
  }

  void multiply_page(const Number& alpha, const HostOperand& a, const HostOperand& b, const Number& beta,
                     const Window& c) const {
    for (Index j = 0; j < c.shape.cols; j += longest_extent) {
      for (Index i = 0; i < c.shape.rows; i += longest_extent) {
        for (Index k = 0; k < a.window.shape.cols; k += longest_extent) {
          multiply_piece(alpha, blas_operand(piece(a.window, i, k), a.conjugated),
                         blas_operand(piece(b.window, k, j), b.conjugated), k == 0 ? beta : Number{1, 0, 0},
                         piece(c, i, j));
        }
      }
    }
  }

  void multiply_piece(const Number& alpha, const BlasOperand& a, const BlasOperand& b, const Number& beta,
                      const Window& c) const {
    const auto direct = in_place(c);
    const bool is_direct = direct && direct->op == Op::none;
    const BlasOperand sum = is_direct ? *direct : BlasOperand{evaluate(leaf(c)), c.shape.rows, Op::none};
    const auto in_memory = [](const BlasOperand& operand) { return operand.at(address(operand.window)); };
    const Gemm call{c.type,       c.shape.rows, c.shape.cols,   a.window.shape.cols, 1, alpha, beta,
                    in_memory(a), in_memory(b), in_memory(sum), current_route()};
    Backend& backend = backend_of(devices_.front());
    const bool may_copy = devices_.size() == 1 && devices_.front().is_gpu() && call.route == Route::fastest;
    if (!may_copy || !multiply_copies(backend, call)) backend.multiply_on_host(call, devices_);
    sum.window.storage->mark_written();
    if (!is_direct) write(operation_, c, leaf(sum.window));
  }

  const char* operation_;
  std::span<const Device> devices_;
};

}  // namespace

void host_gemm(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& b, Op op_b, const NodePtr& beta,
               const Window& c, std::span<const Device> devices) {
  const Trace trace("host_gemm");
  const HostProduct work("host_gemm", devices);
  work.require_on_host("A", a->backend);
  work.require_on_host("B", b->backend);
  work.require_on_host("C", backend_of(c));
  work.run(alpha, host_operand(a, op_a), host_operand(b, op_b), beta, c);
}

Window host_product(const NodePtr& a, const NodePtr& b, std::span<const Device> devices) {
  const Trace trace("host_product");
  const HostProduct work("host_product", devices);
  work.require_on_host("A", a->backend);
  work.require_on_host("B", b->backend);
  const HostOperand left = host_operand(a, Op::none);
  const HostOperand right = host_operand(b, Op::none);
  Window c = allocate(backend_of(Device::cpu()), a->type, work.shape_of(left, right));
  work.run(real_number(c.type, 1), left, right, real_number(c.type, 0), c);
  return c;
}

}  // namespace cayley::detail
