add_library(batten_grid_csv_io STATIC cells.cpp columns.cpp csv.cpp names.cpp rows.cpp table.cpp)
target_link_libraries(batten_grid_csv_io PUBLIC batten_example_files)
batten_set_flags(batten_grid_csv_io)

add_executable(batten_grid_csv check.cpp digits.cpp grid.cpp main.cpp map.cpp)
target_link_libraries(batten_grid_csv PRIVATE batten_example_common batten_grid_csv_io)
batten_set_flags(batten_grid_csv)
