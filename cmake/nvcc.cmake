# Finds and tries nvcc. CMake's check_language() will not do: it reports a broken nvcc as a missing
# one, and ignores CMAKE_CUDA_HOST_COMPILER and CMAKE_CUDA_FLAGS, which are how users mend one.

# Sets `result` to nvcc's command, as a list, or to a false value. It looks where CMake does.
function(batten_find_nvcc result)
  if(CMAKE_CUDA_COMPILER)
    separate_arguments(arguments UNIX_COMMAND "${CMAKE_CUDA_COMPILER_ARG1}")
    set(batten_command ${CMAKE_CUDA_COMPILER} ${arguments})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    get_filename_component(program "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS arguments)
    separate_arguments(arguments UNIX_COMMAND "${arguments}")
    set(batten_command ${program} ${arguments})
    if(NOT program)
      set(batten_command "$ENV{CUDACXX}")  # It does not exist, which the probe will say.
    endif()
  else()
    find_program(batten_command nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
  endif()
  set(${result} "${batten_command}" PARENT_SCOPE)
endfunction()

# Sets `result` to the flags, host compiler and architectures that CMake will give nvcc.
function(batten_nvcc_options result)
  if(DEFINED CMAKE_CUDA_FLAGS)
    separate_arguments(options UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
  else()
    separate_arguments(options UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS_INIT}")
  endif()

  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND options "-ccbin=$ENV{CUDAHOSTCXX}")
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND options "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
  endif()

  set(architectures "$ENV{CUDAARCHS}")
  if(DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  foreach(architecture IN LISTS architectures)
    if(architecture MATCHES "^[1-9][0-9]+[a-z]?")  # And not a word, such as native.
      list(APPEND options -gencode=arch=compute_${CMAKE_MATCH_0},code=compute_${CMAKE_MATCH_0})
    endif()
  endforeach()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# Stops, and quotes nvcc, unless it can build a small C++20 program.
function(batten_probe_nvcc nvcc)
  batten_nvcc_options(options)
  set(command ${nvcc} ${options} -std=c++20 probe.cu -o probe)
  if("${command}" STREQUAL "${BATTEN_PASSED_PROBE}")
    return()
  endif()

  set(folder ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe)
  file(WRITE ${folder}/probe.cu "__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n")
  execute_process(COMMAND ${command} WORKING_DIRECTORY ${folder}
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    if(status MATCHES "^[0-9]+$")
      set(status "Exit status ${status}")
    endif()
    list(JOIN command " " line)
    # CMake does not wrap lines that are indented.
    string(REPLACE "\n" "\n  " quotation "  ${line}\n${output}${status}")
    message(FATAL_ERROR
            "batten: nvcc cannot build a small program:\n${quotation}\n"
            "CUDACXX chooses another nvcc, CUDAHOSTCXX its host compiler and CUDAARCHS the cards. "
            "To build for the CPU alone, set BATTEN_CUDA=OFF: with -D for CMake, or in the "
            "environment for pip.")
  endif()
  set(BATTEN_PASSED_PROBE "${command}" CACHE INTERNAL "The last probe of nvcc that passed")
endfunction()

# Probes the command from batten_find_nvcc(), and makes it the one that enable_language() takes.
# One that fails is not cached, so that the next run looks again.
function(batten_choose_nvcc nvcc)
  if(CMAKE_CUDA_COMPILER_LOADED)
    return()  # An enclosing project has enabled CUDA.
  endif()
  batten_probe_nvcc("${nvcc}")
  if(CMAKE_CUDA_COMPILER)
    return()
  endif()
  # Either may be a NOTFOUND from check_language().
  unset(CMAKE_CUDA_COMPILER CACHE)
  unset(CMAKE_CUDA_COMPILER PARENT_SCOPE)
  # CMake reads CUDACXX itself, but would prefer an nvcc beside the C++ compiler to the one on PATH.
  if("$ENV{CUDACXX}" STREQUAL "")
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler")
  endif()
endfunction()
