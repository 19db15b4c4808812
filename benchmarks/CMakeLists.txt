# Built on request: bench_<name> for each source, and bench_<name>_libtorch if TENSEL_LIBTORCH is set.
set(TENSEL_LIBTORCH "" CACHE PATH "The folder with libtorch's include/ and lib/, to compare with")

add_library(harness OBJECT harness.cpp)
target_link_libraries(harness PUBLIC tensel::tensel)

if(TENSEL_LIBTORCH)
  add_library(harness_libtorch OBJECT harness.cpp)
  target_compile_features(harness_libtorch PUBLIC cxx_std_20)
  target_compile_definitions(harness_libtorch PUBLIC PEER_LIBTORCH)
  target_include_directories(harness_libtorch SYSTEM PUBLIC ${TENSEL_LIBTORCH}/include)
  target_link_directories(harness_libtorch PUBLIC ${TENSEL_LIBTORCH}/lib)
  target_link_options(harness_libtorch PUBLIC LINKER:-rpath-link,${TENSEL_LIBTORCH}/lib)
  target_link_libraries(harness_libtorch PUBLIC torch_cpu c10)
  set_target_properties(harness_libtorch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

foreach(name calls arrays kernels programs)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE harness)
  if(TENSEL_LIBTORCH)
    add_executable(bench_${name}_libtorch ${name}.cpp)
    target_link_libraries(bench_${name}_libtorch PRIVATE harness_libtorch)
    set_target_properties(bench_${name}_libtorch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

add_executable(bench_gemm gemm.cpp)
target_link_libraries(bench_gemm PRIVATE tensel::tensel openblas)

add_executable(bench_math_accuracy math_accuracy.cpp)
target_link_libraries(bench_math_accuracy PRIVATE tensel::tensel tensel::kernel_options)
