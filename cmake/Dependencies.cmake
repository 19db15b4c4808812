# What libtensel.a links against. The installed package runs this too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)
# Through pkg-config, as libzip's own CMake package also demands its command-line tools.
find_package(PkgConfig REQUIRED)
pkg_check_modules(tensel_zip REQUIRED QUIET IMPORTED_TARGET libzip>=1.7)
