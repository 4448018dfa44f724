find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(cayley-bench
  baselines/eigen.cpp
  case.cpp
  catalog.cpp
  input.cpp
  main.cpp
  operations/batches.cpp
  operations/decompositions.cpp
  operations/first_formula.cpp
  operations/host_products.cpp
  operations/kernel.cpp
  operations/kernels.cpp
  operations/products.cpp
  operations/random.cpp
  operations/solvers.cpp
  operations/special_products.cpp
  operations/training.cpp
  operations/transfers.cpp
  options.cpp
  report.cpp
  residual.cpp
  schedule.cpp
  timing.cpp)
target_include_directories(cayley-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cayley-bench PRIVATE
  cayley::cayley CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads)
cayley_set_warnings(cayley-bench)
# Nothing in these is timed, and their libraries are slow to optimise.
set_source_files_properties(main.cpp options.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(CAYLEY_CUDA)
  target_sources(cayley-bench PRIVATE baselines/cuda.cpp)
  target_compile_definitions(cayley-bench PRIVATE CAYLEY_BENCH_CUDA)
  target_link_libraries(cayley-bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver)
endif()

add_executable(cayley-bench-load load.cpp)
target_link_libraries(cayley-bench-load PRIVATE cayley::cayley)
cayley_set_warnings(cayley-bench-load)

add_test(NAME bench.every_operation COMMAND cayley-bench --ops all --types all --tiny --seconds 0)

add_test(NAME bench.goes_on_after_a_failing_row COMMAND cayley-bench --ops inverse --sizes 3x4,5 --seconds 0)
set_tests_properties(bench.goes_on_after_a_failing_row PROPERTIES
  PASS_REGULAR_EXPRESSION "3x4 +FAILED: inverse.*Rows: 2, failed: 1")

add_test(NAME bench.names_a_bad_size COMMAND cayley-bench --sizes 10x)
set_tests_properties(bench.names_a_bad_size PROPERTIES PASS_REGULAR_EXPRESSION "'10x' is not a size")

add_subdirectory(wide)
