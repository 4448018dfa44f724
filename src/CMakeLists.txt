find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(CAYLEY_CUDA)
  list(FILTER sources EXCLUDE REGEX "without_cuda\\.cpp$")
endif()

add_library(cayley ${sources})
add_library(cayley::cayley ALIAS cayley)
cayley_set_warnings(cayley)
target_compile_features(cayley PUBLIC cxx_std_20)
target_include_directories(cayley
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cayley PRIVATE Threads::Threads cayley::lapack)

# The checks need NaN, whatever a parent's flags say, and double-double arithmetic needs each rounding to happen where
# it is written. Nothing reads errno after a math function, and without it their loops vectorise.
target_compile_options(cayley PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-fno-semantic-interposition>")
# Nor does anything read the floating-point flags, and without them loops with conditions vectorise.
set_source_files_properties(cpu/loops.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

set_target_properties(cayley PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  DEFINE_SYMBOL ""
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
