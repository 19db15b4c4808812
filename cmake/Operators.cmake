# tensel_add_operators(<target> <name>.yaml [PYTHON_MODULE [<module>]])
#
# Builds the operators that the file declares into <target>, which can then include <name>.h.
# PYTHON_MODULE also builds them as the Python module <module>, by default <name>, whose CMake
# target is <module>_python. docs/own-operators.md describes the file. The target
# tensel_operator_headers writes every such header, for linters and editors.
#
# The global properties TENSEL_GENERATOR_DIR and TENSEL_BINDINGS_DIR name the folders that hold
# codegen/ with declarations/, and python/.
cmake_policy(PUSH)
cmake_policy(VERSION 4.4)

# Gives an object library or a module what generated code is compiled with. These options come after
# the user's own, so that a formula's results and speed do not depend on those.
function(_tensel_compile_generated target folder)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF
                        CXX_CLANG_TIDY "" CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${target} PRIVATE ${folder})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O2;-fno-fast-math;-w>")
  target_link_libraries(${target} PRIVATE tensel::tensel tensel::kernel_options)
endfunction()

function(_tensel_add_python_module module objects folder)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  get_property(bindings GLOBAL PROPERTY TENSEL_BINDINGS_DIR)
  set(target ${module}_python)
  Python_add_library(${target} MODULE WITH_SOABI ${folder}/sources/bindings.cpp
                     ${bindings}/python/extension/module.cpp $<TARGET_OBJECTS:${objects}>)
  add_dependencies(${target} ${objects})
  _tensel_compile_generated(${target} ${folder})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${module} CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${bindings})
  target_compile_definitions(${target} PRIVATE TENSEL_MODULE="${module}" TENSEL_INIT=PyInit_${module})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
endfunction()

function(tensel_add_operators target yaml)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" PYTHON_MODULE "")
  if(NOT TARGET ${target} OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Expected tensel_add_operators(<existing target> <name>.yaml "
                        "[PYTHON_MODULE [<module>]]), not (${ARGV})")
  endif()
  cmake_path(ABSOLUTE_PATH yaml NORMALIZE)
  cmake_path(GET yaml STEM LAST_ONLY name)
  if(arg_KEYWORDS_MISSING_VALUES)
    set(arg_PYTHON_MODULE ${name})
  endif()
  if(DEFINED arg_PYTHON_MODULE AND NOT arg_PYTHON_MODULE MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "'${arg_PYTHON_MODULE}' cannot be the name of a Python module")
  endif()
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FindGeneratorPython.cmake)

  string(MAKE_C_IDENTIFIER ${target}_${name}_operators objects)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${objects})
  set(sources ${folder}/sources/${name}.cpp ${folder}/sources/cpu/${name}_0.cpp)
  set(cuda_source ${folder}/sources/cuda/${name}_0.cu)
  get_property(generator GLOBAL PROPERTY TENSEL_GENERATOR_DIR)
  file(GLOB generator_inputs ${generator}/declarations/*.yaml ${generator}/codegen/*.py
       ${generator}/codegen/templates/*.j2)
  # The stamp lets files that come out the same keep their times, so that they do not recompile.
  add_custom_command(
    OUTPUT ${folder}/stamp
    BYPRODUCTS ${folder}/include/${name}.h ${sources} ${cuda_source} ${folder}/sources/bindings.cpp
    COMMAND ${TENSEL_PYTHON} -B -m codegen.own ${yaml} --declarations declarations --output ${folder}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}/stamp
    WORKING_DIRECTORY ${generator} DEPENDS ${yaml} ${generator_inputs}
    COMMENT "Generating operators from ${name}" VERBATIM)
  add_custom_target(${objects}_generate DEPENDS ${folder}/stamp)
  if(NOT TARGET tensel_operator_headers)
    add_custom_target(tensel_operator_headers)
  endif()
  add_dependencies(tensel_operator_headers ${objects}_generate)

  get_target_property(definitions tensel::kernel_options INTERFACE_COMPILE_DEFINITIONS)
  if(TENSEL_WITH_CUDA IN_LIST definitions)
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      message(FATAL_ERROR "This tensel has CUDA, so call enable_language(CUDA) first")
    endif()
    list(APPEND sources ${cuda_source})
  endif()
  add_library(${objects} OBJECT ${sources})
  set_target_properties(${objects} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(${objects} ${objects}_generate)
  _tensel_compile_generated(${objects} ${folder})

  add_dependencies(${target} ${objects}_generate)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}/include>)
  # As properties, which go with either signature of the user's own target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES tensel::tensel)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES tensel::tensel)

  if(DEFINED arg_PYTHON_MODULE)
    _tensel_add_python_module(${arg_PYTHON_MODULE} ${objects} ${folder})
  endif()
endfunction()

cmake_policy(POP)
