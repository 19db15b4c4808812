# What the model examples share: the command line, and fetching a model by name.
option(EXAMPLE_DOWNLOADS "Fetch models by name, with libcurl. If off, --model must be a folder" ON)

if(NOT TARGET tensel::tensel)
  find_package(tensel REQUIRED)
endif()
find_package(cxxopts REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

# All that a model's own code needs.
add_library(example_model_support STATIC model_folder.cpp text.cpp)
target_include_directories(example_model_support PUBLIC ..)
target_link_libraries(example_model_support
  PUBLIC tensel::tensel nlohmann_json::nlohmann_json PkgConfig::utf8proc)

add_library(example_program_support STATIC program.cpp hub.cpp)
target_link_libraries(example_program_support PUBLIC example_model_support cxxopts::cxxopts)
target_compile_definitions(example_program_support PUBLIC CXXOPTS_NO_REGEX)
if(EXAMPLE_DOWNLOADS)
  find_package(CURL REQUIRED)
  target_sources(example_program_support PRIVATE download.cpp)
  target_compile_definitions(example_program_support PRIVATE EXAMPLE_DOWNLOADS)
  target_link_libraries(example_program_support PRIVATE CURL::libcurl)
endif()
