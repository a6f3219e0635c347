# Sets BENCH_HAS_CUDA to 1 and enables the language if it is wanted and nvcc is found.
set(BENCH_HAS_CUDA 0)
if(BENCH_CUDA AND NOT CMAKE_CUDA_COMPILER)
  # Unlike check_language, this looks again each time, so a toolkit installed later is noticed.
  find_program(BENCH_NVCC NAMES $ENV{CUDACXX} nvcc PATHS $ENV{CUDA_HOME}/bin /usr/local/cuda/bin)
  if(BENCH_NVCC)
    set(CMAKE_CUDA_COMPILER ${BENCH_NVCC})
  endif()
endif()

if(BENCH_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPU architectures")
  endif()
  # CMake 3.25.1 has no C++20 dialect for CUDA, so .cu files and their headers keep to C++17.
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(BENCH_HAS_CUDA 1)
else()
  message(STATUS "Building without CUDA")
endif()
