// The entries of a .npy file.
#include "files/npy.hpp"

#include "core/recording.hpp"
#include "core/window.hpp"
#include "files/npy_header.hpp"
#include "files/numbers.hpp"
#include "files/slabs.hpp"
#include "support/atomic_file.hpp"
#include "support/text.hpp"

#include <cayley/rearrange.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace cayley::files {
namespace {

template <Element T>
constexpr char kind_of = ComplexElement<T> ? 'c' : 'f';

/// NumPy's bool, which any byte is.
enum class Flag : std::uint8_t {};

template <class Number>
Number value_of(Number number) {
  return number;
}

bool value_of(Flag flag) { return flag != Flag{}; }

template <Element T>
class NpyReader {
 public:
  explicit NpyReader(const std::string& path) : file_(path), header_(read_npy_header(file_)) {
    if (header_.kind == 'c' && !ComplexElement<T>) {
      file_.fail_at_offset(file_.offset(), "the entries are complex, so load them as a std::complex type");
    }
  }

  [[nodiscard]] Matrix<T> read() {
    const auto [rows, cols, pages] = header_.shape;
    if (header_.layout == Layout::row_major || pages == 1 || file_.bytes_left() == 0) return read_as(header_.shape);
    // In Fortran order the page varies fastest, as it does in a table with a row for each page.
    return to_pages(read_as({pages, rows * cols}), rows, cols, Layout::col_major);
  }

 private:
  using R = Real<T>;

  Matrix<T> read_as(const Shape& shape) {
    Matrix<T> result = uninitialized<T>(shape);
    const bool needs_no_copy = needs_no_conversion() && header_.layout == Layout::col_major &&
                               !result.device().is_gpu() && detail::current_recording() == nullptr;
    if (needs_no_copy) {
      read_values({static_cast<T*>(detail::address(result.window())), static_cast<std::size_t>(result.size())});
      return result;
    }
    for_each_slab(View<T>(result), header_.layout, [&](const View<T>& slab, std::span<T> values) {
      read_values(values);
      slab.copy_from(values, header_.layout);
    });
    return result;
  }

  [[nodiscard]] bool needs_no_conversion() const {
    return header_.kind == kind_of<T> && header_.entry_bytes == sizeof(T) && header_.byte_order == std::endian::native;
  }

  void read_values(std::span<T> values) {
    if (needs_no_conversion()) return file_.read(std::as_writable_bytes(values));
    const char kind = header_.kind;
    if (kind == 'b') return convert<Flag>(values);
    if (kind == 'i') return convert_one_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(values);
    if (kind == 'u') return convert_one_of<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(values);
    convert_one_of<_Float16, float, double>(values);
  }

  template <class... Parts>
  void convert_one_of(std::span<T> values) {
    const std::size_t part_bytes = header_.entry_bytes / (header_.kind == 'c' ? 2 : 1);
    ((sizeof(Parts) == part_bytes ? convert<Parts>(values) : void()), ...);
  }

  template <class Part>
  void convert(std::span<T> values) {
    bytes_.resize(values.size() * header_.entry_bytes);
    file_.read(bytes_);
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = part_at<Part>(k * header_.entry_bytes);
      if constexpr (ComplexElement<T>) {
        if (header_.kind == 'c') values[k].imag(part_at<Part>(k * header_.entry_bytes + sizeof(Part)));
      }
    }
  }

  template <class Part>
  [[nodiscard]] R part_at(std::size_t position) const {
    std::array<std::byte, sizeof(Part)> bytes{};
    std::memcpy(bytes.data(), &bytes_[position], sizeof(Part));
    if (header_.byte_order != std::endian::native) std::ranges::reverse(bytes);
    const auto value = value_of(std::bit_cast<Part>(bytes));
    const auto rounded = static_cast<R>(value);
    if constexpr (std::same_as<Part, double>) {
      if (std::isinf(rounded) && !std::isinf(value)) {
        file_.fail_at_offset(file_.offset() - bytes_.size() + position,
                             formatted("the value is {}, which is outside the range of {}", value, name_of<R>));
      }
    }
    return rounded;
  }

  InputFile file_;
  NpyHeader header_;
  std::vector<std::byte> bytes_;
};

}  // namespace

template <Element T>
Matrix<T> read_npy(const std::string& path) {
  return NpyReader<T>(path).read();
}

template <Element T>
void write_npy(const std::string& path, const ConstView<T>& a) {
  // One page needs no transposing in Fortran order, but only C order keeps each page of a batch together.
  const Layout layout = a.pages() == 1 ? Layout::col_major : Layout::row_major;
  detail::AtomicFile file(path);
  file.write(to_bytes({kind_of<T>, sizeof(T), std::endian::native, layout, a.shape()}));
  for_each_slab(a, layout, [&](const ConstView<T>& slab, std::span<T> values) {
    slab.copy_to(values, layout);
    file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  });
  file.commit();
}

template Matrix<float> read_npy(const std::string&);
template Matrix<double> read_npy(const std::string&);
template Matrix<std::complex<float>> read_npy(const std::string&);
template Matrix<std::complex<double>> read_npy(const std::string&);

template void write_npy(const std::string&, const ConstView<float>&);
template void write_npy(const std::string&, const ConstView<double>&);
template void write_npy(const std::string&, const ConstView<std::complex<float>>&);
template void write_npy(const std::string&, const ConstView<std::complex<double>>&);

}  // namespace cayley::files
