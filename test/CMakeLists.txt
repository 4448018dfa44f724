find_package(Catch2 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

# Catch2's main, and the references on Eigen. Only the references need to be fast.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(cayley-test-support STATIC ${support_sources})
target_include_directories(cayley-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cayley-test-support PUBLIC cayley::cayley Catch2::Catch2 Eigen3::Eigen Threads::Threads)
target_compile_options(cayley-test-support PRIVATE -O2)
set_source_files_properties(support/main.cpp support/random_formula.cpp PROPERTIES COMPILE_OPTIONS -O0)
cayley_set_warnings(cayley-test-support)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cayley-tests ${test_sources})
target_link_libraries(cayley-tests PRIVATE cayley-test-support ${CMAKE_DL_LIBS})
target_compile_options(cayley-tests PRIVATE -O0)
cayley_set_warnings(cayley-tests)

# Few entries, because each process pays for starting the GPU.
add_test(NAME suite COMMAND cayley-tests "~[large]~[.]")
add_test(NAME suite-large COMMAND cayley-tests "[large]")
add_test(NAME tf32-override COMMAND cayley-tests "[tf32]")
set_tests_properties(tf32-override PROPERTIES ENVIRONMENT NVIDIA_TF32_OVERRIDE=1)

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME reference COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_reference.py)
else()
  add_test(NAME reference COMMAND ${CMAKE_COMMAND} -E echo "skipped: this needs Python")
  set_tests_properties(reference PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()

add_subdirectory(process)
add_subdirectory(internal)
add_subdirectory(neighbours)
add_subdirectory(package)
add_subdirectory(allocation)
add_subdirectory(fuzz)
