# The operator fuzzer. Its table of forms is generated from the declarations.
set(forms ${CMAKE_CURRENT_BINARY_DIR}/declared_forms.cpp)
add_custom_command(OUTPUT ${forms}
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR} ${TENSEL_PYTHON} -B
          ${CMAKE_CURRENT_SOURCE_DIR}/list_forms.py ${PROJECT_SOURCE_DIR}/declarations ${forms}
  DEPENDS list_forms.py ${generator_inputs})
set_source_files_properties(${forms} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")

add_executable(fuzz_operators ${forms} compare.cpp draw.cpp main.cpp memory.cpp other_forms.cpp
               tensors.cpp trial.cpp)
target_include_directories(fuzz_operators PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(fuzz_operators PRIVATE -Wall -Wextra -Wpedantic -O1)
target_link_libraries(fuzz_operators PRIVATE tensel::tensel)
target_link_options(fuzz_operators PRIVATE LINKER:--wrap=posix_memalign,--wrap=free)
if(TENSEL_SANITIZE MATCHES thread)
  # ThreadSanitizer's operator new cannot be replaced.
  target_compile_definitions(fuzz_operators PRIVATE FUZZ_KEEPS_OPERATOR_NEW)
endif()

add_test(NAME fuzz_operators COMMAND fuzz_operators)
set_tests_properties(fuzz_operators PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
