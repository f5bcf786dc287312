# A project that builds batten as a part of itself, by the route that ROUTE names.
cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

if(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${BATTEN_SOURCE} batten)
else()
  include(FetchContent)
  FetchContent_Declare(batten SOURCE_DIR ${BATTEN_SOURCE})
  FetchContent_MakeAvailable(batten)
endif()

if(TARGET batten_suite)
  message(FATAL_ERROR "batten added its tests to another project")
endif()

add_executable(app ${BATTEN_SOURCE}/examples/find_package/main.cpp)
target_link_libraries(app PRIVATE batten::batten batten::reference)
