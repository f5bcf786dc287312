cmake_minimum_required(VERSION 3.25)

file(STRINGS include/batten/version.hpp batten_version REGEX "^#define BATTEN_VERSION_")
list(TRANSFORM batten_version REPLACE ".* " "")
list(JOIN batten_version "." batten_version)
project(batten VERSION ${batten_version} LANGUAGES CXX
        DESCRIPTION "Moves data between grids and points, on a GPU or a CPU")

set(BATTEN_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set_property(CACHE BATTEN_CUDA PROPERTY STRINGS AUTO ON OFF)
option(BATTEN_FFTW "Use FFTW, which is under the GPL, for the NUFFT on the CPU" OFF)
option(BATTEN_WERROR "Treat compiler warnings as errors" OFF)
option(BATTEN_BENCHMARKS "Build the programs in bench/" OFF)
option(BATTEN_DEMO "Build the demo and the other example programs" OFF)
option(BATTEN_FUZZ "Build the fuzzers in tests/fuzz/, which need Clang" OFF)
option(BATTEN_PYTHON "Build the Python module" OFF)
option(BATTEN_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/cpu_libraries.cmake)
include(cmake/flags.cmake)
find_package(Threads REQUIRED)

set(batten_host_sources
    src/core/algorithms.cpp
    src/core/caches.cpp
    src/core/copy.cpp
    src/core/cores.cpp
    src/core/cpu_rows.cpp
    src/core/cpu_sort.cpp
    src/core/dense_solver.cpp
    src/core/executor.cpp
    src/core/fixed_sums.cpp
    src/core/heartbeat.cpp
    src/core/host_memory.cpp
    src/core/lifetimes.cpp
    src/core/nvidia_packages.cpp
    src/core/parallel.cpp
    src/core/point_arrays.cpp
    src/core/shape.cpp
    src/core/staging.cpp
    src/core/storage.cpp
    src/core/uploads.cpp
    src/core/views.cpp
    src/core/workers.cpp
    src/image/arguments.cpp
    src/image/cpu_resize.cpp
    src/image/opencv_stages.cpp
    src/image/opencv_taps.cpp
    src/image/pillow_stages.cpp
    src/image/pillow_taps.cpp
    src/image/resize.cpp
    src/image/tables.cpp
    src/image/taps.cpp
    src/image/torch_stages.cpp
    src/interpolate/adjoint.cpp
    src/interpolate/arguments.cpp
    src/interpolate/axis_points.cpp
    src/interpolate/band_solver.cpp
    src/interpolate/columns.cpp
    src/interpolate/cpu_tree.cpp
    src/interpolate/curve_calculus.cpp
    src/interpolate/curve_evaluation.cpp
    src/interpolate/curve_fit.cpp
    src/interpolate/delaunay.cpp
    src/interpolate/derivatives.cpp
    src/interpolate/fitted_curve.cpp
    src/interpolate/fitted_grid.cpp
    src/interpolate/geometry.cpp
    src/interpolate/griddata.cpp
    src/interpolate/growth.cpp
    src/interpolate/insert_on_threads.cpp
    src/interpolate/kd_tree.cpp
    src/interpolate/mesh_storage.cpp
    src/interpolate/natural.cpp
    src/interpolate/point_set.cpp
    src/interpolate/query_batches.cpp
    src/interpolate/raster_passes.cpp
    src/interpolate/rbf.cpp
    src/interpolate/regular_grid.cpp
    src/interpolate/staged_numbers.cpp
    src/interpolate/surface.cpp
    src/interpolate/weights.cpp
    src/ndimage/adjoint.cpp
    src/ndimage/affine_map.cpp
    src/ndimage/argmax.cpp
    src/ndimage/arguments.cpp
    src/ndimage/backends.cpp
    src/ndimage/block_plan.cpp
    src/ndimage/clipping.cpp
    src/ndimage/cpu_axis_pass.cpp
    src/ndimage/cpu_gather.cpp
    src/ndimage/cpu_gather_gradient.cpp
    src/ndimage/cpu_gather_high_order.cpp
    src/ndimage/cpu_gather_low_order.cpp
    src/ndimage/cpu_line_filter.cpp
    src/ndimage/cpu_position_derivative.cpp
    src/ndimage/cpu_scatter.cpp
    src/ndimage/cpu_sweep.cpp
    src/ndimage/filter.cpp
    src/ndimage/gaussian.cpp
    src/ndimage/holes.cpp
    src/ndimage/labels.cpp
    src/ndimage/line_operation.cpp
    src/ndimage/line_passes.cpp
    src/ndimage/line_rule.cpp
    src/ndimage/line_taps.cpp
    src/ndimage/map_arrays.cpp
    src/ndimage/operation.cpp
    src/ndimage/passes.cpp
    src/ndimage/physical.cpp
    src/ndimage/pipeline.cpp
    src/ndimage/position_derivative.cpp
    src/ndimage/region.cpp
    src/ndimage/rescale.cpp
    src/ndimage/rotate.cpp
    src/ndimage/sampler.cpp
    src/ndimage/scatter.cpp
    src/ndimage/separable.cpp
    src/ndimage/separable_spreading.cpp
    src/ndimage/spline.cpp
    src/ndimage/streaming.cpp
    src/ndimage/task.cpp
    src/ndimage/transform.cpp
    src/ndimage/warp.cpp
    src/ndimage/zoom.cpp
    src/nufft/arguments.cpp
    src/nufft/cpu_fft.cpp
    src/nufft/cpu_gridding.cpp
    src/nufft/cpu_points.cpp
    src/nufft/cpu_schedule.cpp
    src/nufft/density.cpp
    src/nufft/derivatives.cpp
    src/nufft/design.cpp
    src/nufft/gridder.cpp
    src/nufft/gridding_engine.cpp
    src/nufft/line_fft.cpp
    src/nufft/mode_engine.cpp
    src/nufft/mode_grid.cpp
    src/nufft/nufft.cpp
    src/nufft/prolate.cpp
    src/nufft/sense.cpp
    src/nufft/toeplitz.cpp
    src/nufft/type3_engine.cpp)
set(batten_unfused_kernels
    kernels/image/bytes.cu
    kernels/image/resize.cu
    kernels/interpolate/band_steps.cu
    kernels/interpolate/curve_steps.cu
    kernels/interpolate/insert_3d.cu
    kernels/interpolate/mesh_steps.cu
    kernels/interpolate/neighbor_steps.cu
    kernels/interpolate/point_steps.cu
    kernels/interpolate/search_steps.cu
    kernels/interpolate/value_steps.cu)
set(batten_kernel_sources
    ${batten_unfused_kernels}
    kernels/core/copy.cu
    kernels/core/fixed_sums.cu
    kernels/interpolate/adjoint_steps.cu
    kernels/interpolate/grid_steps.cu
    kernels/interpolate/rbf.cu
    kernels/interpolate/rounds.cpp
    kernels/interpolate/stars.cu
    kernels/ndimage/adjoint_steps.cu
    kernels/ndimage/axis_pass.cu
    kernels/ndimage/bricks.cu
    kernels/ndimage/fixed_pass.cu
    kernels/ndimage/fixed_point.cpp
    kernels/ndimage/gather.cu
    kernels/ndimage/gradient_gather.cu
    kernels/ndimage/label_vote.cu
    kernels/ndimage/line_filter.cu
    kernels/ndimage/nearest_gather.cu
    kernels/ndimage/pipeline_steps.cu
    kernels/ndimage/plane_pass.cu
    kernels/ndimage/point_sort.cu
    kernels/ndimage/reordering.cu
    kernels/ndimage/partitioned_gather.cu
    kernels/ndimage/position_derivative.cu
    kernels/ndimage/scatter.cu
    kernels/ndimage/short_lines.cu
    kernels/ndimage/sorted_gather.cu
    kernels/ndimage/sweep.cu
    kernels/ndimage/tie_redo.cu
    kernels/nufft/convolution.cu
    kernels/nufft/interpolate.cu
    kernels/nufft/spread.cu
    kernels/nufft/steps.cu
    src/interpolate/insert_in_rounds.cpp
    src/interpolate/stars.cpp
    src/ndimage/fixed_passes.cpp
    src/nufft/cuda_convolution.cpp
    src/nufft/cuda_fft.cpp)

add_library(batten ${batten_host_sources})
add_library(batten::batten ALIAS batten)
target_include_directories(batten
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(batten PUBLIC cxx_std_20)
target_compile_definitions(batten PRIVATE BATTEN_HAS_CUDA=$<BOOL:${batten_has_cuda}>)
target_link_libraries(batten PRIVATE Threads::Threads)
set_target_properties(batten PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR})
batten_set_flags(batten)
batten_use_cpu_libraries(batten)

if(batten_has_cuda)
  target_sources(batten PRIVATE ${batten_kernel_sources} kernels/core/contexts.cpp kernels/core/cub.cu
                                kernels/core/cufft.cpp kernels/core/cusolver.cpp kernels/core/profiler.cpp
                                kernels/core/runtime.cpp kernels/core/shared_library.cpp kernels/core/streams.cpp)
  # These two take longest by far, so each compiles its architectures side by side.
  set_source_files_properties(kernels/ndimage/gather.cu kernels/ndimage/gradient_gather.cu PROPERTIES
                              COMPILE_OPTIONS --threads=0)
  set_source_files_properties(kernels/core/shared_library.cpp PROPERTIES
                              COMPILE_DEFINITIONS BATTEN_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  # Unfused, they round as the CPU does, and so give the same cells, nearest points, factors and bytes.
  set_source_files_properties(${batten_unfused_kernels} PROPERTIES COMPILE_OPTIONS -fmad=false)
  target_link_libraries(batten PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

include(cmake/reference.cmake)

if(BATTEN_INSTALL)
  include(cmake/install.cmake)
endif()
if(BATTEN_PYTHON)
  add_subdirectory(python)
endif()
if(BATTEN_DEMO)
  add_subdirectory(examples)
endif()
if(BATTEN_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(BATTEN_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
