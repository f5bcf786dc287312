find_package(benchmark REQUIRED)

add_executable(batten_bench_ndimage harness.cpp ndimage.cpp)
target_compile_definitions(batten_bench_ndimage PRIVATE BATTEN_HAS_CUDA=$<BOOL:${batten_has_cuda}>)
target_link_libraries(batten_bench_ndimage PRIVATE batten::batten benchmark::benchmark)
if(batten_has_cuda)
  target_link_libraries(batten_bench_ndimage PRIVATE CUDA::cudart_static)
endif()
batten_set_flags(batten_bench_ndimage)
