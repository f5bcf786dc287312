find_package(CLI11 REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)

add_library(batten_example_files STATIC file.cpp input.cpp npy.cpp npy_header.cpp picture.cpp png.cpp)
target_include_directories(batten_example_files PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(batten_example_files PUBLIC batten::batten PNG::PNG)
batten_set_flags(batten_example_files)

add_library(batten_example_common INTERFACE)
target_link_libraries(batten_example_common INTERFACE batten_example_files batten::reference CLI11::CLI11)
# The library does the work, so optimising the examples further would only slow their build.
target_compile_options(batten_example_common INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
