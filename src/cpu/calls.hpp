// The CPU's implementations of the back-end calls that have a file of their own.
#pragma once

#include "backend/calls.hpp"

namespace cayley::detail::cpu {

void run(const Gemm& call);
void run(const Gemv& call);
void run(const Getrf& call);
void run(const Getrs& call);
void run(const Program& program);

}  // namespace cayley::detail::cpu
