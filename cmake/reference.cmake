# Defines batten::reference, the header-only oracle, if Eigen is there. Nothing else needs Eigen.
find_package(Eigen3 QUIET NO_MODULE GLOBAL)
if(TARGET Eigen3::Eigen AND NOT TARGET batten::reference)
  add_library(batten::reference INTERFACE IMPORTED GLOBAL)
  target_link_libraries(batten::reference INTERFACE batten::batten Eigen3::Eigen)
  # It follows SciPy's roundings, so the compiler must not fuse its arithmetic.
  target_compile_options(batten::reference INTERFACE
      $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
      $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-ffp-contract=off>)
endif()
