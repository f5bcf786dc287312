add_executable(batten_reconstruct check.cpp head.cpp main.cpp settings.cpp slices.cpp solver.cpp spokes.cpp)
target_link_libraries(batten_reconstruct PRIVATE batten::batten batten::reference batten_demo_io)
batten_set_flags(batten_reconstruct)
