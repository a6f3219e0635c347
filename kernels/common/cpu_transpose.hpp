// These functions are always inlined, so that they use the caller's instruction set.
#pragma once

#include <cstdint>
#include <cstring>

namespace bench::kernels::cpu {

/// Transposes a 4 x 4 block: to[j][i] = from[i][j].
[[gnu::always_inline]] inline void transpose4(const float* from, std::int64_t from_stride,
                                              float* to, std::int64_t to_stride) {
  using Four = float __attribute__((vector_size(16)));
  Four in[4];
  for (int i = 0; i < 4; ++i) std::memcpy(&in[i], from + i * from_stride, sizeof(Four));
  const Four low01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
  const Four high01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
  const Four low23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
  const Four high23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
  const Four out[4] = {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
                       __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
                       __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
                       __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
  for (int j = 0; j < 4; ++j) std::memcpy(to + j * to_stride, &out[j], sizeof(Four));
}

/// The same for a block of any size. `from` has these `rows` and `columns`.
[[gnu::always_inline]] inline void transpose(const float* from, std::int64_t from_stride,
                                             std::int64_t rows, std::int64_t columns, float* to,
                                             std::int64_t to_stride) {
  const std::int64_t whole_rows = rows / 4 * 4;
  const std::int64_t whole_columns = columns / 4 * 4;
  for (std::int64_t i = 0; i < whole_rows; i += 4) {
    for (std::int64_t j = 0; j < whole_columns; j += 4)
      transpose4(from + i * from_stride + j, from_stride, to + j * to_stride + i, to_stride);
  }
  for (std::int64_t i = whole_columns == columns ? whole_rows : 0; i < rows; ++i) {
    for (std::int64_t j = i < whole_rows ? whole_columns : 0; j < columns; ++j)
      to[j * to_stride + i] = from[i * from_stride + j];
  }
}

}  // namespace bench::kernels::cpu
