cmake_minimum_required(VERSION 4.4)
project(tensel VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "PyTorch's tensors as a small static C++23 library")

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "tensel needs GCC 16 or Clang 22, or later, but ${CMAKE_CXX_COMPILER} is "
                      "version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX and use a new build folder.")
endif()
# There are no modules to find, and looking for them would preprocess every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(TENSEL_NATIVE "Compile the kernels for this machine's processor alone" OFF)
option(TENSEL_PYTHON_MODULE "Build the Python module" OFF)
option(TENSEL_CUDA "Build the CUDA back end" OFF)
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
if(TENSEL_CUDA)
  include(cmake/Cuda.cmake)
endif()
include(cmake/Install.cmake)
include(cmake/Operators.cmake)
if(TENSEL_PYTHON_MODULE)
  include(cmake/PythonModule.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(examples)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
