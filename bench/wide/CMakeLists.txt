add_library(cayley-wide MODULE cayley_statements.cpp eigen_entries.cpp eigen_solvers.cpp module.cpp operands.cpp)
target_link_libraries(cayley-wide PRIVATE cayley::cayley Eigen3::Eigen)
cayley_set_warnings(cayley-wide)
set_target_properties(cayley-wide PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
