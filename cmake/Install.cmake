# The installed package, for CMake and for pkg-config. Its folder can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tensel)
set(data_dir ${CMAKE_INSTALL_DATADIR}/tensel)
install(TARGETS tensel tensel_kernel_options EXPORT tenselTargets)
install(EXPORT tenselTargets NAMESPACE tensel:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/tensel ${TENSEL_GENERATED_DIR}/tensel TYPE INCLUDE
        FILES_MATCHING PATTERN "*.h" PATTERN "*.cuh")

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/tenselConfig.cmake.in tenselConfig.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS data_dir)
write_basic_package_version_file(tenselConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tenselConfig.cmake ${PROJECT_BINARY_DIR}/tenselConfigVersion.cmake
              cmake/Dependencies.cmake cmake/FindGeneratorPython.cmake cmake/Operators.cmake
        DESTINATION ${package_dir})

# What tensel_add_operators needs.
install(DIRECTORY codegen declarations DESTINATION ${data_dir} PATTERN __pycache__ EXCLUDE)
install(FILES src/python/binding.h src/python/casters.h src/python/interpreter.h
        DESTINATION ${data_dir}/python)
install(DIRECTORY src/python/extension DESTINATION ${data_dir}/python)

# Appends to `result` the files of the libraries that `target` links, directly or not.
function(_tensel_linked_files result target)
  get_target_property(items ${target} INTERFACE_LINK_LIBRARIES)
  get_target_property(type ${target} TYPE)
  get_target_property(is_imported ${target} IMPORTED)
  if(is_imported AND type MATCHES "^(STATIC|SHARED|UNKNOWN)_LIBRARY$")
    get_target_property(file ${target} LOCATION)
    list(APPEND ${result} ${file})
  endif()
  list(TRANSFORM items REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  foreach(item IN LISTS items)
    if(TARGET ${item})
      _tensel_linked_files(${result} ${item})
    elseif(NOT item MATCHES "^(\\$<|::@)|NOTFOUND$")
      list(APPEND ${result} ${item})
    endif()
  endforeach()
  set(${result} ${${result}} PARENT_SCOPE)
endfunction()

set(pc_libraries "")
_tensel_linked_files(pc_libraries tensel)
list(TRANSFORM pc_libraries PREPEND -l REGEX "^[a-z]")
list(TRANSFORM pc_libraries REPLACE "^(.*)/lib([^/]+)\\.(so|a)[.0-9]*$" "-L\\1;-l\\2")
list(REMOVE_DUPLICATES pc_libraries)
list(TRANSFORM CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE implicit_folders)
list(REMOVE_ITEM pc_libraries ${implicit_folders})
list(JOIN pc_libraries " " pc_libraries)
file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/tensel.pc.in tensel.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tensel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME tensel-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
