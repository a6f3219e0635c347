#pragma once

#include <cstdint>

namespace bench::kernels::cuda {

/// One float, or four floats that are loaded and stored with a single vector instruction.
template <int kCount>
struct alignas(4 * kCount) Floats {
  float at[kCount];

  __device__ static Floats load(const float* from) {
    return *reinterpret_cast<const Floats*>(from);
  }
  __device__ void store(float* to) const { *reinterpret_cast<Floats*>(to) = *this; }

  /// Loads from `array + index`, or returns zeros if `array` is null.
  __device__ static Floats load_or_zero(const float* array, std::int64_t index) {
    return array != nullptr ? load(array + index) : Floats{};
  }

  __device__ void add(float factor, const Floats& other) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] += factor * other.at[i];
  }

  __device__ Floats clamped(float lowest, float highest) const {
    Floats result;
#pragma unroll
    for (int i = 0; i < kCount; ++i) result.at[i] = fminf(fmaxf(at[i], lowest), highest);
    return result;
  }
};

}  // namespace bench::kernels::cuda
