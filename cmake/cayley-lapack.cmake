# A target for OpenBLAS with LAPACKE. The package of a static library reads this too, and so names no path of the
# builder's.
if(NOT TARGET cayley::lapack)
  find_library(CAYLEY_OPENBLAS openblas REQUIRED)
  find_library(CAYLEY_LAPACKE lapacke REQUIRED)
  add_library(cayley::lapack INTERFACE IMPORTED)
  target_link_libraries(cayley::lapack INTERFACE ${CAYLEY_OPENBLAS} ${CAYLEY_LAPACKE})
endif()
