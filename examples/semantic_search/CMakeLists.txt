cmake_minimum_required(VERSION 4.4)
project(semantic_search LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET example_program_support)
  add_subdirectory(../common common)
endif()

add_library(sentence_encoder STATIC sentence_encoder.cpp word_piece.cpp)
target_link_libraries(sentence_encoder PUBLIC example_model_support)

add_executable(semantic_search main.cpp)
target_link_libraries(semantic_search PRIVATE sentence_encoder example_program_support)
