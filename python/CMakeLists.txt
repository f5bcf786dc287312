find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Optimising for size, which is the default, shows in the cost of a small call. The domain keeps
# our settings of nanobind from other modules.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN batten
                    bindings/call.cpp bindings/core.cpp bindings/curves.cpp bindings/exchange.cpp
                    bindings/filters.cpp bindings/image.cpp bindings/interpolate.cpp
                    bindings/kept_array.cpp bindings/libraries.cpp bindings/mapping.cpp
                    bindings/module.cpp bindings/ndimage.cpp bindings/ndimage_arguments.cpp
                    bindings/neighbors.cpp bindings/nufft.cpp bindings/operand.cpp bindings/placement.cpp
                    bindings/regions.cpp bindings/regular_grid.cpp bindings/spline.cpp
                    bindings/task_call.cpp)
target_link_libraries(_core PRIVATE batten::batten)
target_compile_definitions(_core PRIVATE BATTEN_VERSION="${PROJECT_VERSION}")
# The module's own CUDA runtime must not meet those of other packages.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
batten_set_flags(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION batten)
else()
  # With this folder on PYTHONPATH, the package runs from the build tree.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/batten)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/batten batten/*.py*)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/batten/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
