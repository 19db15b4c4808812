# Runs the generator. Which files it writes depends on the declarations, so it runs while
# configuring, and the build configures again whenever one of its inputs changes.
include(${CMAKE_CURRENT_LIST_DIR}/FindGeneratorPython.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(TENSEL_GENERATED_DIR ${PROJECT_SOURCE_DIR}/generated)
else()
  set(TENSEL_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
endif()

set_property(GLOBAL PROPERTY TENSEL_GENERATOR_DIR ${PROJECT_SOURCE_DIR})
set_property(GLOBAL PROPERTY TENSEL_BINDINGS_DIR ${PROJECT_SOURCE_DIR}/src)

execute_process(
  COMMAND ${TENSEL_PYTHON} -B -m codegen --declarations ${PROJECT_SOURCE_DIR}/declarations
          --output ${TENSEL_GENERATED_DIR} --python-package ${PROJECT_SOURCE_DIR}/src/python/tensel
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE generator_status)
if(NOT generator_status EQUAL 0)
  message(FATAL_ERROR "The generator stopped at the error above.")
endif()

file(GLOB generator_inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/declarations/*.yaml
     ${PROJECT_SOURCE_DIR}/codegen/*.py ${PROJECT_SOURCE_DIR}/codegen/templates/*.j2)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator_inputs}
             ${TENSEL_GENERATED_DIR}/files.txt)

# The generated files whose paths match `pattern`.
function(tensel_generated_files result pattern)
  file(STRINGS ${TENSEL_GENERATED_DIR}/files.txt files REGEX ${pattern})
  list(TRANSFORM files PREPEND ${TENSEL_GENERATED_DIR}/)
  set(${result} ${files} PARENT_SCOPE)
endfunction()
