# find_package/ and harness/ are projects of their own, which use an installed batten.

if(NOT TARGET batten::reference)
  message(FATAL_ERROR "The examples check their results against batten::reference, which needs Eigen")
endif()

foreach(folder common demo grid_csv reconstruct resample_ct resize spline_kernel)
  add_subdirectory(${folder})
endforeach()
