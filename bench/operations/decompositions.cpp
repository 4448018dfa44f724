// The decompositions and what stands on them. They have no baseline here: wide/ has those.
#include <cayley/cayley.hpp>

#include "catalog.hpp"

#include <cmath>
#include <limits>

namespace bench {
namespace {

/// Operands from Cayley's own random numbers, since a table that repeats would lower the rank.
template <class T>
struct Operands {
  explicit Operands(const Shape& shape)
      : a(cy::Matrix<T>::normal(shape, 1)), b(cy::Matrix<T>::normal({shape.rows, 1, shape.pages}, 2)) {}

  [[nodiscard]] cy::Matrix<T> positive_definite() const { return a * adjoint(a) + a.rows() * cy::eye; }
  /// With a spectral radius of about 1.
  [[nodiscard]] cy::Matrix<T> moderate() const { return a / std::sqrt(a.rows()); }

  cy::Matrix<T> a, b;
};

template <class T>
double one_norm(const cy::Expr<T>& a) {
  return max(cy::Matrix<cy::Real<T>>(norm(a, cy::Norm::one)), cy::Axis::across_pages).at(0, 0);
}

/// Times the statement, and then checks that its `residual` is below LAPACK's limit of 30·n·u·`size`.
template <class T>
Measurement measure(const Case& c, const std::function<void()>& statement, const std::function<cy::Expr<T>()>& residual,
                    const std::function<double()>& size) {
  const Timing timing = time_calls({statement}, {}, Pace::single, c.seconds);
  const Shape shape = c.size.shape();
  const double unit =
      static_cast<double>(std::max(shape.rows, shape.cols)) * std::numeric_limits<cy::Real<T>>::epsilon() / 2;
  return {timing, bytes_moved(bytes_of<T>(shape)), {one_norm<T>(residual()) / size() / unit, 30}};
}

template <class T, class Values>
cy::Expr<T> times_columns(const cy::Matrix<T>& a, const Values& column) {
  return hadamard(a, broadcast(transpose(cy::cast<T>(column)), a.shape()));
}

template <class T>
struct Cases {
  using Mat = cy::Matrix<T>;

  static Measurement rebuilt(const Case& c, const Mat& a, const std::function<void()>& statement,
                             const std::function<cy::Expr<T>()>& product) {
    return measure<T>(c, statement, [&] { return product() - a; }, [&] { return one_norm<T>(a); });
  }

  static Measurement solved(const Case& c, const Mat& a, const Mat& b, const std::function<Mat()>& solution) {
    Mat x;
    return measure<T>(
        c, [&] { x = solution(); }, [&] { return a * x - b; }, [&] { return one_norm<T>(a) * one_norm<T>(x); });
  }

  static Measurement cholesky(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).positive_definite();
    Mat l;
    return rebuilt(c, a, [&] { l = cy::cholesky(a).lower(); }, [&] { return l * adjoint(l); });
  }

  static Measurement cholesky_solve(const Case& c) {
    const Operands<T> in(c.size.shape());
    const Mat a = in.positive_definite();
    return solved(c, a, in.b, [&] { return cy::cholesky(a).solve(in.b); });
  }

  static Measurement cholesky_inverse(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).positive_definite();
    return solved(c, a, Mat::identity(a.rows()), [&] { return cy::cholesky(a).inverse(); });
  }

  static Measurement triangular(const Case& c) {
    const Operands<T> in(c.size.shape());
    const Mat l = cy::cholesky(in.positive_definite()).lower();
    return solved(c, l, in.b, [&] { return solve_triangular(l, in.b, cy::Triangle::lower); });
  }

