# libFuzzer targets. What they call is compiled again, for the CPU, under AddressSanitizer and UBSan.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "BATTEN_FUZZ needs Clang, and CMAKE_CXX_COMPILER is ${CMAKE_CXX_COMPILER}")
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PNG REQUIRED)

set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)

set(sources ${batten_host_sources})
list(FILTER sources INCLUDE REGEX "^src/(core|interpolate)/")
list(APPEND sources
    examples/common/file.cpp
    examples/common/input.cpp
    examples/common/npy.cpp
    examples/common/npy_header.cpp
    examples/common/png.cpp
    examples/grid_csv/cells.cpp
    examples/grid_csv/columns.cpp
    examples/grid_csv/names.cpp
    examples/grid_csv/csv.cpp
    examples/grid_csv/rows.cpp
    examples/grid_csv/table.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)

add_library(batten_fuzzed STATIC ${sources})
target_include_directories(batten_fuzzed PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/examples)
target_compile_features(batten_fuzzed PUBLIC cxx_std_20)
target_compile_definitions(batten_fuzzed PUBLIC BATTEN_HAS_CUDA=0 _GLIBCXX_ASSERTIONS)
target_compile_options(batten_fuzzed PUBLIC -O1 -g1 ${sanitizers})
target_link_options(batten_fuzzed PUBLIC ${sanitizers})
target_link_libraries(batten_fuzzed PUBLIC Eigen3::Eigen PNG::PNG Threads::Threads)
batten_set_flags(batten_fuzzed)

add_custom_target(batten_fuzzers)
foreach(name csv delaunay npy png)
  add_executable(batten_fuzz_${name} ${name}_fuzzer.cpp)
  target_link_libraries(batten_fuzz_${name} PRIVATE batten_fuzzed)
  batten_set_flags(batten_fuzz_${name})
  add_dependencies(batten_fuzzers batten_fuzz_${name})
endforeach()

# This file is mostly the reference's exact arithmetic, whose paths would only slow the search.
set_source_files_properties(delaunay_fuzzer.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer)
