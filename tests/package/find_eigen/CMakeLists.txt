# Leaves in its cache, as Eigen3_DIR, the Eigen that a C++ project finds on this machine.
cmake_minimum_required(VERSION 3.25)
project(find_eigen LANGUAGES CXX)

find_package(Eigen3 QUIET NO_MODULE)
