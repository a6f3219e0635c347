// A fingerprint is the sum, modulo 2^64, of a hash of each word and its position, so threads can
// add their shares in any order.
//
// Both kernels read their arrays once, and are bound by memory bandwidth. They run between timed
// samples, so they must be short enough that the GPU neither cools nor slows its clocks.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>

#include "platform/cuda/check.hpp"
#include "platform/cuda/comparison.hpp"

namespace bench::platform {
namespace {

namespace groups = cooperative_groups;

using Word = unsigned long long;  // The type that CUDA's 64-bit atomics take.

constexpr unsigned kThreads = 256;

// The grid is small enough that its atomic additions take no noticeable time.
unsigned blocks_for(std::size_t items) {
  constexpr std::size_t kMostBlocks = 1024;
  return static_cast<unsigned>(std::min(items / kThreads + 1, kMostBlocks));
}

__device__ auto this_warp() { return groups::tiled_partition<32>(groups::this_thread_block()); }

// This is SplitMix64's mixing function. It is one-to-one, so a change to one word always shows.
__device__ Word hash_at(Word value, Word position) {
  Word x = value + position * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

__global__ void __launch_bounds__(kThreads)
    add_fingerprint(const unsigned char* data, std::size_t bytes, Word origin, Word* total) {
  constexpr std::size_t kPairBytes = sizeof(ulonglong2);
  const std::size_t thread = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(data) % kPairBytes);
  const std::size_t tail = bytes - (bytes - head) % kPairBytes;
  Word sum = 0;
  if (thread < head) sum += hash_at(data[thread], origin + thread);
  if (tail + thread < bytes) sum += hash_at(data[tail + thread], origin + tail + thread);
#pragma unroll 4
  for (std::size_t at = head + thread * kPairBytes; at < tail;
       at += std::size_t{gridDim.x} * kThreads * kPairBytes) {
    const ulonglong2 pair = *reinterpret_cast<const ulonglong2*>(data + at);
    sum += hash_at(pair.x, origin + at) + hash_at(pair.y, origin + at + sizeof(Word));
  }
  sum = groups::reduce(this_warp(), sum, groups::plus<Word>());
  if (this_warp().thread_rank() == 0) atomicAdd(total, sum);
}

template <class T>
__global__ void __launch_bounds__(kThreads) add_distance(ArrayPair pair, Distance* total) {
  const auto* found = static_cast<const T*>(pair.found);
  const auto* accepted = static_cast<const T*>(pair.accepted);
  Distance own{};
  for (std::int64_t i = std::int64_t{blockIdx.x} * kThreads + threadIdx.x; i < pair.count;
       i += std::int64_t{gridDim.x} * kThreads)
    own.add(static_cast<double>(found[i]), static_cast<double>(accepted[i]), pair.scales[i]);
  own = groups::reduce(this_warp(), own, [](Distance joined, const Distance& part) {
    joined.add(part);
    return joined;
  });
  if (this_warp().thread_rank() != 0) return;
  atomicAdd(&total->differences, own.differences);
  atomicAdd(&total->sizes, own.sizes);
  // The bits of numbers that are not negative are in the same order as the numbers.
  atomicMax(reinterpret_cast<long long*>(&total->worst_element),
            __double_as_longlong(own.worst_element));
}

auto* distance_kernel(Real type) {
  switch (type) {
    case Real::float16: return add_distance<__half>;
    case Real::bfloat16: return add_distance<__nv_bfloat16>;
    case Real::float32: return add_distance<float>;
    default: return add_distance<double>;
  }
}

}  // namespace

void queue_fingerprint(const std::byte* data, std::size_t bytes, std::uint64_t salt,
                       Fingerprint* total, void* stream) {
  constexpr int kPositionBits = 44;  // No region has as many bytes as that.
  add_fingerprint<<<blocks_for(bytes / sizeof(ulonglong2)), kThreads, 0,
                    static_cast<cudaStream_t>(stream)>>>(
      reinterpret_cast<const unsigned char*>(data), bytes, (salt + 1) << kPositionBits,
      reinterpret_cast<Word*>(total));
  check_cuda(cudaGetLastError(), "the fingerprint kernel");
}

void queue_distance(const ArrayPair& pair, Distance* total, void* stream) {
  distance_kernel(
      pair.type)<<<blocks_for(pair.count), kThreads, 0, static_cast<cudaStream_t>(stream)>>>(pair,
                                                                                             total);
  check_cuda(cudaGetLastError(), "the distance kernel");
}

}  // namespace bench::platform
