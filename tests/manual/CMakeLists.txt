# The code blocks of README.md and docs/, as tests.

find_package(Python 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python_Interpreter_FOUND)
  message(STATUS "batten: the manual's samples are not tested, since Python was not found")
  return()
endif()

if(BATTEN_PYTHON)
  add_test(NAME manual COMMAND ${Python_EXECUTABLE} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(manual PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)

function(batten_add_samples language file)
  add_custom_command(OUTPUT ${file}
      COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_tests.py ${language} ${file}
      DEPENDS pages.py write_tests.py ${PROJECT_SOURCE_DIR}/README.md ${pages} VERBATIM)
  target_sources(batten_manual_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${file})
endfunction()

add_executable(batten_manual_tests)
target_include_directories(batten_manual_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(batten_manual_tests PRIVATE batten::batten batten::reference GTest::gmock_main)
batten_set_flags(batten_manual_tests)
# A sample may leave a name unused, or define one of its page's. The library does the work, so
# optimising the samples would only slow the build.
target_compile_options(batten_manual_tests PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-O0;-Wno-shadow;-Wno-unused-parameter;-Wno-unused-variable>")
batten_add_samples(cpp samples.cpp)
if(batten_has_cuda)
  batten_add_samples(cuda device_samples.cu)
  target_link_libraries(batten_manual_tests PRIVATE CUDA::cudart_static)
endif()
add_test(NAME manual_cpp COMMAND batten_manual_tests)
