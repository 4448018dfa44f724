// A product of matrices in host memory, beside copying them whole to the device and the result back.
#include <cayley/cayley.hpp>

#include "catalog.hpp"

namespace bench {
namespace {

template <class T>
Measurement host_product(const Case& c) {
  using Mat = cy::Matrix<T>;
  const cy::Device host = cy::Device::cpu();
  const Index m = c.size.extent(0), n = c.size.extent(1), k = c.size.extent(2), pages = c.size.pages(3);
  Inputs<T> inputs(c);
  const Input<T> left = inputs.random({m, k, pages});
  const Input<T> right = inputs.random({k, n, pages});
  const Mat a = left.view.to(host);
  const Mat b = right.view.to(host);
  Mat result = Mat::zeros({m, n, pages}).to(host);

  const Call tiled{[&] { host_gemm(T(1), a, cy::Op::none, b, cy::Op::none, T(0), result); }};
  const Call whole{[&] {
                     const std::span values(result.data(), static_cast<std::size_t>(result.size()));
                     (a.to(cy::current_device()) * b.to(cy::current_device())).copy_to(values, cy::Layout::col_major);
                   },
                   "whole"};
  sample(tiled);
  const Residual residual =
      product_residual(result_of(result), 1, left.host, right.host, k, 0, [](Index, Index, Index) { return Value(); });
  return {time_calls(tiled, whole, Pace::single, c.seconds),
          multiply_adds<T>(static_cast<double>(m * k * pages) * static_cast<double>(n)), residual};
}

}  // namespace

void add_host_products(Catalog& catalog) {
  const Plan plan{"host", {"4096", "10000"}, {"1000"}, {"7x5x3x2"}};
  for_each_type([&]<class T>(T) {
    catalog.add<T>(plan, "host-gemm", "host_gemm(1, a, Op::none, b, Op::none, 0, c)", host_product<T>);
  });
}

}  // namespace bench
