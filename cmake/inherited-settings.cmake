# Undoes the settings of a user or a parent project that would break the library. The parent's own targets keep them.

# The sources have private names in common, and the kernels need no device link.
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF)

string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" suffixes)
list(TRANSFORM suffixes PREPEND _)
foreach(suffix IN ITEMS "" ${suffixes})
  string(REGEX REPLACE "--?(use_fast_math|ftz[= ]true|prec-(div|sqrt)[= ]false)" ""
    CMAKE_CUDA_FLAGS${suffix} "${CMAKE_CUDA_FLAGS${suffix}}")
  # Both compilers must lay out the standard containers alike.
  string(REGEX MATCHALL " -D_GLIBCXX_[^ ]+" layout " ${CMAKE_CXX_FLAGS${suffix}}")
  string(APPEND CMAKE_CUDA_FLAGS${suffix} ${layout})
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)

  # The parent's headers could have the names of ours.
  set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")

  # Its options are meant for its own compiler, and nvcc misreads some, such as -Werror. So nvcc gets only the macros.
  get_directory_property(options COMPILE_OPTIONS)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS
    "$<FILTER:$<1:${options}>,INCLUDE,$<IF:$<COMPILE_LANGUAGE:CXX>,.,^-D>>")

  # The last flag counts. That also undoes those of add_definitions, which CMake gives no way to read.
  remove_definitions(-Werror)
  add_compile_options(-w -frtti -fvisibility=default
    -std=c++$<IF:$<COMPILE_LANGUAGE:CXX>,${CMAKE_CXX_STANDARD},${CMAKE_CUDA_STANDARD}>
    $<$<COMPILE_LANGUAGE:CUDA>:-fno-fast-math>)
endif()
