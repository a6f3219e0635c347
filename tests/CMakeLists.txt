file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
if(NOT BENCH_HAS_CUDA)
  list(FILTER unit_tests EXCLUDE REGEX "/cuda_[^/]*$")
endif()
add_executable(bench-tests ${unit_tests})
bench_group_sources(bench-tests tests tests/)
target_include_directories(bench-tests PRIVATE .)
# Nothing in the tests is timed, and this halves their build.
target_compile_options(bench-tests PRIVATE ${untimed_flags} -Og)
target_link_libraries(bench-tests PRIVATE bench_core Eigen3::Eigen GTest::gtest_main)

# The command line with a workload that goes wrong on request.
add_executable(bench-rigged support/rigged.cpp)
target_link_libraries(bench-rigged PRIVATE bench_core)
target_include_directories(bench-rigged PRIVATE .)

# It links only with clang's libFuzzer, as scripts/fuzz builds it.
add_executable(bench-fuzz EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(bench-fuzz PRIVATE bench_core)
target_link_options(bench-fuzz PRIVATE -fsanitize=fuzzer)

if(BENCH_HAS_CUDA)
  add_library(bench_test_tools STATIC support/cuda_tools.cu)
  target_include_directories(bench_test_tools PRIVATE .)
  target_link_libraries(bench_test_tools PRIVATE bench_core)
  target_link_libraries(bench-tests PRIVATE bench_test_tools)
  target_link_libraries(bench-rigged PRIVATE bench_test_tools)
endif()

# Tests find their data beside the program, so that they can be moved with it.
file(GLOB data_files CONFIGURE_DEPENDS data/*.npz data/*.csv data/*.json)
file(GLOB_RECURSE nested_files CONFIGURE_DEPENDS data/logs/* data/released/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${nested_files})
file(COPY ${data_files} data/logs data/released DESTINATION ${PROJECT_BINARY_DIR}/test-data)

include(GoogleTest)
gtest_discover_tests(bench-tests DISCOVERY_MODE PRE_TEST)
