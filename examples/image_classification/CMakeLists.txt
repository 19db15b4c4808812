cmake_minimum_required(VERSION 4.4)
project(image_classification LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET example_program_support)
  add_subdirectory(../common common)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libturbojpeg libpng)

add_library(resnet STATIC resnet.cpp image.cpp)
target_link_libraries(resnet PUBLIC example_model_support PRIVATE PkgConfig::codecs)

add_executable(image_classification main.cpp)
target_link_libraries(image_classification PRIVATE resnet example_program_support)
