// A fingerprint is the sum, modulo 2^64, of a hash of each word and its position, so threads can
// add their shares in any order. For a distance, each warp takes one stretch at a time.
//
// Both kernels read their arrays once, and are bound by memory bandwidth. They run between timed
// samples, so they must be short enough that the GPU neither cools nor slows its clocks.
#include <algorithm>

#include "platform/cuda/check.hpp"
#include "platform/cuda/comparison.hpp"

namespace bench::platform {
namespace {

using Word = unsigned long long;  // The type that CUDA's 64-bit atomics take.

constexpr unsigned kThreads = 256;
constexpr unsigned kAllLanes = 0xFFFFFFFF;
static_assert(kStretchValues == 32, "a stretch has one value for each lane of a warp");

// The grid is small enough that its atomic additions take no noticeable time.
unsigned blocks_for(std::size_t items) {
  constexpr std::size_t kMostBlocks = 1024;
  return static_cast<unsigned>(std::min(items / kThreads + 1, kMostBlocks));
}

template <class T>
__device__ T warp_sum(T value) {
  for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(kAllLanes, value, mask);
  return value;
}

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
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    add_distance(const T* found, const T* accepted, std::int64_t count, DistanceSums* total) {
  const int lane = threadIdx.x % 32;
  DistanceSums own{};
  for (std::int64_t i = std::int64_t{blockIdx.x} * kThreads + threadIdx.x; i - lane < count;
       i += std::int64_t{gridDim.x} * kThreads) {
    const double value = i < count ? found[i] : 0;
    const double right = i < count ? accepted[i] : 0;
    const double difference = value == right ? 0 : value - right;
    const double differences = warp_sum(isnan(difference) ? HUGE_VAL : difference * difference);
    const double sizes = warp_sum(isfinite(right) ? right * right : 0);
    own.differences += differences;
    own.sizes += sizes;
    if (differences > 0) own.worst_ratio = fmax(own.worst_ratio, differences / sizes);
  }
  if (lane != 0) return;
  atomicAdd(&total->differences, own.differences);
  atomicAdd(&total->sizes, own.sizes);
  // The bits of numbers that are not negative are in the same order as the numbers.
  atomicMax(reinterpret_cast<long long*>(&total->worst_ratio),
            __double_as_longlong(own.worst_ratio));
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

template <class T>
void queue_distance(const T* found, const T* accepted, std::int64_t count, DistanceSums* total,
                    void* stream) {
  add_distance<<<blocks_for(count), kThreads, 0, static_cast<cudaStream_t>(stream)>>>(
      found, accepted, count, total);
  check_cuda(cudaGetLastError(), "the distance kernel");
}

template void queue_distance(const float*, const float*, std::int64_t, DistanceSums*, void*);
template void queue_distance(const double*, const double*, std::int64_t, DistanceSums*, void*);

}  // namespace bench::platform
