foreach(name first_steps align_point_clouds page_rank portfolio_risk)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE tensel::tensel)
endforeach()

# Each of these is also a project of its own that finds the installed library.
option(TENSEL_MODEL_EXAMPLES "Build the examples that run real models" OFF)
if(TENSEL_MODEL_EXAMPLES)
  add_subdirectory(common)
  add_subdirectory(semantic_search)
  add_subdirectory(image_classification)
  add_subdirectory(text_generation)
endif()
