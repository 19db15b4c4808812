# What libtensel.a links against. The installed package runs this too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)
# Through pkg-config, as libzip's own CMake package also demands its command-line tools.
find_package(PkgConfig REQUIRED)
pkg_check_modules(tensel_zip REQUIRED QUIET IMPORTED_TARGET libzip>=1.7)

# Debian keeps OpenBLAS's serial build in a folder of its own. It is preferred because the threaded
# builds start threads as they load, and give results that depend on how many.
find_library(TENSEL_SERIAL_OPENBLAS openblas NO_DEFAULT_PATH
             PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-serial)
if(NOT TARGET tensel::lapack)
  add_library(tensel::lapack INTERFACE IMPORTED GLOBAL)
  if(TENSEL_SERIAL_OPENBLAS)
    # Every build has the same soname, so the program must also look in that folder.
    get_filename_component(tensel_openblas_dir ${TENSEL_SERIAL_OPENBLAS} DIRECTORY)
    target_link_libraries(tensel::lapack INTERFACE ${TENSEL_SERIAL_OPENBLAS}
                          -Wl,-rpath,${tensel_openblas_dir})
  else()
    find_package(LAPACK REQUIRED)
    target_link_libraries(tensel::lapack INTERFACE ${LAPACK_LINKER_FLAGS} ${LAPACK_LIBRARIES})
  endif()
endif()
