# Asks an installed batten for the components in REQUEST, and prints which ones it has.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(batten REQUIRED ${REQUEST})

foreach(component cuda nufft reference)
  if(batten_${component}_FOUND)
    list(APPEND found ${component})
  endif()
endforeach()
list(JOIN found " " found)
message(STATUS "components: [${found}]")
