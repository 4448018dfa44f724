# Targets for libraries that lack a suitable one. The package of a static library reads this too, and so names no path
# of the builder's.
if(NOT TARGET cayley::lapack)
  find_library(CAYLEY_OPENBLAS openblas REQUIRED)
  find_library(CAYLEY_LAPACKE lapacke REQUIRED)
  add_library(cayley::lapack INTERFACE IMPORTED)
  target_link_libraries(cayley::lapack INTERFACE ${CAYLEY_OPENBLAS} ${CAYLEY_LAPACKE})
endif()

# CUDA::nvrtc brings the driver's library along, without which a program would then not start.
if(TARGET CUDA::nvrtc AND NOT TARGET cayley::nvrtc)
  add_library(cayley::nvrtc INTERFACE IMPORTED)
  target_link_libraries(cayley::nvrtc INTERFACE ${CUDA_nvrtc_LIBRARY})
endif()
