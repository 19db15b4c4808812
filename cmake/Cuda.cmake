# The CUDA back end: the object library tensel_cuda, which goes into libtensel.a.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # PTX for older GPUs compiles on first use; name the architectures that you ship for.
  set(CMAKE_CUDA_ARCHITECTURES 90 75-virtual)
endif()
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)

# What any file with CUDA kernels is compiled with.
set(cuda_flags --expt-relaxed-constexpr --extended-lambda --fmad=false --compress-mode=size
    -Xcompiler=-ffunction-sections,-fdata-sections)
target_compile_options(tensel_kernel_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
# nvcc 13.0 knows no later standard, so the headers that kernels include keep to C++20.
target_compile_features(tensel_kernel_options INTERFACE cuda_std_20)
target_compile_definitions(tensel_kernel_options INTERFACE TENSEL_WITH_CUDA)

file(GLOB cuda_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/tensel/cuda/*.cu)
tensel_generated_files(generated_cuda_sources "^tensel/ops/.*\\.cu$")
add_library(tensel_cuda OBJECT ${generated_cuda_sources} ${cuda_sources})
set_target_properties(tensel_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tensel_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src ${TENSEL_GENERATED_DIR})
target_link_libraries(tensel_cuda PRIVATE tensel_kernel_options)

target_sources(tensel PRIVATE $<TARGET_OBJECTS:tensel_cuda>)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/tensel/cuda/absent.cpp PROPERTIES HEADER_FILE_ONLY ON)
target_link_libraries(tensel PRIVATE CUDA::cudart_static CUDA::cublas)
