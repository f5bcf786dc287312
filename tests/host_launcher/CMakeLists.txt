# The whole library again, kernels included, as plain C++ under AddressSanitizer and UBSan. This
# folder comes first on the include path, so its kernels/core/primitives.cuh hides the real one.

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

list(TRANSFORM batten_host_sources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE host_sources)
list(TRANSFORM batten_kernel_sources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_sources)
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX)
set_source_files_properties(fiber.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)

add_executable(batten_host_launcher_tests
    ${host_sources} ${kernel_sources} cub.cpp cufft.cpp cusolver.cpp fiber.cpp launcher_test.cpp
    profiler.cpp profiler_test.cpp runtime.cpp scheduler.cpp ../ndimage/bytes_test.cpp ../support/card.cpp)
target_include_directories(batten_host_launcher_tests BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(batten_host_launcher_tests PRIVATE BATTEN_HAS_CUDA=1 _GLIBCXX_ASSERTIONS)
target_compile_options(batten_host_launcher_tests PRIVATE -Og -g1 ${sanitizers})
target_precompile_headers(batten_host_launcher_tests PRIVATE
    <algorithm> <atomic> <cmath> <complex> <functional> <memory> <mutex> <optional> <span> <sstream> <vector>)
target_link_options(batten_host_launcher_tests PRIVATE ${sanitizers})
target_link_libraries(batten_host_launcher_tests PRIVATE batten_suite Threads::Threads)
batten_set_flags(batten_host_launcher_tests)
batten_use_cpu_libraries(batten_host_launcher_tests)

set(environment BATTEN_NO_POOL=1 ASAN_OPTIONS=allocator_may_return_null=1)
foreach(shard RANGE 3)
  add_test(NAME host_launcher_${shard} COMMAND batten_host_launcher_tests --gtest_filter=-*Large*)
  set_tests_properties(host_launcher_${shard} PROPERTIES
                       ENVIRONMENT "${environment};GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

# The least shared memory that any CUDA device gives a block.
add_test(NAME host_launcher_48k COMMAND batten_host_launcher_tests --gtest_filter=*Long*/cuda:*Nufft*Types1And2*/cuda:*Sense*Promises*/cuda:*PillowBytes/cuda)
set_tests_properties(host_launcher_48k PROPERTIES ENVIRONMENT "${environment};BATTEN_TEST_CARD=least")

# As many candidates in a round as a real card takes.
add_test(NAME host_launcher_wide COMMAND batten_host_launcher_tests --gtest_filter=*Delaunay*/cuda:-*Large*)
set_tests_properties(host_launcher_wide PROPERTIES ENVIRONMENT "${environment};BATTEN_TEST_CARD=sm_90")
