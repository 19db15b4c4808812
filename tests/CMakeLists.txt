# Each source here is a GoogleTest program of the same name.
find_package(GTest REQUIRED)

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(test_options INTERFACE -Wall -Wextra -Wpedantic -O0)
target_link_libraries(test_options INTERFACE tensel::tensel GTest::gtest_main)
if(TENSEL_SANITIZE OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(test_options INTERFACE TENSEL_TEST_SANITIZED)
endif()

# Headers take most of a test's time to compile. A compiler cache works better without this.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  file(CONFIGURE OUTPUT headers.cpp CONTENT "")
  add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
  target_link_libraries(test_headers PRIVATE test_options)
  target_precompile_headers(test_headers PRIVATE <gtest/gtest.h> <tensel/tensel.h>)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${test_sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_options)
  if(TARGET test_headers)
    target_precompile_headers(${name} REUSE_FROM test_headers)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_libraries(math_test PRIVATE tensel::kernel_options)
set_source_files_properties(math_test.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(threads_test PRIVATE OpenMP::OpenMP_CXX)
set_source_files_properties(threads_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
tensel_add_operators(own_operators_test own_operators.yaml)

if(NOT TENSEL_CUDA)
  add_subdirectory(fuzz/operators)
endif()

# Never built: it tells clang-tidy how to read the sources that other scripts compile.
file(GLOB built_elsewhere CONFIGURE_DEPENDS fuzz/*.cpp packaging/consumer/*.cpp)
add_library(built_elsewhere OBJECT EXCLUDE_FROM_ALL ${built_elsewhere})
tensel_add_operators(built_elsewhere packaging/consumer/myops.yaml)
if(TENSEL_PYTHON_MODULE)
  target_sources(built_elsewhere PRIVATE ${PROJECT_SOURCE_DIR}/src/python/extension/module.cpp)
  target_compile_definitions(built_elsewhere PRIVATE TENSEL_MODULE="myops" TENSEL_INIT=PyInit_myops)
  target_link_libraries(built_elsewhere PRIVATE Python::Module)
endif()
