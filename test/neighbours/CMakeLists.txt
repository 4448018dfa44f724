# Tests that need another library's header: DLPack's or CUDA's.
add_executable(cayley-neighbour-tests dlpack_test.cpp)
target_link_libraries(cayley-neighbour-tests PRIVATE cayley-test-support)
target_compile_options(cayley-neighbour-tests PRIVATE -O0)
cayley_set_warnings(cayley-neighbour-tests)
add_test(NAME neighbours COMMAND cayley-neighbour-tests)

find_path(CAYLEY_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
find_package(Python3 COMPONENTS Interpreter)
if(CAYLEY_DLPACK_INCLUDE_DIR)
  target_include_directories(cayley-neighbour-tests SYSTEM PRIVATE ${CAYLEY_DLPACK_INCLUDE_DIR})

  add_library(cayley-round-trip MODULE round_trip.cpp)
  target_include_directories(cayley-round-trip SYSTEM PRIVATE ${CAYLEY_DLPACK_INCLUDE_DIR})
  target_link_libraries(cayley-round-trip PRIVATE cayley::cayley)
  target_compile_options(cayley-round-trip PRIVATE -O0)
  cayley_set_warnings(cayley-round-trip)
  set_target_properties(cayley-round-trip PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
if(CAYLEY_DLPACK_INCLUDE_DIR AND Python3_FOUND)
  add_test(NAME dlpack-round-trip
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/round_trip.py $<TARGET_FILE:cayley-round-trip>)
  set_tests_properties(dlpack-round-trip PROPERTIES SKIP_RETURN_CODE 77)
else()
  add_test(NAME dlpack-round-trip COMMAND ${CMAKE_COMMAND} -E echo "skipped: this needs dlpack/dlpack.h and Python")
  set_tests_properties(dlpack-round-trip PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()

if(CAYLEY_CUDA)
  target_sources(cayley-neighbour-tests PRIVATE stream_test.cpp)
  target_link_libraries(cayley-neighbour-tests PRIVATE CUDA::cudart)

  # A profiler that prints the ranges of an example.
  add_library(cayley-range-printer MODULE range_printer.cpp)
  target_link_libraries(cayley-range-printer PRIVATE CUDA::toolkit)
  cayley_set_warnings(cayley-range-printer)
  set_target_properties(cayley-range-printer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_test(NAME nvtx-ranges COMMAND example-inverse)
  set_tests_properties(nvtx-ranges PROPERTIES
    ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:cayley-range-printer>
    PASS_REGULAR_EXPRESSION "\ncayley > inverse > getrf 1000x1000\n.*\ncayley > max > gemm NN 1000x1000x1000")
endif()
