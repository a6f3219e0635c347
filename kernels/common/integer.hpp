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

/// Returns the number of groups in which to sum `count` float32 values. Rounding error grows with
/// the length of a sum, and this number keeps both each group's sum and the sum of the groups
/// short.
inline std::int64_t summing_groups(std::int64_t count) {
  return static_cast<std::int64_t>(std::sqrt(static_cast<double>(count)) / 2) + 1;
}

}  // namespace bench::kernels
