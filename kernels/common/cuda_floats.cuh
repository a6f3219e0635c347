#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#include "kernels/common/element.hpp"

namespace bench::kernels::cuda {

/// Calls `function` with a value of the type that stores `element`, which is not float64.
template <class Function>
decltype(auto) visit_element(Element element, const Function& function) {
  if (element == Element::float16) return function(__half{});
  if (element == Element::bfloat16) return function(__nv_bfloat16{});
  return function(float{});
}

/// Rounds two floats to `Half`, which is `__half` or `__nv_bfloat16`, and packs them into a word.
template <class Half>
__device__ unsigned pack_pair(float first, float second) {
  unsigned word;
  if constexpr (std::is_same_v<Half, __half>) {
    const __half2 pair = __floats2half2_rn(first, second);
    memcpy(&word, &pair, sizeof(word));
  } else {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(first, second);
    memcpy(&word, &pair, sizeof(word));
  }
  return word;
}

template <class Half>
__device__ float2 unpack_pair(unsigned word) {
  if constexpr (std::is_same_v<Half, __half>) {
    __half2 pair;
    memcpy(static_cast<void*>(&pair), &word, sizeof(word));
    return __half22float2(pair);
  } else {
    return {__uint_as_float(word << 16), __uint_as_float(word & 0xFFFF0000)};
  }
}

/// Floats that are neighbours in memory, and are loaded and stored with vector instructions. Memory
/// may hold them as float or, for an even count, as either 16-bit type.
template <int kCount>
struct alignas(kCount < 4 ? 4 * kCount : 16) Floats {
  float at[kCount];

  __device__ static Floats load(const float* from) {
    return *reinterpret_cast<const Floats*>(from);
  }
  __device__ void store(float* to) const { *reinterpret_cast<Floats*>(to) = *this; }

  template <class Half>
  __device__ static Floats load(const Half* from) {
    const Words<Half> words = *reinterpret_cast<const Words<Half>*>(from);
    Floats result;
#pragma unroll
    for (int i = 0; i < kCount / 2; ++i) {
      const float2 pair = unpack_pair<Half>(words.at[i]);
      result.at[2 * i] = pair.x;
      result.at[2 * i + 1] = pair.y;
    }
    return result;
  }

  template <class Half>
  __device__ void store(Half* to) const {
    Words<Half> words;
#pragma unroll
    for (int i = 0; i < kCount / 2; ++i) words.at[i] = pack_pair<Half>(at[2 * i], at[2 * i + 1]);
    *reinterpret_cast<Words<Half>*>(to) = words;
  }

  /// Returns zeros, and reads nothing, unless the values are `present`.
  template <class Value>
  __device__ static Floats load_if(bool present, const Value* from) {
    struct alignas(sizeof(Value) * kCount) Stored {
      unsigned words[sizeof(Value) * kCount / 4];
    } stored{};
    if (present) stored = *reinterpret_cast<const Stored*>(from);
    return load(reinterpret_cast<const Value*>(&stored));
  }

  /// Loads from `array + index`, or returns zeros if `array` is null.
  __device__ static Floats load_or_zero(const float* array, std::int64_t index) {
    return array != nullptr ? load(array + index) : Floats{};
  }

  __device__ void add(float factor, const Floats& other) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] += factor * other.at[i];
  }

  __device__ void add(const Floats& factors, const Floats& other) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] += factors.at[i] * other.at[i];
  }

  __device__ Floats clamped(float lowest, float highest) const {
    Floats result;
#pragma unroll
    for (int i = 0; i < kCount; ++i) result.at[i] = fminf(fmaxf(at[i], lowest), highest);
    return result;
  }

 private:
  template <class Half>
  struct alignas(sizeof(Half) * kCount) Words {
    unsigned at[kCount / 2];
  };
};

}  // namespace bench::kernels::cuda
