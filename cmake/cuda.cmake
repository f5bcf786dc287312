# Decides whether to build the CUDA back end, and sets batten_has_cuda.

include(${CMAKE_CURRENT_LIST_DIR}/nvcc.cmake)

set(batten_has_cuda OFF)
string(TOUPPER "${BATTEN_CUDA}" batten_cuda_choice)
if(batten_cuda_choice)
  batten_find_nvcc(batten_nvcc)
  if(batten_nvcc)
    set(batten_has_cuda ON)
  elseif(NOT batten_cuda_choice STREQUAL "AUTO")
    message(FATAL_ERROR "batten: BATTEN_CUDA is ON, but nvcc was not found. "
                        "Put it on PATH or set CUDACXX.")
  endif()
endif()

if(batten_has_cuda)
  set(batten_chooses_architectures OFF)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
    set(batten_chooses_architectures ON)
    # Machine code for Ampere, Ada and Hopper. Other cards from Turing on compile the PTX.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
  endif()
  batten_choose_nvcc("${batten_nvcc}")
  enable_language(CUDA)
  if(batten_chooses_architectures AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    list(PREPEND CMAKE_CUDA_ARCHITECTURES 60-virtual)  # Pascal and Volta, which CUDA 13 dropped.
  endif()
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.9)
    message(WARNING "batten: use CUDA 12.9 or later. No older toolkit's build has passed the tests "
                    "on a GPU, and 12.1 has miscompiled its code.")
  endif()
  find_package(CUDAToolkit REQUIRED GLOBAL)
  message(STATUS "batten: CUDA ${CUDAToolkit_VERSION} back end for ${CMAKE_CUDA_ARCHITECTURES}")
elseif(batten_cuda_choice)
  message(STATUS "batten: no CUDA back end, since nvcc was not found on PATH or in CUDACXX")
else()
  message(STATUS "batten: no CUDA back end, since BATTEN_CUDA is OFF")
endif()
