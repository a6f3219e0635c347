// The tilings with which Hopper runs the jobs of cuda_tensor_jobs.cuh.
#include "kernels/cnn/cuda_tensor_jobs.cuh"
#include "kernels/gemm/cuda_wgmma.cuh"

namespace bench::kernels::cuda::streamed {

// Large tiles read the least from the L2 cache. Several blocks on a multiprocessor overlap one's
// stores with another's loads, which suits a small depth. Tiles of 192 rows divide the pixels of
// common batches evenly among an H100's 132 multiprocessors.
template <class Value>
Variants<ConvolutionJob<Value>> hopper_variants(const ConvolutionJob<Value>& job, void* stream) {
  using Job = ConvolutionJob<Value>;
  if constexpr (Products<Value>::kSplit) {  // It has twice as many sums in registers.
    return variants_of<Job, Wgmma, Tiling<128, 128, 6, 1>, Tiling<192, 64, 6, 1>,
                       Tiling<64, 128, 4, 2>, Tiling<128, 64, 4, 2>, Tiling<64, 64, 4, 3>,
                       Tiling<64, 32, 6, 4>>(job.extent, stream);
  } else {
    return variants_of<Job, Wgmma, Tiling<128, 256, 4, 1>, Tiling<192, 128, 5, 1>,
                       Tiling<128, 128, 3, 2>, Tiling<192, 64, 6, 1>, Tiling<128, 64, 4, 3>,
                       Tiling<64, 64, 6, 4>, Tiling<64, 32, 6, 6>>(job.extent, stream);
  }
}

template <class Value>
Variants<MergedJob<Value>> hopper_variants(const MergedJob<Value>& job, void* stream) {
  using Large =
      std::conditional_t<Products<Value>::kSplit, Tiling<128, 128, 6, 1>, Tiling<128, 128, 3, 2>>;
  return variants_of<MergedJob<Value>, Wgmma, Large, Tiling<128, 64, 4, 2>, Tiling<64, 32, 6, 4>>(
      job.extent, stream);
}

template <class Value>
Variants<SeparableJob<Value>> hopper_variants(const SeparableJob<Value>& job, void* stream) {
  return variants_of<SeparableJob<Value>, Wgmma, Tiling<64, 128, 2, 2>, Tiling<64, 64, 2, 3>>(
      job.extent, stream);
}

#define BENCH_INSTANTIATE(Value)                                                                 \
  template Variants<ConvolutionJob<Value>> hopper_variants(const ConvolutionJob<Value>&, void*); \
  template Variants<MergedJob<Value>> hopper_variants(const MergedJob<Value>&, void*);           \
  template Variants<SeparableJob<Value>> hopper_variants(const SeparableJob<Value>&, void*)

BENCH_INSTANTIATE(float);
BENCH_INSTANTIATE(__half);
BENCH_INSTANTIATE(__nv_bfloat16);

}  // namespace bench::kernels::cuda::streamed
