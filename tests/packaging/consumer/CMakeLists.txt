# A user's project. It finds an installed tensel unless TENSEL_FOLDER or TENSEL_URL is set.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

if(TENSEL_FOLDER)
  add_subdirectory(${TENSEL_FOLDER} tensel)
elseif(TENSEL_URL)
  include(FetchContent)
  FetchContent_Declare(tensel GIT_REPOSITORY ${TENSEL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tensel)
else()
  find_package(tensel 0.1 REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(add_and_sum add_and_sum.cpp)
target_link_libraries(add_and_sum PRIVATE tensel::tensel)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE tensel::tensel)
add_executable(plugin_user plugin_user.cpp)
target_link_libraries(plugin_user PRIVATE plugin)

if(OPERATORS)
  add_executable(app app.cpp)
  tensel_add_operators(app myops.yaml ${OPERATOR_OPTIONS})
endif()
