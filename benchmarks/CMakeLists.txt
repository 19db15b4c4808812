# Built on request: bench_<name> for each source, and bench_<name>_libtorch if TENSEL_LIBTORCH is set.
set(TENSEL_LIBTORCH "" CACHE PATH "The folder with libtorch's include/ and lib/, to compare with")

add_library(harness OBJECT harness.cpp)
target_link_libraries(harness PUBLIC tensel::tensel)

if(TENSEL_LIBTORCH)
  add_library(harness_libtorch OBJECT harness.cpp)
  target_compile_features(harness_libtorch PUBLIC cxx_std_23)
  target_compile_definitions(harness_libtorch PUBLIC PEER_LIBTORCH)
  target_include_directories(harness_libtorch SYSTEM PUBLIC ${TENSEL_LIBTORCH}/include)
  target_link_directories(harness_libtorch PUBLIC ${TENSEL_LIBTORCH}/lib)
  target_link_options(harness_libtorch PUBLIC LINKER:-rpath-link,${TENSEL_LIBTORCH}/lib)
  target_link_libraries(harness_libtorch PUBLIC torch_cpu c10)
  set_target_properties(harness_libtorch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

foreach(name calls more_calls arrays kernels programs more_programs fused applications linear_algebra)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE harness)
  if(TENSEL_LIBTORCH)
    add_executable(bench_${name}_libtorch ${name}.cpp)
    target_link_libraries(bench_${name}_libtorch PRIVATE harness_libtorch)
    set_target_properties(bench_${name}_libtorch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

tensel_add_operators(bench_fused formulas.yaml)
find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_executable(bench_fused_eigen fused_eigen.cpp)
  target_compile_options(bench_fused_eigen PRIVATE -march=native -fno-math-errno)
  target_link_libraries(bench_fused_eigen PRIVATE harness Eigen3::Eigen)
endif()

add_executable(bench_limits limits.cpp)
target_compile_options(bench_limits PRIVATE -march=native)
target_compile_definitions(bench_limits PRIVATE HWY_COMPILE_ONLY_STATIC)
target_link_libraries(bench_limits PRIVATE harness hwy::hwy)

add_executable(bench_gemm gemm.cpp)
target_link_libraries(bench_gemm PRIVATE tensel::tensel openblas)

add_executable(bench_math_accuracy math_accuracy.cpp)
target_link_libraries(bench_math_accuracy PRIVATE tensel::tensel tensel::kernel_options)

# The declared operator that cuda.py times.
if(TENSEL_CUDA AND TENSEL_PYTHON_MODULE)
  add_library(gating STATIC)
  tensel_add_operators(gating gating.yaml PYTHON_MODULE)
  set_target_properties(gating_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
endif()
