add_executable(batten_demo main.cpp phantom.cpp zoom_check.cpp)
target_link_libraries(batten_demo PRIVATE batten_example_common)
batten_set_flags(batten_demo)
