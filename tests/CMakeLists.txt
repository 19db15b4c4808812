# Each source here is a GoogleTest program of the same name.
find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${test_sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -O0)
  target_link_libraries(${name} PRIVATE tensel::tensel GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_libraries(math_test PRIVATE tensel::kernel_options)
target_compile_options(math_test PRIVATE -O1)
