if(NOT TARGET batten::reference)
  message(FATAL_ERROR "The demo checks its result against batten::reference, which needs Eigen")
endif()
find_package(PNG REQUIRED)

add_library(batten_demo_io STATIC io/file.cpp io/input.cpp io/npy.cpp io/npy_header.cpp io/png.cpp)
target_include_directories(batten_demo_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(batten_demo_io PUBLIC batten::batten PNG::PNG)
batten_set_flags(batten_demo_io)

add_library(batten_demo_picture STATIC picture.cpp)
target_link_libraries(batten_demo_picture PUBLIC batten_demo_io)
batten_set_flags(batten_demo_picture)

add_executable(batten_demo arguments.cpp main.cpp phantom.cpp zoom_check.cpp zoom_job.cpp)
target_link_libraries(batten_demo PRIVATE batten::batten batten::reference batten_demo_picture)
batten_set_flags(batten_demo)
