cmake_minimum_required(VERSION 3.25)
project(tensel VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "PyTorch's tensors as a small static C++20 library")

option(TENSEL_NATIVE "Compile the kernels for this machine's processor alone" OFF)
set(TENSEL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Generate.cmake)
include(cmake/Library.cmake)
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(examples)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
