# The compiler flags of batten's own targets. None of them reaches a user's code.
function(batten_set_flags target)
  # SciPy's bits need unfused arithmetic. Loops that round or select vectorise only if floating-point
  # operations may be assumed not to trap or set errno.
  set(host -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-trapping-math -fno-math-errno)
  # CMake 3.25.1 cannot ask nvcc for C++20 itself.
  set(device -std=c++20 --expt-relaxed-constexpr -Wno-deprecated-gpu-targets
             -Xcompiler=-Wall,-Wextra,-ffp-contract=off)
  if(BATTEN_WERROR)
    list(APPEND host -Werror)
    list(APPEND device --Werror=all-warnings -Xcompiler=-Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:${device}>")
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY None CXX_EXTENSIONS OFF)
endfunction()
