add_library(cayley-wide-statements OBJECT cayley_statements.cpp module.cpp operands.cpp)
target_link_libraries(cayley-wide-statements PUBLIC cayley::cayley)
set_target_properties(cayley-wide-statements PROPERTIES POSITION_INDEPENDENT_CODE ON)
cayley_set_warnings(cayley-wide-statements)

# Eigen's side takes five minutes to compile, so it is built only when it is asked for.
add_library(cayley-wide MODULE EXCLUDE_FROM_ALL eigen_entries.cpp eigen_solvers.cpp)
target_link_libraries(cayley-wide PRIVATE cayley-wide-statements Eigen3::Eigen)
set_target_properties(cayley-wide PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
cayley_set_warnings(cayley-wide)
