// Copies between a matrix and an existing std::vector.
#include "baselines/baseline.hpp"
#include "catalog.hpp"

namespace bench {
namespace {

using cy::Layout;

std::optional<Target> transfer_target(const Case& c, std::size_t bytes, Direction direction) {
  constexpr std::size_t large_bytes = 256U << 20U;
  const double when_large = direction == Direction::to_device ? 3 : 2.5;
  return at_least(bytes >= large_bytes ? when_large : 1, c.has_targets);
}

template <class T>
Runner transfer(Direction direction, Layout layout) {
  return [=](const Case& c) -> Measurement {
    const Shape shape = c.size.shape();
    if (c.size.is_block()) throw std::invalid_argument("a transfer is measured on a whole matrix, not on a block");
    const Input<T> input = Inputs<T>(c).random(shape);
    cy::Matrix<T> matrix = input.view;
    std::vector<T> values(static_cast<std::size_t>(entry_count(shape)));
    const Call upload{[&] { matrix.copy_from(values, layout); }};
    const Call download{[&] { matrix.copy_to(values, layout); }};

    const auto in_vector = [&](Index row, Index col, Index page) {
      const Index on_page = layout == Layout::col_major ? row + col * shape.rows : col + row * shape.cols;
      return Value(values[static_cast<std::size_t>(on_page + page * shape.rows * shape.cols)]);
    };
    sample(download);
    if (direction == Direction::to_device) {
      matrix.fill(T(0));
      sample(upload);
    }
    Residual residual = entry_residual(result_of(matrix), in_vector);
    residual.include(entry_residual(result_of(matrix), input.host).ratio);

    return {time_calls(direction == Direction::to_device ? upload : download,
                       baseline<T>().transfer(values, matrix, direction), Pace::single, c.seconds),
            bytes_moved(bytes_of<T>(shape)), residual, transfer_target(c, bytes_of<T>(shape), direction)};
  };
}

}  // namespace

void add_transfers(Catalog& catalog) {
  // In double: 1 KiB, 64 KiB, 1 MiB, 4 MiB, 16 MiB and 256 MiB.
  const Plan plan{"transfers",
                  {"8x16", "64x128", "256x512", "512x1024", "1024x2048", "4096x8192"},
                  {"8x16", "512x1024"},
                  {"7x5x3"},
                  InTargets::in_double};
  for_each_type([&]<class T>(T) {
    catalog.add<T>(plan, "upload", "a.copy_from(vector, Layout::col_major)",
                   transfer<T>(Direction::to_device, Layout::col_major));
    catalog.add<T>(plan, "upload-rows", "a.copy_from(vector, Layout::row_major)",
                   transfer<T>(Direction::to_device, Layout::row_major));
    catalog.add<T>(plan, "download", "a.copy_to(vector, Layout::col_major)",
                   transfer<T>(Direction::to_host, Layout::col_major));
    catalog.add<T>(plan, "download-rows", "a.copy_to(vector, Layout::row_major)",
                   transfer<T>(Direction::to_host, Layout::row_major));
  });
}

}  // namespace bench
