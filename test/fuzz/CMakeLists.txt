# The parsers under any input. inputs/ holds the fuzzer's seeds, and whatever once failed.
add_library(cayley-fuzz-checks OBJECT load.cpp fuzzer.cpp)
target_link_libraries(cayley-fuzz-checks PUBLIC cayley::cayley)
cayley_set_warnings(cayley-fuzz-checks)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(cayley-fuzz)
  target_link_libraries(cayley-fuzz PRIVATE cayley-fuzz-checks)
  target_link_options(cayley-fuzz PRIVATE -fsanitize=fuzzer)
  # The checks' own branches would only distract the search.
  target_compile_options(cayley-fuzz-checks PRIVATE -fno-sanitize=fuzzer-no-link)
else()
  target_compile_options(cayley-fuzz-checks PRIVATE -O0)
endif()

add_executable(cayley-fuzz-replay replay.cpp)
target_link_libraries(cayley-fuzz-replay PRIVATE cayley-fuzz-checks)
target_compile_options(cayley-fuzz-replay PRIVATE -O0)
cayley_set_warnings(cayley-fuzz-replay)
file(GLOB inputs CONFIGURE_DEPENDS inputs/*/*)
add_test(NAME fuzz-inputs COMMAND cayley-fuzz-replay ${inputs})
