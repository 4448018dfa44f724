# The package that find_package(cayley) reads.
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
  DESTINATION ${package_folder})
