// The kernels of cuda_products.cuh in split arithmetic. Other GPUs run that layer by layer.
#include "kernels/curvature/cuda_products.cuh"
#include "kernels/gemm/cuda_split_stage.cuh"

namespace bench::kernels::cuda::packed {

PreparedCurvature prepare_split_products(const TwoLayers& unbound, void* stream) {
  return prepare_products<PackedSplit>(unbound, stream);
}

}  // namespace bench::kernels::cuda::packed
