# Installs the build in BUILD under SCRATCH and moves it, then builds and runs a user's program against that copy:
# through find_package, and through pkg-config. A build that can make an archive goes by way of that as well.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(use_with_cmake prefix)
  run(${CMAKE_CTEST_COMMAND} --build-and-test ${SCRATCH}/project ${prefix}-build
    --build-generator ${GENERATOR}
    --build-config ${CONFIG}
    --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS}
    --test-command app)
endfunction()

function(use_with_pkg_config prefix)
  find_program(pkg_config NAMES pkg-config pkgconf)
  if(NOT pkg_config)
    message(STATUS "skipped: there is no pkg-config")
    return()
  endif()
  file(GLOB_RECURSE description ${prefix}/cayley.pc)
  cmake_path(GET description PARENT_PATH folder)
  set(ENV{PKG_CONFIG_PATH} ${folder})
  execute_process(COMMAND ${pkg_config} --cflags --libs cayley OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND "${FLAGS} ${flags}")
  run(${COMPILER} -std=c++20 project/main.cpp ${flags} -Wl,-rpath,${folder}/.. -o app)
  run(${SCRATCH}/app)
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/project DESTINATION ${SCRATCH})

run(${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/moved)
use_with_cmake(${SCRATCH}/moved)
use_with_pkg_config(${SCRATCH}/moved)

if(EXISTS ${BUILD}/CPackConfig.cmake)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -C ${CONFIG} -B ${SCRATCH}/packed)
  file(GLOB archive ${SCRATCH}/packed/*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${SCRATCH}/unpacked)
  file(GLOB prefix ${SCRATCH}/unpacked/*)
  use_with_cmake(${prefix})
endif()

file(REMOVE_RECURSE ${SCRATCH})
