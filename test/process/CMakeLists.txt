# What can only be seen from outside a process: its start, its exit, a second run, and the compiler's refusals.
foreach(program IN ITEMS first_call global_matrix wrong_device kernel_cache)
  add_executable(cayley-test-${program} ${program}.cpp)
  target_link_libraries(cayley-test-${program} PRIVATE cayley::cayley Threads::Threads)
  target_compile_options(cayley-test-${program} PRIVATE -O0)
  cayley_set_warnings(cayley-test-${program})
endforeach()

add_test(NAME first-call-in-threads COMMAND cayley-test-first_call)
add_test(NAME global-matrix COMMAND cayley-test-global_matrix)

foreach(device IN ITEMS gpu cuda:x cuda:-1 cuda:99)
  add_test(NAME wrong-device-${device} COMMAND cayley-test-wrong_device)
  set_tests_properties(wrong-device-${device} PROPERTIES ENVIRONMENT CAYLEY_DEVICE=${device})
endforeach()

# Each run finds the cache as the one before left it.
set(previous_run "")
foreach(run IN ITEMS empty filled damaged crowd)
  add_test(NAME kernel-cache-${run} COMMAND cayley-test-kernel_cache ${run})
  set_tests_properties(kernel-cache-${run} PROPERTIES
    ENVIRONMENT CAYLEY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels
    FIXTURES_REQUIRED "${previous_run}" FIXTURES_SETUP cache-${run} SKIP_RETURN_CODE 77)
  set(previous_run cache-${run})
endforeach()

# Built without a macro, the file shows that only the guarded lines are at fault.
add_library(cayley-test-misuse OBJECT misuse.cpp)
target_link_libraries(cayley-test-misuse PRIVATE cayley::cayley)
target_compile_options(cayley-test-misuse PRIVATE -O0)

function(cayley_expect_compile_error macro advice)
  add_test(NAME compile-error-${macro}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include -D${macro}
            ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(compile-error-${macro} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${advice}")
endfunction()

cayley_expect_compile_error(BRANCH_ON_SYMBOL "write select")
cayley_expect_compile_error(DIVIDE_MATRICES "write quotient.*right_divide")
cayley_expect_compile_error(MIX_PRECISIONS "cayley::cast")
cayley_expect_compile_error(ASSIGN_TO_EXPRESSION "(Expr|no viable overloaded '=')")
