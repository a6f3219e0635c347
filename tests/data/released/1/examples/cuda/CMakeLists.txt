cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type") # CMake's own default does not optimise.
project(square LANGUAGES CXX CUDA)

find_package(bench 0.1 REQUIRED)
add_executable(bench-square square.cu)
target_link_libraries(bench-square PRIVATE bench::bench)
