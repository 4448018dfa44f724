file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)

# The headers that run-time compiled kernels include travel inside the library.
set(kernel_headers
  include/cayley/detail/function.hpp
  src/backend/element/complex.hpp
  src/backend/element/complex_math.hpp
  src/backend/element/functions.hpp
  src/backend/element/operands.hpp
  src/backend/element/portable.hpp
  src/backend/element/power.hpp
  src/backend/element/reducers.hpp
  cuda/kernels/divisor.hpp
  cuda/kernels/overlap.cuh
  cuda/kernels/reduce.cuh
  cuda/kernels/tile.cuh
  cuda/kernels/tiling.hpp
  cuda/kernels/warp.cuh)
set(CAYLEY_EMBEDDED_HEADERS "")
foreach(header IN LISTS kernel_headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(REGEX REPLACE "^(include|src|cuda)/(.*)" "\\2" name ${header})
  string(APPEND CAYLEY_EMBEDDED_HEADERS "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
string(SHA256 CAYLEY_HEADERS_DIGEST "${CAYLEY_EMBEDDED_HEADERS}")
configure_file(jit/embedded.hpp.in jit/embedded.hpp @ONLY)

target_sources(cayley PRIVATE ${sources})
target_include_directories(cayley PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cayley PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::nvrtc ${CMAKE_DL_LIBS})
set_target_properties(cayley PROPERTIES CUDA_RUNTIME_LIBRARY None)
# Warning 445 is a false alarm about any lambda with a template parameter and no captures.
target_compile_options(cayley PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=445>")
