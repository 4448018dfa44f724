// The 57 functions and methods of go_matrix_cuda, each through its equivalent.
#include <cstdlib>

#include "support/suite.hpp"

namespace cayley::test {

namespace {

struct Operands {
  Mat a{{1, 2, 3}, {4, 5, 6}};
  Mat b{{6, 4, 2}, {1, 0, -1}};
  Mat regular{{3, 2, 1, 9}, {2, 7, 5, 4}, {3, 2, 9, 7}, {4, 3, 3, 1}};
};

/// The plain form makes a new matrix, and the To form writes an existing one without allocating.
void check_both_forms(const Expr<double>& formula, const Reference& expected) {
  CHECK(same(eval(formula), expected));
  Mat existing = Mat::zeros(expected.shape());
  CHECK(allocations_in([&] { existing = formula; }) == 0);
  CHECK(same(existing, expected));
}

/// The Go method changes its operand, which here is an assignment that allocates nothing.
void check_in_place(Mat& operand, const Expr<double>& formula, const Reference& expected) {
  CHECK(allocations_in([&] { operand = formula; }) == 0);
  CHECK(close(operand, expected));
}

}  // namespace

TEST_CASE("Go: InitCuda, SetDevice, CudaSync", "[go]") {
  const Device device = current_device();
  set_device(device);
  const Mat a = Mat::ones({2, 2});
  synchronize();
  CHECK(a.device() == device);
  CHECK(same(a, {{1, 1}, {1, 1}}));
}

TEST_CASE("Go: StartBufferingMem, SetDefaultBuff, FreeMem, FreeAllMem, Free", "[go]") {
  const std::size_t before = memory_stats().bytes_in_use;
  Arena arena("group");
  const auto make_inside = [&] {
    const auto scope = arena.enter();
    return Mat::ones({32, 32});
  };
  const Mat first = make_inside();
  std::optional<Mat> outside = Mat::ones({32, 32});
  CHECK(arena.bytes_in_use() == 8192);
  arena.release();
  CHECK_THROWS_AS(first.at(0, 0), StaleExpression);
  const Mat second = make_inside();
  release_arenas();
  CHECK_THROWS_AS(second.at(0, 0), StaleExpression);
  CHECK(memory_stats().bytes_in_use == before + 8192);
  outside.reset();
  CHECK(memory_stats().bytes_in_use == before);
}

TEST_CASE("Go: CudaMemAlloc, AddToBuff", "[go]") {
  const std::size_t before = memory_stats().bytes_in_use;
  Arena arena("raw");
  CHECK(arena.allocate(4096) != nullptr);
  CHECK(memory_stats().bytes_in_use == before + 4096);
  {
    // Without a CUDA header only the CPU's memory can be had. A sanitizer sees whether it is freed, and only once.
    const OnDevice cpu(Device::cpu());
    arena.adopt(std::malloc(100));  // NOLINT(*-no-malloc)
  }
  CHECK(arena.bytes_in_use() == 4096);
  arena.release();
  CHECK(memory_stats().bytes_in_use == before);
}

TEST_CASE("Go: InitCudaMatrix, H, W, SetPosTo", "[go]") {
  Mat a = Mat::zeros({2, 3});
  CHECK(a.rows() == 2);
  CHECK(a.cols() == 3);
  a.set(0, 2, 7);
  CHECK(same(a, {{0, 0, 7}, {0, 0, 0}}));
}

TEST_CASE("Go: GetCudaMatrix, MoveToCuda, GetMatrixFromCuda", "[go]") {
  Mat a = Mat::from_rows({{1, 2, 3}, {4, 5, 6}});
  CHECK(same(a, {{1, 2, 3}, {4, 5, 6}}));
  const double* address = a.data();
  a.copy_from(std::vector<double>{6, 5, 4, 3, 2, 1}, Layout::row_major);
  CHECK(a.data() == address);
  CHECK(a.to_rows() == std::vector<std::vector<double>>{{6, 5, 4}, {3, 2, 1}});
}

TEST_CASE_METHOD(Operands, "Go: Copy, CopyTo", "[go]") { check_both_forms(a, {{1, 2, 3}, {4, 5, 6}}); }

TEST_CASE_METHOD(Operands, "Go: CudaSum, CudaSumTo", "[go]") { check_both_forms(a + b, {{7, 6, 5}, {5, 5, 5}}); }

TEST_CASE_METHOD(Operands, "Go: CudaSub, CudaSubTo", "[go]") { check_both_forms(a - b, {{-5, -2, 1}, {3, 5, 7}}); }

TEST_CASE_METHOD(Operands, "Go: Mult, MultTo", "[go]") {
  check_both_forms(a * Mat{{1, 0}, {0, 1}, {2, 3}}, {{7, 11}, {16, 23}});
}

TEST_CASE_METHOD(Operands, "Go: MultTrans, MultTransTo", "[go]") {
  check_both_forms(a * transpose(b), {{20, -2}, {56, -2}});
}

TEST_CASE_METHOD(Operands, "Go: MultAllElems, MultAllElemsTo", "[go]") {
  check_both_forms(hadamard(a, b), {{6, 8, 6}, {4, 0, -6}});
}

TEST_CASE_METHOD(Operands, "Go: MultBy, Neg, OneMinus, PowTwo", "[go]") {
  check_in_place(a, 2 * a, {{2, 4, 6}, {8, 10, 12}});
  check_in_place(a, -a, {{-2, -4, -6}, {-8, -10, -12}});
  check_in_place(b, 1 - b, {{-5, -3, -1}, {0, 1, 2}});
  check_in_place(b, square(b), {{25, 9, 1}, {0, 1, 4}});
}

TEST_CASE_METHOD(Operands, "Go: Log, Sigmoid, SigmoidGradient", "[go]") {
  check_in_place(a, log(a), each(host(a), [](Complex x) { return std::log(x); }));
  check_in_place(a, sigmoid(a), {{1.0 / 2, 2.0 / 3, 3.0 / 4}, {4.0 / 5, 5.0 / 6, 6.0 / 7}});
  const Reference s = sigmoid(host(b));
  check_in_place(b, sigmoid_gradient(b), hadamard(s, 1 - s));
}

TEST_CASE_METHOD(Operands, "Go: Trans, TransTo, TransOneDimMatrix", "[go]") {
  check_both_forms(transpose(a), {{1, 4}, {2, 5}, {3, 6}});
  check_both_forms(transpose(a.row(1)), {{4}, {5}, {6}});
}

TEST_CASE_METHOD(Operands, "Go: AddBias, AddBiasTo, RemoveBias, RemoveBiasTo, SetBiasToZero", "[go]") {
  check_both_forms(add_bias(a), {{1, 2, 3, 1}, {4, 5, 6, 1}});
  check_both_forms(add_bias(b, Edge::left), {{1, 6, 4, 2}, {1, 1, 0, -1}});
  check_both_forms(remove_bias(a), {{1, 2}, {4, 5}});
  check_in_place(a, zero_bias(a), {{1, 2, 0}, {4, 5, 0}});
}

TEST_CASE_METHOD(Operands, "Go: AddBiasTop, AddBiasTopTo, RemoveBiasTop, RemoveBiasTopTo", "[go]") {
  check_both_forms(add_bias(a, Edge::top), {{1, 1, 1}, {1, 2, 3}, {4, 5, 6}});
  check_both_forms(remove_bias(a, Edge::top), {{4, 5, 6}});
}

TEST_CASE_METHOD(Operands, "Go: SumAll, the function and the method", "[go]") { CHECK(sum(a).value() == 21); }

TEST_CASE_METHOD(Operands, "Go: Apply, Concat", "[go]") {
  const auto function = [](auto x) { return x * x + 1; };
  CHECK(same(map(function, a), {{2, 5, 10}, {17, 26, 37}}));
  CHECK(same(map_on_host(function, a), {{2, 5, 10}, {17, 26, 37}}));
  check_both_forms(hconcat(a, b), {{1, 2, 3, 6, 4, 2}, {4, 5, 6, 1, 0, -1}});
}

TEST_CASE_METHOD(Operands, "Go: Det, Inv, Minors, Cofactors, Div", "[go]") {
  CHECK(close(det(regular), -1432));
  const Mat m{{1, 2, 3}, {0, 1, 4}, {5, 6, 0}};
  const double condition = 9 * 49;
  CHECK(close(inverse(m), {{-24, 18, 5}, {20, -15, -4}, {-5, 4, 1}}, condition));
  CHECK(close(minors(m), {{-24, -20, -5}, {-18, -15, -4}, {5, 4, 1}}));
  CHECK(close(cofactors(m), {{-24, 20, -5}, {18, -15, 4}, {5, -4, 1}}));
  CHECK(close(right_divide(a, m), {{1, 0, 0}, {-26, 21, 6}}, condition));
}

}  // namespace cayley::test
