include(${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake)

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
    bench_cuda_architectures(CMAKE_CUDA_ARCHITECTURES "${BENCH_CARDS}" ${CMAKE_CUDA_COMPILER})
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

# Sets BENCH_HAS_CUDNN. Only the header is needed here, since the library is loaded on first use.
set(BENCH_HAS_CUDNN 0)
if(BENCH_HAS_CUDA AND BENCH_CUDNN)
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS} $ENV{CONDA_PREFIX}/include)
  if(CUDNN_INCLUDE_DIR)
    set(BENCH_HAS_CUDNN 1)
    get_filename_component(cudnn_library_dir ${CUDNN_INCLUDE_DIR}/../lib ABSOLUTE)
  else()
    message(STATUS "Building without cuDNN: no cudnn.h; CUDNN_INCLUDE_DIR can name its folder")
  endif()
elseif(BENCH_HAS_CUDA)
  message(STATUS "Building without cuDNN: BENCH_CUDNN is off")
endif()

# Likewise for CUPTI, with which --profile lists kernels.
if(BENCH_HAS_CUDA)
  find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
            ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
  if(NOT CUPTI_INCLUDE_DIR)
    message(STATUS "Building without CUPTI: no cupti.h; CUPTI_INCLUDE_DIR can name its folder")
  endif()
endif()
