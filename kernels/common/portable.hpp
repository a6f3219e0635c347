#pragma once

/// Marks a function or a lambda that both CPU code and CUDA kernels call.
#ifdef __CUDACC__
#define BENCH_PORTABLE __host__ __device__
#else
#define BENCH_PORTABLE
#endif
