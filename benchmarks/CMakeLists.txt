add_executable(bench-gbench gbench.cpp)
target_link_libraries(bench-gbench PRIVATE bench_core benchmark::benchmark)

add_executable(bench-slowed slowed.cpp)
target_link_libraries(bench-slowed PRIVATE bench_core)
if(BENCH_HAS_CUDA)
  target_sources(bench-slowed PRIVATE gpu_delay.cu)
endif()
