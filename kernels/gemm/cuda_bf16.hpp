#pragma once

#include <cstdint>

#include "kernels/common/integer.hpp"

namespace bench::kernels::cuda {

/// Tensor-core kernels need rows that are aligned to 16 bytes, which is 8 bf16 values.
inline constexpr std::int64_t kBf16RowMultiple = 8;

/// A dense float32 matrix, and where its bf16 copy goes.
struct Bf16Copy {
  const float* from;
  void* to;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] std::int64_t stride() const { return round_up(columns, kBf16RowMultiple); }
};

/// Rounds two matrices to the nearest bf16 in one launch. All pointers are aligned to 16 bytes.
void round_to_bf16(const Bf16Copy& first, const Bf16Copy& second, void* stream);

}  // namespace bench::kernels::cuda
