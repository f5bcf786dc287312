include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/batten)
get_target_property(batten_library_type batten TYPE)

install(TARGETS batten EXPORT batten-targets)
install(EXPORT batten-targets NAMESPACE batten:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/batten TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

configure_package_config_file(cmake/batten-config.cmake.in batten-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(batten-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/batten-config.cmake
              ${PROJECT_BINARY_DIR}/batten-config-version.cmake
              ${PROJECT_SOURCE_DIR}/cmake/reference.cmake
        DESTINATION ${package_dir})

# The pkg-config file finds the prefix from its own place, so an installed batten can be moved.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${pc_dir} OUTPUT_VARIABLE pc_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE pc_includedir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE pc_libdir)
set(pc_dependencies "")
if(batten_library_type STREQUAL "STATIC_LIBRARY")
  set(pc_dependencies -pthread)
  if(batten_has_cuda)
    string(APPEND pc_dependencies " -L\${cudalibdir} -lcudart_static -ldl -lrt")
  endif()
  if(BATTEN_FFTW)
    string(APPEND pc_dependencies " -lfftw3 -lfftw3f")
  endif()
endif()
configure_file(cmake/batten.pc.in batten.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/batten.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
endif()
