// The C functions through which round_trip.py passes tensors to and from Cayley. An exception ends the process.
#include <cayley/dlpack.hpp>

#include <complex>

namespace cy = cayley;

namespace {

template <class Use>
auto with_type(bool is_complex, int bits, const Use& use) {
  if (bits == 32) return use(0.0F);
  if (bits == 128) return use(std::complex<double>());
  return is_complex ? use(std::complex<float>()) : use(0.0);
}

/// Queues some milliseconds of work, so that a consumer who does not wait for Cayley would come too early.
void keep_busy() {
  if (!cy::current_device().is_gpu()) return;
  const auto a = cy::Matrix<double>::ones({4096, 4096});
  const cy::Matrix<double> square = a * a;
}

}  // namespace

extern "C" {

/// The number of the current GPU, or −1 on the CPU.
int gpu_index() { return cy::current_device().is_gpu() ? cy::current_device().index() : -1; }

std::size_t bytes_in_use() { return cy::memory_stats().bytes_in_use; }

const void* address_in(const DLManagedTensor* tensor) {
  return static_cast<const char*>(tensor->dl_tensor.data) + tensor->dl_tensor.byte_offset;
}

/// Two pages of [[1, 2, 3], [4, 5, 6]], the second times 10.
DLManagedTensor* make_batch(bool is_complex, int bits, cy::Stream consumer) {
  return with_type(is_complex, bits, [&]<class T>(T) {
    const cy::Matrix<T> page{{1, 2, 3}, {4, 5, 6}};
    auto batch = cy::Matrix<T>::zeros({2, 3, 2});
    keep_busy();
    batch.page(0) = page;
    batch.page(1) = 10 * page;
    return cy::to_dlpack(batch, consumer);
  });
}

/// Takes the tensor, replaces its A with A·Aᵀ·A in place, and hands Cayley's view of it on.
DLManagedTensor* cube(DLManagedTensor* tensor, cy::Stream producer, cy::Stream consumer) {
  const int dimensions = tensor->dl_tensor.ndim;
  return with_type(tensor->dl_tensor.dtype.code == kDLComplex, tensor->dl_tensor.dtype.bits, [&]<class T>(T) {
    const cy::View<T> a = cy::from_dlpack<T>(tensor, producer);
    const cy::Matrix<T> gram = a * transpose(a);
    keep_busy();
    a = gram * a;
    return cy::to_dlpack(a, consumer, dimensions);
  });
}
}
