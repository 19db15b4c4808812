include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)

# What any file with kernels is compiled with. Contracting a * b + c would let results differ between
# compilers, so formulas ask for fma by name.
add_library(tensel_kernel_options INTERFACE)
set_target_properties(tensel_kernel_options PROPERTIES EXPORT_NAME kernel_options)
add_library(tensel::kernel_options ALIAS tensel_kernel_options)
set(kernel_flags -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections)
if(TENSEL_NATIVE)
  list(APPEND kernel_flags -march=native)
  target_compile_definitions(tensel_kernel_options INTERFACE TENSEL_NATIVE)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_flags -msse4.2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  # Highway 1.0.3 marks its functions so, and GCC cannot inline them into implicit constructors
  # otherwise. No kernel uses a cryptographic instruction.
  list(APPEND kernel_flags -march=armv8-a+crypto)
endif()
target_compile_options(tensel_kernel_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${kernel_flags}>")
target_link_libraries(tensel_kernel_options INTERFACE hwy::hwy)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/tensel/*.cpp)
tensel_generated_files(generated_sources "^tensel/ops/.*\\.cpp$")
add_library(tensel STATIC ${generated_sources} ${sources})
add_library(tensel::tensel ALIAS tensel)

set_target_properties(tensel PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                      VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(tensel PUBLIC cxx_std_23)
target_include_directories(tensel PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<BUILD_INTERFACE:${TENSEL_GENERATED_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# -O2 builds in much less time than -O3, and the loops that matter are vectorised by hand.
target_compile_options(tensel PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-fno-semantic-interposition;$<$<NOT:$<CONFIG:Debug>>:-O2>>")
# Clang warns of each `omp simd` loop that it leaves scalar for some dtype.
target_compile_options(tensel PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
# Parsing these again for each file would be a quarter of the build.
set(common_headers algorithm array atomic cmath limits numbers optional string tuple vector
    tensel/shape/spec.h)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND common_headers immintrin.h)
endif()
list(TRANSFORM common_headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
target_precompile_headers(tensel PRIVATE ${common_headers})
target_link_libraries(tensel PRIVATE tensel_kernel_options OpenMP::OpenMP_CXX Threads::Threads)
find_package(nlohmann_json 3.10 REQUIRED)
target_link_libraries(tensel PRIVATE PkgConfig::tensel_zip $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_link_libraries(tensel PRIVATE tensel::lapack)
# A program keeps only the operators that it calls, and loads only the libraries that they need.
target_link_options(tensel INTERFACE "$<HOST_LINK:LINKER:--gc-sections$<COMMA>--as-needed>")

if(TENSEL_SANITIZE)
  target_compile_definitions(tensel PRIVATE TENSEL_SANITIZE)
  target_compile_options(tensel PUBLIC -fsanitize=${TENSEL_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(tensel PUBLIC -fsanitize=${TENSEL_SANITIZE})
endif()
