# All that a user's program needs.
set(CMAKE_CXX_STANDARD 20)

# Each example checks its own result, and so is a test too.
function(add_example name)
  file(GLOB source ${name}.cpp ${name}.cu)
  add_executable(example-${name} ${source})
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

if(CAYLEY_CUDA)
  add_example(own_kernel CUDA::cudart)
  # nvcc's host compiler has older run-time libraries than Cayley needs, so it cannot do the link.
  set_target_properties(example-own_kernel PROPERTIES CUDA_RUNTIME_LIBRARY None LINKER_LANGUAGE CXX)
  set_tests_properties(example-own_kernel PROPERTIES SKIP_RETURN_CODE 77)
endif()

set_tests_properties(example-digits example-principal_components PROPERTIES SKIP_RETURN_CODE 77)
