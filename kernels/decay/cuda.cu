// For each step t, state[i] = state[i] * lambda[i mod cells] + input[t]. The state is a flat
// float32 array, and lambda repeats along it.
//
// A pass is the steps between two observations. In a long pass, each thread keeps its elements and
// their lambda values in registers through all the steps, and one read of shared memory fetches the
// inputs of four steps, so the FMA rate bounds the speed. A short pass streams the state at 16
// bytes per thread, and is bound by memory bandwidth. If the state is larger than the L2 cache, an
// evenly spread part of it stays there from pass to pass, and the rest is marked to be evicted
// first.
#include <array>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/decay/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kStreamThreads = 512;
constexpr unsigned kShareSteps = 1024;
constexpr int kStagedSteps = 2048;

// The number of steps at which a pass's arithmetic starts to take longer than its loads and stores,
// roughly. Passes up to this length use the streaming kernel.
constexpr std::int64_t kLongestStreamed = 32;

__global__ void multiply(Decay decay) {
  const std::int64_t i = thread_index();
  if (i < decay.elements) decay.state[i] *= decay.lambda[i % decay.cells];
}

__global__ void add(Decay decay, std::int64_t step) {
  const std::int64_t i = thread_index();
  if (i < decay.elements) decay.state[i] += decay.input[step];
}

__device__ unsigned block_in_order(bool backwards) {
  return backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

__device__ std::int64_t first_index(std::int64_t per_block, bool backwards) {
  return block_in_order(backwards) * per_block + threadIdx.x;
}

// How the L2 cache is to treat a line. GPUs before Ampere take no such hints.
class CachePolicy {
 public:
  enum class Evict { first, normally, last };

  __device__ explicit CachePolicy([[maybe_unused]] Evict when) {
#if __CUDA_ARCH__ >= 800
    if (when == Evict::first) {
      asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy_));
    } else if (when == Evict::normally) {
      asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(policy_));
    } else {
      asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy_));
    }
#endif
  }

  __device__ float4 load(const float4* from) const {
#if __CUDA_ARCH__ >= 800
    float4 four;
    asm volatile("ld.global.L2::cache_hint.v4.f32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w)
                 : "l"(from), "l"(policy_)
                 : "memory");
    return four;
#else
    return *from;
#endif
  }

  __device__ void store(float4* to, float4 four) const {
#if __CUDA_ARCH__ >= 800
    asm volatile("st.global.L2::cache_hint.v4.f32 [%4], {%0, %1, %2, %3}, %5;" ::"f"(four.x),
                 "f"(four.y), "f"(four.z), "f"(four.w), "l"(to), "l"(policy_)
                 : "memory");
#else
    *to = four;
#endif
  }

 private:
  [[maybe_unused]] std::uint64_t policy_ = 0;
};

// Of every `kShareSteps` blocks, `kept` have their part of the state stay in the cache, and `held`
// of those are the last to be evicted.
struct CacheShares {
  unsigned kept;
  unsigned held;
};

__global__ void __launch_bounds__(kStreamThreads)
    advance_streaming(Decay decay, CacheShares shares) {
  using Evict = CachePolicy::Evict;
  const std::int64_t i = first_index(kStreamThreads, decay.backwards);
  const unsigned rank = block_in_order(decay.backwards) * shares.kept % kShareSteps;
  const CachePolicy policy(rank < shares.held   ? Evict::last
                           : rank < shares.kept ? Evict::normally
                                                : Evict::first);
  await_previous();
  if (i >= decay.elements / 4) return;
  float4* own = reinterpret_cast<float4*>(decay.state) + i;
  float4 value = policy.load(own);
  const float4 factor =
      __ldg(reinterpret_cast<const float4*>(decay.lambda) + i % (decay.cells / 4));
#pragma unroll 4
  for (int t = 0; t < static_cast<int>(decay.steps); ++t) {
    const float drive = __ldg(decay.input + t);
    value = {fmaf(value.x, factor.x, drive), fmaf(value.y, factor.y, drive),
             fmaf(value.z, factor.z, drive), fmaf(value.w, factor.w, drive)};
  }
  policy.store(own, value);
}

