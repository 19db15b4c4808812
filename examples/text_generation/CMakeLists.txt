cmake_minimum_required(VERSION 4.4)
project(text_generation LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET example_program_support)
  add_subdirectory(../common common)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

add_library(gpt2 STATIC gpt2.cpp byte_pair.cpp)
target_link_libraries(gpt2 PUBLIC example_model_support PRIVATE PkgConfig::pcre2)

add_executable(text_generation main.cpp)
target_link_libraries(text_generation PRIVATE gpt2 example_program_support)
