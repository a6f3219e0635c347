#pragma once

#include <hwy/targets.h>

#include <cmath>
#include <functional>
#include <random>
#include <span>
#include <vector>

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
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace bench::testing
