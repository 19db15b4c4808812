# The Python package. A build leaves it, ready to import, in python/ under the build folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(python_dir ${PROJECT_BINARY_DIR}/python)
file(GLOB python_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/python/*.cpp)
tensel_generated_files(python_bindings "^python/.*\\.cpp$")
nanobind_add_module(tensel_python NB_DOMAIN tensel NOMINSIZE NB_SUPPRESS_WARNINGS ${python_sources}
                    ${python_bindings})
set_target_properties(tensel_python PROPERTIES OUTPUT_NAME _C CXX_EXTENSIONS OFF
                      LIBRARY_OUTPUT_DIRECTORY ${python_dir}/tensel
                      INSTALL_RPATH_USE_LINK_PATH ON)  # Keeps the serial OpenBLAS once installed.
target_compile_options(tensel_python PRIVATE -Wall -Wextra -Wpedantic $<$<NOT:$<CONFIG:Debug>>:-O2>)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/python/module.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENSEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tensel_python PRIVATE tensel)
# Keeps the library's symbols to the module, so that calls to them are direct.
target_link_options(tensel_python PRIVATE LINKER:--exclude-libs,ALL)
# A RUNPATH would hide the interpreter's own search path. Under conda the module would then load
# the system's older libstdc++, and PyTorch could not be imported after it.
target_link_options(tensel_python PRIVATE LINKER:--disable-new-dtags)

# Links the files under `root` into the build's package, and installs them.
function(_tensel_add_to_package root)
  foreach(file IN LISTS ARGN)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root} OUTPUT_VARIABLE name)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${python_dir}/${folder})
    file(CREATE_LINK ${file} ${python_dir}/${name} SYMBOLIC)
    install(FILES ${file} DESTINATION ${folder} COMPONENT python EXCLUDE_FROM_ALL)
  endforeach()
endfunction()

file(GLOB_RECURSE earlier_links ${python_dir}/tensel/*.py ${python_dir}/tensel/*.pyi)
foreach(link IN LISTS earlier_links)
  if(NOT EXISTS ${link})
    file(REMOVE ${link})
  endif()
endforeach()

set(package_source ${PROJECT_SOURCE_DIR}/src/python/tensel)
file(GLOB_RECURSE written CONFIGURE_DEPENDS ${package_source}/*.py ${package_source}/*.pyi
     ${package_source}/py.typed)
tensel_generated_files(generated "^python/tensel/")
_tensel_add_to_package(${PROJECT_SOURCE_DIR}/src/python ${written})
_tensel_add_to_package(${TENSEL_GENERATED_DIR}/python ${generated})
install(TARGETS tensel_python DESTINATION tensel COMPONENT python EXCLUDE_FROM_ALL)
# The generator reads which functions are written by hand.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${written})
