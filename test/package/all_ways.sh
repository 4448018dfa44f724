#!/usr/bin/env bash
# Builds the library twice in the folder $1, without optimisation, and tries each way of using it, shared and static.
# What one compiler built, the other uses. CUDACXX names nvcc, or is empty.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
root=${here%/test/package}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

# Arguments: the build folder, and the user's compiler.
install_and_use() {
  cmake -DBUILD="$1" -DCOMPILER="$2" -DCONFIG=None -DGENERATOR=Ninja -DSCRATCH="$outside/scratch" \
    -P "$here/install_and_use.cmake"
}

nvcc_commands() { grep -e '-x cu ' "$1/fetched/compile_commands.json"; }

for shared in ON OFF; do
  echo "== clang++, without CUDA, shared $shared: a moved prefix, pkg-config and an archive"
  cmake -S "$root" -B "$1/alone" -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None -DCAYLEY_CUDA=OFF \
    -DBUILD_TESTING=OFF -DBUILD_SHARED_LIBS=$shared
  cmake --build "$1/alone"
  install_and_use "$1/alone" g++
done

cuda=ON
[[ -n ${CUDACXX:-} ]] || cuda=OFF
for shared in OFF ON; do
  echo "== g++, CUDA $cuda, shared $shared: FetchContent, a moved prefix and pkg-config"
  cmake -S "$here/parent" -B "$1/fetched" -G Ninja -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=None \
    -DREPOSITORY="file://$root" -DCOMMIT="$(git -C "$root" rev-parse HEAD)" -DCAYLEY_CUDA=$cuda \
    -DBUILD_SHARED_LIBS=$shared -UCAYLEY_INSTALL
  cmake --build "$1/fetched"
  (cd "$outside" && "$1/fetched/app")
  if nvcc_commands "$1" | grep -E '(use_fast_|-ffast-)math' || nvcc_commands "$1" | grep -v 'ASSERTIONS.*PARENTS_MACRO'; then
    echo "nvcc should get the parent's macros, and no fast math" >&2
    exit 1
  fi

  cmake --install "$1/fetched" --prefix "$outside/parent"
  if [[ -e $outside/parent ]]; then
    echo "Cayley installed itself with its parent, unasked" >&2
    exit 1
  fi
  cmake -B "$1/fetched" -S "$here/parent" -DCAYLEY_INSTALL=ON
  cmake --build "$1/fetched"
  install_and_use "$1/fetched" clang++-22
done
echo "== every way works"