  static Measurement qr(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).a;
    cy::Qr<T> f;
    return rebuilt(c, a, [&] { f = cy::qr(a); }, [&] { return f.q * f.r; });
  }

  static Measurement svd(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).a;
    cy::Svd<T> f;
    return rebuilt(c, a, [&] { f = cy::svd(a); }, [&] { return times_columns(f.u, f.s) * f.vh; });
  }

  static Measurement eigh(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).positive_definite();
    cy::Eigenpairs<cy::Real<T>, T> f;
    return rebuilt(
        c, a, [&] { f = cy::eigh(a); }, [&] { return times_columns(f.vectors, f.values) * adjoint(f.vectors); });
  }

  static Measurement eig(const Case& c) {
    using Complex = std::complex<cy::Real<T>>;
    const Mat a = Operands<T>(c.size.shape()).a;
    cy::Eigenpairs<Complex, Complex> f;
    return measure<Complex>(
        c, [&] { f = cy::eig(a); },
        [&] { return cy::cast<Complex>(a) * f.vectors - times_columns(f.vectors, f.values); },
        [&] { return one_norm<T>(a); });
  }

  static Measurement lstsq(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).a;
    const Mat b = a * Mat::ones({a.cols(), 1});
    return solved(c, a, b, [&] { return cy::lstsq(a, b); });
  }

  static Measurement pinv(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).a;
    Mat x;
    return measure<T>(
        c, [&] { x = cy::pinv(a); }, [&] { return a * (x * a) - a; },
        [&] { return one_norm<T>(a) * one_norm<T>(a) * one_norm<T>(x); });
  }

  /// A column that repeats another makes the rank known.
  static Measurement rank(const Case& c) {
    Mat a = Operands<T>(c.size.shape()).a;
    a.col(a.cols() - 1) = a.col(0);
    cy::Scalar<Index> found;
    Measurement m = rebuilt(c, a, [&] { found = cy::rank(a); }, [&] { return cy::Expr<T>(a); });
    const Index most = std::min(a.rows(), std::max<Index>(a.cols() - 1, 1));
    for (const Index value : found.to_host())
      m.residual.include(value > most || value < most - 2 ? m.residual.limit : 0);
    return m;
  }

  static Measurement expm(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).moderate();
    Mat x;
    return measure<T>(
        c, [&] { x = cy::expm(a); }, [&] { return x * cy::expm(-a) - cy::eye; },
        [&] { return one_norm<T>(x) * one_norm<T>(cy::expm(-a)); });
  }

  static Measurement power(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).moderate();
    const Mat fifth = a * a * a * a * a;
    Mat x;
    return measure<T>(
        c, [&] { x = matrix_power(a, 10); }, [&] { return x - fifth * fifth; },
        [&] { return one_norm<T>(fifth) * one_norm<T>(fifth); });
  }

  static Measurement kron(const Case& c) {
    const Mat a = Operands<T>(c.size.shape()).a;
    const Mat v = Mat::normal({a.cols(), 1}, 3);
    Mat x;
    return measure<T>(
        c, [&] { x = cy::kron(a, a); }, [&] { return x * cy::kron(v, v) - cy::kron(a * v, a * v); },
        [&] { return one_norm<T>(x) * one_norm<T>(v) * one_norm<T>(v); });
  }
};

}  // namespace

void add_decompositions(Catalog& catalog) {
  const Plan square{"decompositions",
                    {"5", "31", "100", "257", "1000", "2048", "3x3x4096", "16x16x1024", "40x40x256", "200x200x8"},
                    {"5", "100", "3x3x1000"},
                    {"11", "3x3x5"}};
  // These take millions of entries in their stride, and so does PyTorch.
  Plan quick = square;
  for (const char* size : {"4096", "3x3x1000000", "16x16x100000", "64x64x4000"}) quick.gpu_sizes.emplace_back(size);
  Plan any_shape = square;
  for (const char* size : {"1000x10", "100000x64", "300x2000"}) any_shape.gpu_sizes.emplace_back(size);
  Plan slow = square;
  slow.gpu_sizes = {"5", "31", "100", "257", "1000", "3x3x100", "40x40x16"};
  Plan growing = square;
  growing.gpu_sizes = {"4", "30", "91", "3x3x100000"};
  growing.cpu_sizes = {"30"};

  for_each_type([&]<class T>(T) {
    using C = Cases<T>;
    catalog.add<T>(quick, "cholesky", "l = cholesky(a).lower()", C::cholesky);
    catalog.add<T>(quick, "cholesky-solve", "x = cholesky(a).solve(b), for one column", C::cholesky_solve);
    catalog.add<T>(quick, "cholesky-inverse", "x = cholesky(a).inverse()", C::cholesky_inverse);
    catalog.add<T>(quick, "triangular", "x = solve_triangular(l, b, Triangle::lower), for one column", C::triangular);
    catalog.add<T>(any_shape, "qr", "f = qr(a)", C::qr);
    catalog.add<T>(any_shape, "svd", "f = svd(a)", C::svd);
    catalog.add<T>(square, "eigh", "f = eigh(a)", C::eigh);
    catalog.add<T>(slow, "eig", "f = eig(a)", C::eig);
    catalog.add<T>(any_shape, "lstsq", "x = lstsq(a, b), for one column", C::lstsq);
    catalog.add<T>(slow, "pinv", "x = pinv(a)", C::pinv);
    catalog.add<T>(slow, "rank", "r = rank(a), with one column repeated", C::rank);
    catalog.add<T>(quick, "expm", "x = expm(a)", C::expm);
    catalog.add<T>(square, "power", "x = matrix_power(a, 10)", C::power);
    catalog.add<T>(growing, "kron", "x = kron(a, a)", C::kron);
  });
}

}  // namespace bench
