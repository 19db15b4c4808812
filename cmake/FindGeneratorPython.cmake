# Sets TENSEL_PYTHON to an interpreter that can run the generator.
function(_tensel_can_generate result python)
  execute_process(COMMAND ${python} -c "import jinja2, yaml, sys; assert sys.version_info >= (3, 10)"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(SKBUILD)
  set(TENSEL_PYTHON ${Python_EXECUTABLE})  # pip has given it what the generator needs.
endif()
find_program(TENSEL_PYTHON NAMES python3 VALIDATOR _tensel_can_generate NO_CMAKE_FIND_ROOT_PATH
             DOC "Python 3.10 or later with Jinja2 and PyYAML")
if(NOT TENSEL_PYTHON)
  message(FATAL_ERROR "tensel's generator needs Python 3.10 or later with Jinja2 and PyYAML "
                      "(apt install python3-jinja2 python3-yaml, or pip install jinja2 pyyaml)")
endif()
