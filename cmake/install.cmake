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
