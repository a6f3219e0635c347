#pragma once

#include <cmath>
#include <cstdint>

namespace bench::kernels {

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

constexpr std::int64_t round_up(std::int64_t count, std::int64_t multiple) {
  return ceil_div(count, multiple) * multiple;
}

/// How many groups to add up `count` float32 values in. Rounding errors grow with the length of a
/// sum, and this keeps both the groups and the sum of their totals short.
inline std::int64_t summing_groups(std::int64_t count) {
  return static_cast<std::int64_t>(std::sqrt(static_cast<double>(count)) / 2) + 1;
}

}  // namespace bench::kernels