// The loads are scalar on purpose. Vector loads constrain which registers hold a value and its
// factor, and the resulting register bank conflicts cost a quarter of the FMA rate.
template <int kThreads, int kElements>
__global__ void __launch_bounds__(kThreads) advance_in_registers(Decay decay) {
  __shared__ float4 staged[kStagedSteps / 4];
  float* drives = reinterpret_cast<float*>(staged);
  float values[kElements];
  float factors[kElements];
  const auto step = [&](float drive) {
#pragma unroll
    for (int e = 0; e < kElements; ++e) values[e] = fmaf(values[e], factors[e], drive);
  };

  const std::int64_t first = first_index(kThreads * kElements, decay.backwards);
  const std::int64_t cell_stride = kThreads % decay.cells;
  std::int64_t cell = first % decay.cells;
#pragma unroll
  for (int e = 0; e < kElements; ++e) {
    values[e] = first + e * kThreads < decay.elements ? decay.state[first + e * kThreads] : 0.0F;
    factors[e] = decay.lambda[cell];
    cell += cell_stride;
    if (cell >= decay.cells) cell -= decay.cells;
  }

  for (std::int64_t done = 0; done < decay.steps; done += kStagedSteps) {
    const int count =
        decay.steps - done < kStagedSteps ? static_cast<int>(decay.steps - done) : kStagedSteps;
    __syncthreads();
    for (int t = threadIdx.x; t < count; t += kThreads) drives[t] = decay.input[done + t];
    __syncthreads();
#pragma unroll(kElements >= 16 ? 4 : 8)
    for (int quad = 0; quad < count / 4; ++quad) {
      const float4 drive = staged[quad];
      step(drive.x);
      step(drive.y);
      step(drive.z);
      step(drive.w);
    }
    for (int t = count / 4 * 4; t < count; ++t) step(drives[t]);
  }

#pragma unroll
  for (int e = 0; e < kElements; ++e) {
    if (first + e * kThreads < decay.elements) decay.state[first + e * kThreads] = values[e];
  }
}

struct Tiling {
  int threads;
  int elements;  // per thread
  void (*kernel)(Decay);
};

template <int kThreads, int kElements>
constexpr Tiling tiling() {
  return {kThreads, kElements, advance_in_registers<kThreads, kElements>};
}

// With more elements per thread, fewer issue slots are spent on reading the input, but a small
// state is spread over fewer warp schedulers. This chooses the tiling that gives the busiest
// scheduler the least work.
Tiling choose_tiling(std::int64_t elements) {
  constexpr std::array kTilings{tiling<64, 32>(), tiling<128, 16>(), tiling<128, 7>(),
                                tiling<128, 2>()};
  const std::int64_t schedulers = 4 * platform::cuda_attribute(cudaDevAttrMultiProcessorCount);
  const auto cost = [&](const Tiling& option) {
    return ceil_div(elements, 32 * option.elements * schedulers) * (2 * option.elements + 3);
  };
  return *std::min_element(kTilings.begin(), kTilings.end(),
                           [&](const Tiling& a, const Tiling& b) { return cost(a) < cost(b); });
}

// More than about half of the cache cannot be kept, since a line may be in both of its partitions.
// Lines that are evicted last have only a small part of it.
CacheShares cache_shares(const Decay& decay) {
  constexpr double kKeptOfCache = 0.48;
  constexpr double kHeldOfCache = 0.1;
  const double cache = platform::cuda_attribute(cudaDevAttrL2CacheSize) /
                       (static_cast<double>(decay.elements) * sizeof(float)) * kShareSteps;
  if (cache >= kShareSteps) return {kShareSteps, 0};
  return {static_cast<unsigned>(kKeptOfCache * cache), static_cast<unsigned>(kHeldOfCache * cache)};
}

bool fits_float4(const Decay& decay) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(decay.state) |
                         reinterpret_cast<std::uintptr_t>(decay.lambda);
  return decay.cells % 4 == 0 && addresses % sizeof(float4) == 0;
}

}  // namespace

void decay_baseline(const Decay& decay, void* stream) {
  const std::int64_t blocks = ceil_div(decay.elements, kStreamThreads);
  for (std::int64_t step = 0; step < decay.steps; ++step) {
    launch({"multiply", blocks, kStreamThreads, stream}, multiply, decay);
    launch({"add", blocks, kStreamThreads, stream}, add, decay, step);
  }
}

void decay_tuned(const Decay& decay, void* stream) {
  const bool is_short = decay.steps <= kLongestStreamed;
  if (is_short && fits_float4(decay)) {
    return launch({"advance_streaming", ceil_div(decay.elements, 4 * kStreamThreads),
                   kStreamThreads, stream, 0, decay.follows_pass ? Start::early : Start::after},
                  advance_streaming, decay, cache_shares(decay));
  }
  const Tiling used = is_short ? tiling<128, 7>() : choose_tiling(decay.elements);
  launch({"advance_in_registers", ceil_div(decay.elements, used.threads * used.elements),
          static_cast<unsigned>(used.threads), stream},
         used.kernel, decay);
}

}  // namespace bench::kernels::cuda
