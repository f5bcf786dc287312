find_package(benchmark REQUIRED)

add_executable(batten_bench curves.cpp harness.cpp image.cpp interpolate.cpp ndimage.cpp neighbors.cpp
               nufft.cpp pipelines.cpp volumes.cpp)
target_include_directories(batten_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(batten_bench PRIVATE BATTEN_HAS_CUDA=$<BOOL:${batten_has_cuda}>)
target_link_libraries(batten_bench PRIVATE batten::batten benchmark::benchmark)
if(batten_has_cuda)
  target_link_libraries(batten_bench PRIVATE CUDA::cudart_static)
endif()
batten_set_flags(batten_bench)
