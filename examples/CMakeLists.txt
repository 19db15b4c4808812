add_executable(first_steps first_steps.cpp)
target_link_libraries(first_steps PRIVATE tensel::tensel)
