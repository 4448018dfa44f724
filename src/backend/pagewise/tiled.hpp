// The calls that hold a page in a tile, and the work that each does there.
#pragma once

#include "backend/pagewise/jacobi.hpp"
#include "backend/types.hpp"

namespace cayley::pagewise {

/// Calls `function.operator()<Work>()` with the work of a call. There is none for `Method::eig`.
template <class T, class F>
decltype(auto) visit_work(const Decompose& call, const F& function) {
  if (call.method == Method::cholesky) return function.template operator()<CholeskyWork<T>>();
  if (call.method == Method::qr) return function.template operator()<QrWork<T>>();
  if (call.method == Method::svd) return function.template operator()<SvdWork<T>>();
  if (call.method == Method::eigh) return function.template operator()<EighWork<T>>();
  return function.template operator()<LeastSquaresWork<T>>();
}

template <class T, class F>
decltype(auto) visit_work(const Trsm& /*call*/, const F& function) {
  return function.template operator()<TrsmWork<T>>();
}

/// The scratch memory for a page, whose size in entries must fit an int.
template <class TiledCall>
std::size_t tile_bytes(const TiledCall& call) {
  return detail::visit_floating(call.type, [&]<class T> {
    Room<T> room(nullptr);
    visit_work<T>(call, [&]<class Work> { (void)Work(call, room); });
    return room.bytes();
  });
}

template <class T, class Work, class Team, class TiledCall>
CAYLEY_PORTABLE void process_tile(const Team& team, const TiledCall& call, Index page, void* scratch) {
  Room<T> room(scratch);
  report(team, call.report, page, Work(call, room).run(team, call, page));
}

}  // namespace cayley::pagewise
