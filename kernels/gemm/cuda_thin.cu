// Makes the plans for thin matrix products, which cuda_thin_job.cuh describes. Each run packs the
// small operand, and then multiplies.
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_mma.cuh"
#include "kernels/gemm/cuda_thin_job.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace streamed;

constexpr std::int64_t kWidestThin = 256;
constexpr int kPackingThreads = 256;

bool has_small_a(const Gemm& gemm) { return gemm.m <= gemm.n; }

PackedColumns packed_layout(const Gemm& gemm) {
  return {sizeof(float), std::min(gemm.m, gemm.n), gemm.k};
}

// The large operand's lines are its rows, if it is a, and otherwise its columns.
bool has_depth_major_large(const Gemm& gemm) {
  return has_small_a(gemm) ? !gemm.transposed_b : gemm.transposed_a;
}

bool is_thin(const Gemm& gemm) {
  const std::int64_t lines = std::max(gemm.m, gemm.n);
  constexpr std::int64_t kLongest = 1 << 30;
  return std::min(gemm.m, gemm.n) <= kWidestThin && lines >= 4 * std::min(gemm.m, gemm.n) &&
         lines >= 128 && gemm.k >= 128 && std::max(lines, gemm.k) <= kLongest && gemm.aligned &&
         (has_depth_major_large(gemm) ? lines : gemm.k) % 4 == 0;
}

// A thread splits eight values of one column. Neighbouring threads read neighbouring memory.
__global__ void __launch_bounds__(kPackingThreads)
    pack_columns(const float* from, bool depth_major, PackedColumns layout, char* to) {
  constexpr int kValues = PackedColumns::kChunkValues;
  await_previous();  // Lets the next kernel start early.
  const std::int64_t chunks = layout.depth_tiles() * layout.tile_depth() / kValues;
  const std::int64_t index = thread_index();
  if (index >= chunks * layout.lines()) return;
  const std::int64_t column = depth_major ? index % layout.lines() : index / chunks;
  const std::int64_t first = (depth_major ? index / layout.lines() : index % chunks) * kValues;
  const auto bits = [&](int i) {
    const std::int64_t at =
        depth_major ? (first + i) * layout.columns + column : column * layout.depth + first + i;
    return column < layout.columns && first + i < layout.depth ? __float_as_uint(from[at]) : 0;
  };
  // The pairs are in the order of `PackedColumns::place_in_chunk`.
  uint4 high;
  uint4 low;
  split_pair(bits(0), bits(4), high.x, low.x);
  split_pair(bits(1), bits(5), high.y, low.y);
  split_pair(bits(2), bits(6), high.z, low.z);
  split_pair(bits(3), bits(7), high.w, low.w);
  *reinterpret_cast<uint4*>(to + layout.chunk_at(column, first, false)) = high;
  *reinterpret_cast<uint4*>(to + layout.chunk_at(column, first, true)) = low;
}

template <bool kDepthMajor>
GemmPlans plans_of(const Gemm& gemm, char* packed, void* stream) {
  using Job = ThinJob<kDepthMajor>;
  const PackedColumns layout = packed_layout(gemm);
  const bool small_a = has_small_a(gemm);
  const Job job{{static_cast<int>(std::max(gemm.m, gemm.n)), static_cast<int>(layout.columns),
                 static_cast<int>(layout.depth_tiles())},
                static_cast<int>(gemm.k),
                nullptr,
                packed,
                nullptr,
                small_a ? 1 : gemm.n,
                small_a ? gemm.n : 1};
  const Variants<Job> variants = with_hopper_variants(
      variants_of<Job, Mma, Tiling<64, 32, 6, 3>>(job.extent, stream), job, stream);
  GemmPlans plans;
  for (const Variant<Job>& variant : variants) {
    plans.push_back(
        {"thin " + variant.name, Arithmetic::split, [=](const Gemm& at) {
           const std::int64_t threads = layout.bytes() / (2 * kChunkBytes);
           launch({"pack_columns", ceil_div(threads, kPackingThreads), kPackingThreads, stream},
                  pack_columns, small_a ? at.a : at.b, small_a ? at.transposed_a : !at.transposed_b,
                  layout, packed);
           Job bound = job;
           bound.large = small_a ? at.b : at.a;
           bound.c = at.c;
           variant.run(bound);
         }});
  }
  return plans;
}

}  // namespace

std::int64_t thin_workspace_bytes(const Gemm& gemm) {
  return is_thin(gemm) ? packed_layout(gemm).bytes() : 0;
}

GemmPlans thin_gemm_plans(const Gemm& gemm, void* workspace, void* stream) {
  if (!is_thin(gemm) || !has_tensor_cores()) return {};
  const auto make = has_depth_major_large(gemm) ? plans_of<true> : plans_of<false>;
  return make(gemm, static_cast<char*>(workspace), stream);
}

}  // namespace bench::kernels::cuda
