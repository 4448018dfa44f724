# Installs the build in BUILD under SCRATCH, then builds and runs a user's project against that copy.
file(REMOVE_RECURSE ${SCRATCH})

execute_process(
  COMMAND ${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${SCRATCH}/installed
  COMMAND_ERROR_IS_FATAL ANY)
# A package must work wherever it is unpacked.
file(RENAME ${SCRATCH}/installed ${SCRATCH}/prefix)

execute_process(
  COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_LIST_DIR}/project ${SCRATCH}/build
    --build-generator ${GENERATOR}
    --build-config ${CONFIG}
    --build-options -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS}
    --test-command app
  COMMAND_ERROR_IS_FATAL ANY)

file(REMOVE_RECURSE ${SCRATCH})
