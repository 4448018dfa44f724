#include "jit/kernel_cache.hpp"

#include "jit/compiler.hpp"
#include "jit/source.hpp"
#include "runtime/status.hpp"

#include <algorithm>

namespace cayley::detail::cuda {
namespace {

constexpr std::size_t most_loaded = 1024;
constexpr std::uintmax_t most_bytes_on_disk = std::uintmax_t{256} << 20;

class LoadedKernel : public ElementKernel {
 public:
  LoadedKernel(std::string code, const KernelSource& source, const std::function<void()>& wait)
      : ElementKernel{nullptr, source.items, source.shared_bytes},
        code_(std::move(code)),
        library_(make<Library>("cudaLibraryLoadData", cudaLibraryLoadData, code_.data(), nullptr, nullptr, 0, nullptr,
                               nullptr, 0)),
        wait_(wait) {
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library_.get(), kernel_name), "cudaLibraryGetKernel");
    function = kernel;
  }
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  ~LoadedKernel() { wait_(); }

 private:
  using Library = Unique<cudaLibrary_t, cudaLibraryUnload>;

  std::string code_;
  Library library_;
  const std::function<void()>& wait_;
};

}  // namespace

KernelCache::KernelCache(int architecture, std::function<void()> wait)
    : architecture_(architecture), wait_(std::move(wait)), disk_(DiskCache::default_folder(), most_bytes_on_disk) {}

std::shared_ptr<const ElementKernel> KernelCache::kernel_for(const Program& program) {
  std::string structure = structure_of(program);
  const std::scoped_lock lock(mutex_);
  auto found = loaded_.find(structure);
  if (found == loaded_.end()) {
    if (loaded_.size() >= most_loaded) {
      loaded_.erase(std::ranges::min_element(loaded_, {}, [](const auto& entry) { return entry.second.last_use; }));
    }
    found = loaded_.emplace(std::move(structure), Entry{load(program), 0}).first;
  }
  found->second.last_use = ++uses_;
  return found->second.kernel;
}

std::shared_ptr<const ElementKernel> KernelCache::load(const Program& program) {
  const KernelSource source = source_for(program);
  const std::string key = compilation_key(source.text, architecture_);
  std::optional<std::string> code = disk_.read(key);
  if (code) {
    ++stats_.read_from_disk;
  } else {
    code = compile(source.text, architecture_);
    ++stats_.compiled;
    disk_.write(key, *code);
  }
  return std::make_shared<LoadedKernel>(*std::move(code), source, wait_);
}

KernelStats KernelCache::stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

}  // namespace cayley::detail::cuda
