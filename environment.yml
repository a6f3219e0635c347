# Everything that bench is built and tested with, for people without root or apt.
# docs/installing.md has the commands.
name: bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.25
  - gxx>=12,<15 # nvcc refuses a compiler that is newer than itself.
  - ninja
  - pkg-config
  - cli11>=2.1
  - eigen
  - fmt>=9
  - icu>=72
  - libboost-headers>=1.74
  - libhwy>=1.0.3
  - librsvg>=2.46 # For --plot as PNG or PDF.
  - libzip>=1.7
  - nlohmann_json>=3.11
  - onednn=*=omp* # It shares its threads with our kernels.

  # For GPUs. Leave these out for a build that is CPU-only.
  - cuda-version>=12.3 # Name one that your driver supports.
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - cudnn
  - libcublas-dev

  # For the tests.
  - benchmark
  - gtest
  - jsonschema
  - numpy
  - pytest
