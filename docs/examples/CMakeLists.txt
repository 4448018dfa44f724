# Each example checks its own result, and so is a test too.
function(add_example name)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE cayley::cayley ${ARGN})
  cayley_set_warnings(example-${name})
  add_test(NAME example-${name} COMMAND example-${name})
endfunction()

foreach(name IN ITEMS scaled_sum matrix_vector inverse vector_function conjugate_gradients digits regression
    principal_components)
  add_example(${name})
endforeach()

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_example(kalman Eigen3::Eigen)
endif()

set_tests_properties(example-digits example-principal_components PROPERTIES SKIP_RETURN_CODE 77)
