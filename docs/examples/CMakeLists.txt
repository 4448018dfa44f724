# Each example checks its own result, and so is a test too.
foreach(name IN ITEMS scaled_sum matrix_vector inverse vector_function conjugate_gradients digits)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE cayley::cayley)
  cayley_set_warnings(example-${name})
  add_test(NAME example-${name} COMMAND example-${name})
endforeach()

set_tests_properties(example-digits PROPERTIES SKIP_RETURN_CODE 77)
