# A program of its own, because it replaces operator new.
add_executable(cayley-allocation-tests allocation_test.cpp operations.cpp scene.cpp trial.cpp)
target_include_directories(cayley-allocation-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cayley-allocation-tests PRIVATE cayley-test-support)
target_compile_options(cayley-allocation-tests PRIVATE -O0)
cayley_set_warnings(cayley-allocation-tests)
add_test(NAME allocation COMMAND cayley-allocation-tests)
