find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

option(BATTEN_HOST_LAUNCHER "Also run the suite with the kernels on the host, under sanitizers" ON)

# Compiled once, and linked with the real library and with the host launcher's.
add_library(batten_suite OBJECT
    core/caches_test.cpp
    core/copy_test.cpp
    core/cores_test.cpp
    core/executor_test.cpp
    core/numbers_test.cpp
    core/points_test.cpp
    core/shared_library_test.cpp
    core/sort_test.cpp
    core/view_test.cpp
    image/api_test.cpp
    image/channels_test.cpp
    image/random_test.cpp
    interpolate/adjoint_test.cpp
    interpolate/api_test.cpp
    interpolate/curve_test.cpp
    interpolate/delaunay_test.cpp
    interpolate/griddata_test.cpp
    interpolate/neighbors_test.cpp
    interpolate/rbf_test.cpp
    interpolate/regular_grid_test.cpp
    interpolate/search_test.cpp
    interpolate/stars_test.cpp
    interpolate/threads_test.cpp
    ndimage/adjoint_test.cpp
    ndimage/api_test.cpp
    ndimage/bad_input_test.cpp
    ndimage/batched_test.cpp
    ndimage/blocks_test.cpp
    ndimage/channels_test.cpp
    ndimage/gather_test.cpp
    ndimage/labels_test.cpp
    ndimage/large_test.cpp
    ndimage/line_filter_test.cpp
    ndimage/memory_test.cpp
    ndimage/physical_test.cpp
    ndimage/planes_test.cpp
    ndimage/position_gradient_test.cpp
    ndimage/progress_test.cpp
    ndimage/random_test.cpp
    ndimage/region_test.cpp
    ndimage/reports_test.cpp
    ndimage/sampling_rules_test.cpp
    ndimage/scipy_cases_test.cpp
    ndimage/special_values_test.cpp
    ndimage/spline_test.cpp
    nufft/accuracy_test.cpp
    nufft/api_test.cpp
    nufft/cpu_test.cpp
    nufft/gradient_test.cpp
    nufft/sense_test.cpp
    reference/image_test.cpp
    reference/matchers_test.cpp
    reference/reference_test.cpp
    reference/scattered_test.cpp
    robustness/concurrency_test.cpp
    robustness/float_mode_test.cpp
    robustness/out_of_memory_test.cpp
    robustness/properties_test.cpp
    robustness/soak_test.cpp
    support/every_call.cpp
    support/every_nufft_call.cpp
    support/scipy_cases.cpp
    support/scrambled.cpp
    support/test_array.cpp)
target_include_directories(batten_suite PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_features(batten_suite PUBLIC cxx_std_20)
target_compile_definitions(batten_suite PRIVATE BATTEN_TEST_DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_compile_options(batten_suite PRIVATE -O1)
# The reference is not among these, since its solvers would be instantiated again in every file.
target_precompile_headers(batten_suite PRIVATE <gtest/gtest.h> <batten/batten.hpp> <Eigen/Core> <random>)
target_link_libraries(batten_suite PUBLIC Eigen3::Eigen GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
batten_set_flags(batten_suite)

add_executable(batten_tests)
target_link_libraries(batten_tests PRIVATE batten_suite batten::batten)
batten_set_flags(batten_tests)
if(batten_has_cuda)
  target_sources(batten_tests PRIVATE ndimage/bytes_test.cpp ndimage/device_test.cu robustness/device_soak_test.cu
                                      robustness/graph_test.cpp robustness/stream_test.cpp support/card.cpp)
  target_link_libraries(batten_tests PRIVATE CUDA::cudart_static)
endif()
add_test(NAME suite COMMAND batten_tests)

if(BATTEN_HOST_LAUNCHER)
  add_subdirectory(host_launcher)
endif()

# Every header in one file, so that no two subjects can claim one name. The host launcher's
# primitives let a plain C++ compiler read the kernels too.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/src/*.hpp
     ${PROJECT_SOURCE_DIR}/kernels/*.hpp ${PROJECT_SOURCE_DIR}/kernels/*.cuh)
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT every_header.cpp CONTENT "${includes}")
add_library(batten_every_header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp)
target_include_directories(batten_every_header PRIVATE host_launcher ${PROJECT_SOURCE_DIR})
target_compile_definitions(batten_every_header PRIVATE BATTEN_HAS_CUDA=1)
target_link_libraries(batten_every_header PRIVATE batten::batten Eigen3::Eigen)
batten_set_flags(batten_every_header)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers)

add_test(NAME compile_errors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_compile_errors ${CMAKE_CXX_COMPILER})
if(batten_has_cuda)
  add_test(NAME plain_nvcc COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --Werror=all-warnings -Wno-deprecated-gpu-targets
                                   -I${PROJECT_SOURCE_DIR}/include -c ${CMAKE_CURRENT_SOURCE_DIR}/package/plain_nvcc.cu)
endif()

add_subdirectory(manual)

if(BATTEN_INSTALL)
  add_test(NAME installed_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check install ${PROJECT_BINARY_DIR})
  add_test(NAME harness COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check harness ${PROJECT_BINARY_DIR})
endif()

foreach(check components cuda_version nvcc_probe)
  add_test(NAME package_${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_${check})
  set_tests_properties(package_${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(BATTEN_DEMO)
  add_executable(batten_demo_tests examples/csv_test.cpp examples/io_test.cpp)
  target_include_directories(batten_demo_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(batten_demo_tests PRIVATE batten_example_files batten_grid_csv_io GTest::gtest_main)
  batten_set_flags(batten_demo_tests)
  add_test(NAME demo_files COMMAND batten_demo_tests)
  add_test(NAME demo COMMAND batten_demo)
  add_test(NAME reconstruct COMMAND batten_reconstruct)
  add_test(NAME resample_ct COMMAND batten_resample_ct)
  add_test(NAME resize COMMAND batten_resize)
  add_test(NAME spline_kernel COMMAND batten_spline_kernel)
  set(grid_soundings batten_grid_csv ${PROJECT_SOURCE_DIR}/examples/grid_csv/soundings.csv --check)
  add_test(NAME grid_csv COMMAND ${grid_soundings})
  add_test(NAME grid_csv_natural COMMAND ${grid_soundings} --method natural --picture natural.png)
  add_test(NAME grid_csv_rbf COMMAND ${grid_soundings} --method rbf --smoothing 1 --width 200 --picture rbf.png)
endif()

if(BATTEN_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -rs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # The longest test starts first, so that it does not end up running alone.
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python COST 1000)
  set(BATTEN_TEST_PILLOW12 "" CACHE PATH "A folder that holds Pillow 12.3, to compare with as well")
  if(BATTEN_TEST_PILLOW12)
    add_test(NAME python_pillow12 COMMAND ${Python_EXECUTABLE} -m pytest -q -k "not opencv" python/tests/test_image_against_libraries.py
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(python_pillow12 PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python:${BATTEN_TEST_PILLOW12})
  endif()
endif()
