add_executable(bench-gbench gbench.cpp)
target_link_libraries(bench-gbench PRIVATE bench_core benchmark::benchmark)

add_executable(bench-fma-peak fma_peak.cpp)
target_link_libraries(bench-fma-peak PRIVATE bench_core benchmark::benchmark_main)

add_executable(bench-slowed slowed.cpp)
target_link_libraries(bench-slowed PRIVATE bench_core)
