// `load` and `save`: the extension chooses the format.
#include "backend/trace.hpp"
#include "core/recording.hpp"
#include "files/matrix_market.hpp"
#include "files/npy.hpp"
#include "files/numbers.hpp"
#include "files/table.hpp"
#include "support/fail.hpp"

#include <cayley/files.hpp>

#include <array>
#include <new>

namespace cayley {
namespace {

template <Element T>
struct Format {
  std::string_view extension;
  Matrix<T> (*read)(const std::string& path);
  void (*write)(const std::string& path, const ConstView<T>& a);
};

template <Element T>
constexpr std::array formats{
    Format<T>{".mtx", files::read_matrix_market<T>, files::write_matrix_market<T>},
    Format<T>{".npy", files::read_npy<T>, files::write_npy<T>},
    Format<T>{".csv", [](const std::string& path) { return files::read_table<T>(path, ','); },
              [](const std::string& path, const ConstView<T>& a) { files::write_table(path, a, ','); }},
    Format<T>{".tsv", [](const std::string& path) { return files::read_table<T>(path, '\t'); },
              [](const std::string& path, const ConstView<T>& a) { files::write_table(path, a, '\t'); }},
};

/// Calls `use` with the path's format.
template <Element T, class Use>
auto with_format(const char* operation, const std::string& path, const Use& use) try {
  const detail::Trace trace(operation);
  const std::string name = files::lower_case(path);
  std::string extensions;
  for (const Format<T>& format : formats<T>) {
    if (name.ends_with(format.extension)) return use(format);
    extensions += formatted("{}{}", extensions.empty() ? "" : " or ", format.extension);
  }
  detail::fail<FileError>(operation, "{}: the extension names the format, and must be {}", path, extensions);
} catch (const std::bad_alloc&) {
  detail::fail<OutOfMemory>(operation, "{}: the matrix does not fit in the host's memory", path);
}

}  // namespace

template <class T>
Matrix<T> detail::load(const std::string& path) {
  return with_format<T>("load", path, [&](const Format<T>& format) { return format.read(path); });
}

template <class T>
void detail::save(const std::string& path, const ConstView<T>& a) {
  detail::require_not_recording("save");
  with_format<T>("save", path, [&](const Format<T>& format) { format.write(path, a); });
}

template Matrix<float> detail::load(const std::string&);
template Matrix<double> detail::load(const std::string&);
template Matrix<std::complex<float>> detail::load(const std::string&);
template Matrix<std::complex<double>> detail::load(const std::string&);

template void detail::save(const std::string&, const ConstView<float>&);
template void detail::save(const std::string&, const ConstView<double>&);
template void detail::save(const std::string&, const ConstView<std::complex<float>>&);
template void detail::save(const std::string&, const ConstView<std::complex<double>>&);

}  // namespace cayley
