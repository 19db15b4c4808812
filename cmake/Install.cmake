include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tensel)
install(TARGETS tensel tensel_kernel_options EXPORT tenselTargets)
install(EXPORT tenselTargets NAMESPACE tensel:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/tensel ${TENSEL_GENERATED_DIR}/tensel TYPE INCLUDE
        FILES_MATCHING PATTERN "*.h")
write_basic_package_version_file(${PROJECT_BINARY_DIR}/tenselConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tenselConfig.cmake
              ${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/tenselConfigVersion.cmake DESTINATION ${package_dir})
