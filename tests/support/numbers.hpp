#pragma once

#include <hwy/targets.h>

#include <cmath>
#include <functional>
#include <random>
#include <span>
#include <vector>

#include "bench/array.hpp"
#include "kernels/common/cpu_versions.hpp"

namespace bench::testing {

/// |found - expected| / |expected|, which is NaN if anything is.
template <class T>
double relative_error(const T* found, std::span<const double> expected) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    difference += (found[i] - expected[i]) * (found[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::sqrt(difference / size);
}

/// The same for an array of any type, against a complex128 one. It is 0 if they are equal.
inline double relative_error(const Array& found, const Array& expected) {
  double difference = 0;
  double size = 0;
  visit_dtype(found.dtype(), [&]<class T>(T) {
    for (std::int64_t i = 0; i < found.size(); ++i) {
      const std::complex<double> wanted = expected.data<std::complex<double>>()[i];
      difference += std::norm(std::complex<double>(found.data<T>()[i]) - wanted);
      size += std::norm(wanted);
    }
  });
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

inline std::vector<float> uniform(std::mt19937& random, std::int64_t count, float low, float high) {
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

inline std::int64_t between(std::mt19937& random, std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution(low, high)(random);
}

/// Runs `body` once with each instruction set that this CPU has.
inline void for_each_simd_target(const std::function<void(const char*)>& body) {
  for (const std::int64_t target : kernels::cpu::simd_targets()) {
    hwy::SetSupportedTargetsForTest(target);
    body(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace bench::testing
