# The target `package`, which puts all that is installed into a .tar.gz and a .deb.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_VENDOR "The batten project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(back_end cpu)
if(batten_has_cuda)
  set(back_end cuda${CUDAToolkit_VERSION_MAJOR})
endif()
set(CPACK_PACKAGE_FILE_NAME batten-${PROJECT_VERSION}-${back_end}-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_DEBIAN_PACKAGE_NAME libbatten-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The headers, the library (${back_end}), and its CMake and pkg-config files.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libeigen3-dev)
if(BATTEN_FFTW)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libfftw3-dev)
endif()

include(CPack)
