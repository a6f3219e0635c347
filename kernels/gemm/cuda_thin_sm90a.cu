// The tilings with which Hopper runs the job of cuda_thin_job.cuh.
#include "kernels/gemm/cuda_thin_job.cuh"
#include "kernels/gemm/cuda_wgmma.cuh"

namespace bench::kernels::cuda::streamed {

template <bool kDepthMajor>
Variants<ThinJob<kDepthMajor>> hopper_variants(const ThinJob<kDepthMajor>& job, void* stream) {
  return variants_of<ThinJob<kDepthMajor>, Wgmma, Tiling<128, 128, 6, 1>, Tiling<128, 64, 4, 2>,
                     Tiling<128, 32, 5, 2>>(job.extent, stream);
}

template Variants<ThinJob<false>> hopper_variants(const ThinJob<false>&, void*);
template Variants<ThinJob<true>> hopper_variants(const ThinJob<true>&, void*);

}  // namespace bench::kernels::cuda::streamed
