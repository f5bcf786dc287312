# Finds the libraries of the CPU back end: Eigen, for dense systems and the FFT, and perhaps FFTW.
# Sets batten_has_cpu_fft, and defines batten_use_cpu_libraries(target) for the targets that compile
# that back end.

# Under pip, site-packages is searched before the system, and the build requirement cmeel-eigen has
# put Eigen in its folder cmeel.prefix.
find_package(Eigen3 QUIET NO_MODULE GLOBAL PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
if(TARGET Eigen3::Eigen)
  get_target_property(batten_eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
else()
  message(WARNING "batten: Eigen was not found, so an RBF fit without neighbors will not run on the "
                  "CPU, nor will the NUFFT unless BATTEN_FFTW is ON. Install Eigen (libeigen3-dev).")
endif()

set(batten_has_cpu_fft ON)
if(BATTEN_FFTW)
  find_path(BATTEN_FFTW_INCLUDE_DIR fftw3.h REQUIRED)
  find_library(BATTEN_FFTW_DOUBLE fftw3 REQUIRED)
  find_library(BATTEN_FFTW_FLOAT fftw3f REQUIRED)
  message(STATUS "batten: the CPU's FFT is FFTW's, which is under the GPL")
elseif(TARGET Eigen3::Eigen)
  message(STATUS "batten: the CPU's FFT is Eigen's, from ${batten_eigen_headers}")
else()
  set(batten_has_cpu_fft OFF)
endif()

function(batten_use_cpu_libraries target)
  set(fft ${PROJECT_SOURCE_DIR}/src/nufft/line_fft.cpp)
  set(with_eigen ${PROJECT_SOURCE_DIR}/src/core/dense_solver.cpp)
  if(BATTEN_FFTW)
    set_source_files_properties(${fft} PROPERTIES COMPILE_DEFINITIONS BATTEN_FFTW
                                INCLUDE_DIRECTORIES ${BATTEN_FFTW_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${BATTEN_FFTW_DOUBLE} ${BATTEN_FFTW_FLOAT})
  else()
    list(APPEND with_eigen ${fft})
  endif()
  if(TARGET Eigen3::Eigen)
    # Only its headers, so that an installed batten does not ask for Eigen.
    get_target_property(headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM headers PREPEND -isystem OUTPUT_VARIABLE options)
    # Eigen gets another name, or the linker would mix our inline functions with those of a program
    # whose own flags make Eigen allocate memory in another way.
    set_source_files_properties(${with_eigen} PROPERTIES COMPILE_DEFINITIONS "BATTEN_HAS_EIGEN;Eigen=batten_eigen"
                                COMPILE_OPTIONS "${options}")
  endif()
endfunction()
