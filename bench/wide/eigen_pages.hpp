// Running a statement of Eigen's on each page.
#pragma once

#include "statement.hpp"

#include <cayley/eigen.hpp>

#include <memory>

namespace wide {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Column = Eigen::Matrix<T, Eigen::Dynamic, 1>;
/// A page of a result.
template <class T>
using Out = Eigen::Map<Dense<T>>&;

/// One page of each operand.
template <class T>
struct Page {
  using Map = Eigen::Map<Dense<T>, Eigen::Unaligned, Eigen::OuterStride<>>;

  Page(const Operands<T>& in, Index k)
      : a(of(in.a, k)),
        b(of(in.b, k)),
        s(of(in.s, k)),
        p(of(in.p, k)),
        l(of(in.l, k)),
        first_a(of(in.a, 0)),
        first_s(of(in.s, 0)),
        v(in.v.page(k).data(), in.v.rows()),
        x(in.x.page(k).data(), in.x.rows()) {}

  static Map of(const cy::View<T>& view, Index k) { return cy::as_eigen(view.size() == 0 ? view : view.page(k)); }

  Map a, b, s, p, l, first_a, first_s;
  Eigen::Map<Column<T>> v, x;
};

/// Like Cayley, each call allocates its result once. `Prepared` is made from each Page beforehand.
template <class T, class Prepared, class Entry>
void add_eigen(EigenStatements<T>& statements, const char* name, void (*statement)(const Prepared&, Out<Entry>)) {
  statements[name] = [statement](const Operands<T>& in, const Shape& shape) {
    const auto pages = std::make_shared<std::vector<Prepared>>();
    pages->reserve(static_cast<std::size_t>(shape.pages));
    for (Index k = 0; k < shape.pages; ++k) pages->emplace_back(in, k);
    const auto run = [=] {
      Column<Entry> result(shape.rows * shape.cols * shape.pages);
      Entry* next = result.data();
      for (const Prepared& page : *pages) {
        Eigen::Map<Dense<Entry>> out(next, shape.rows, shape.cols);
        statement(page, out);
        next += out.size();
      }
      return result;
    };
    return Call{run, [=] { return Result(reshape(cy::cast<std::complex<double>>(cy::from_eigen(run())), shape)); }};
  };
}

}  // namespace wide
