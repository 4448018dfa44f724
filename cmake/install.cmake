# What find_package(cayley) and pkg-config read, and the archive that cpack makes. All of it may be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cayley)
get_target_property(CAYLEY_LIBRARY_TYPE cayley TYPE)

install(TARGETS cayley EXPORT cayley-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/cayley TYPE INCLUDE)
install(EXPORT cayley-targets NAMESPACE cayley:: DESTINATION ${package_folder})

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/cayley-config.cmake.in cayley-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(cayley-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cayley-config.cmake ${PROJECT_BINARY_DIR}/cayley-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/cayley-lapack.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE CAYLEY_PC_INCLUDEDIR)
set(CAYLEY_PC_LIBS "")
if(CAYLEY_LIBRARY_TYPE STREQUAL "STATIC_LIBRARY")
  set(CAYLEY_PC_LIBS "-llapacke -lopenblas -pthread")
  if(CAYLEY_CUDA)
    string(APPEND CAYLEY_PC_LIBS " -L${CUDAToolkit_LIBRARY_DIR} -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR}")
    get_target_property(libraries cayley LINK_LIBRARIES)
    list(FILTER libraries INCLUDE REGEX "::(cu|nvrtc)")
    list(TRANSFORM libraries REPLACE "^.*::" " -l")
    string(APPEND CAYLEY_PC_LIBS ${libraries})
  endif()
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/cayley.pc.in cayley.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cayley.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build")
  include(CPack)
endif()
