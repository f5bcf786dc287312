add_executable(batten_resize main.cpp settings.cpp test_card.cpp)
target_link_libraries(batten_resize PRIVATE batten::batten batten::reference batten_demo_picture)
batten_set_flags(batten_resize)
