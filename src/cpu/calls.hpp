// The CPU's implementations of the back-end calls that have a file of their own.
#pragma once

#include "backend/calls.hpp"

namespace cayley::detail::cpu {

void run(const Gemm& call);
void run(const Gemv& call);
void run(const Getrf& call);
void run(const Getrs& call);
void run(const Program& program);
void run(const pagewise::Lapack& call);
void run(const pagewise::FormQ& call);
void run(const pagewise::Decompose& call);

/// On such a page, a call to BLAS or LAPACK costs more than its arithmetic.
constexpr bool is_tiny(Index rows, Index cols) { return rows * cols <= 64; }
void run_tiled(const pagewise::Trsm& call);
void blas_trsm(const pagewise::Trsm& call);

/// With a symmetry, it writes only the lower triangle. α is not 0.
void plain_gemm(const Gemm& call);
/// For an outer product whose A has no flag.
void plain_outer(const Gemm& call);
/// The triangle is not transposed.
void plain_trsm(const pagewise::Trsm& call);
void plain_getrs(const Getrs& call);

// What a call takes from the workspace. One that can be recorded takes no other memory, so no graph fails half-way.
[[nodiscard]] std::size_t work_bytes(const Program& program);
[[nodiscard]] std::size_t work_bytes(const pagewise::Decompose& call);
[[nodiscard]] std::size_t work_bytes(const pagewise::Trsm& call);

}  // namespace cayley::detail::cpu
