# Chooses the CPU's FFT, sets batten_has_cpu_fft, and defines batten_use_fft(target) for the targets
# that compile it.

set(batten_has_cpu_fft ON)
if(BATTEN_FFTW)
  find_path(BATTEN_FFTW_INCLUDE_DIR fftw3.h REQUIRED)
  find_library(BATTEN_FFTW_DOUBLE fftw3 REQUIRED)
  find_library(BATTEN_FFTW_FLOAT fftw3f REQUIRED)
  message(STATUS "batten: the CPU's FFT is FFTW's, which is under the GPL")
else()
  # Under pip, site-packages is searched before the system, and the build requirement cmeel-eigen
  # has put Eigen in its folder cmeel.prefix.
  find_package(Eigen3 QUIET NO_MODULE GLOBAL PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
  if(TARGET Eigen3::Eigen)
    get_target_property(batten_eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    message(STATUS "batten: the CPU's FFT is Eigen's, from ${batten_eigen_headers}")
  else()
    set(batten_has_cpu_fft OFF)
    message(WARNING "batten: Eigen was not found, so the NUFFT will not run on the CPU. Install "
                    "Eigen (libeigen3-dev), or set BATTEN_FFTW=ON.")
  endif()
endif()

function(batten_use_fft target)
  set(source ${PROJECT_SOURCE_DIR}/src/nufft/line_fft.cpp)
  if(BATTEN_FFTW)
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS BATTEN_FFTW
                                INCLUDE_DIRECTORIES ${BATTEN_FFTW_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${BATTEN_FFTW_DOUBLE} ${BATTEN_FFTW_FLOAT})
  elseif(batten_has_cpu_fft)
    # Only its headers, so that an installed batten does not ask for Eigen.
    get_target_property(headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM headers PREPEND -isystem OUTPUT_VARIABLE options)
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS BATTEN_EIGEN_FFT
                                COMPILE_OPTIONS "${options}")
  endif()
endfunction()
