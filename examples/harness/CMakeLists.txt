cmake_minimum_required(VERSION 3.25)
project(harness LANGUAGES CXX)

find_package(batten REQUIRED COMPONENTS reference)
find_package(GTest REQUIRED)

add_executable(harness main.cpp)
target_link_libraries(harness PRIVATE batten::reference GTest::gmock_main)

enable_testing()
add_test(NAME harness COMMAND harness)
