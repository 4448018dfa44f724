// All of Cayley, except the Eigen bridge in <cayley/eigen.hpp>.
#pragma once

#include <cayley/arena.hpp>
#include <cayley/blas.hpp>
#include <cayley/cholesky.hpp>
#include <cayley/comparisons.hpp>
#include <cayley/decompositions.hpp>
#include <cayley/device.hpp>
#include <cayley/errors.hpp>
#include <cayley/expr.hpp>
#include <cayley/files.hpp>
#include <cayley/functions.hpp>
#include <cayley/graph.hpp>
#include <cayley/identity.hpp>
#include <cayley/map.hpp>
#include <cayley/matrix.hpp>
#include <cayley/matrix_functions.hpp>
#include <cayley/network.hpp>
#include <cayley/operators.hpp>
#include <cayley/random.hpp>
#include <cayley/rearrange.hpp>
#include <cayley/reductions.hpp>
#include <cayley/scalar.hpp>
#include <cayley/solve.hpp>
#include <cayley/symbol.hpp>
#include <cayley/types.hpp>
#include <cayley/view.hpp>
