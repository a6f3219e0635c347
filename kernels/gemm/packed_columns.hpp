// The layout of the operand that a streamed product (see cuda_streamed.cuh) takes ready-packed.
//
// It is a matrix [depth, columns], stored as [tile of depth][line][128 bytes]. A line holds a tile
// of one column. That is 64 values if the other operand has a 16-bit type. If that is float32, it
// is the high bfloat16 parts of 32 values and then their low parts. The depth is padded with zeros
// to whole tiles, and the columns to a multiple of 32. A tile can thus be copied to shared memory
// as it is.
#pragma once

#include "kernels/common/integer.hpp"

namespace bench::kernels {

struct PackedColumns {
  static constexpr int kLineBytes = 128;
  static constexpr int kChunkBytes = 16;  ///< The most that a thread loads at once.
  static constexpr int kChunkValues = 8;

  int value_bytes;  ///< Of the other operand: 2 or 4.
  std::int64_t columns;
  std::int64_t depth;

  [[nodiscard]] constexpr bool is_split() const { return value_bytes == 4; }
  [[nodiscard]] constexpr int tile_depth() const { return kLineBytes / value_bytes; }
  [[nodiscard]] constexpr std::int64_t depth_tiles() const { return ceil_div(depth, tile_depth()); }
  [[nodiscard]] constexpr std::int64_t lines() const { return round_up(columns, 32); }
  [[nodiscard]] constexpr std::int64_t bytes() const {
    return depth_tiles() * lines() * kLineBytes;
  }

  /// The byte offset of the chunk that has the eight values of `column` from `first_depth` on, or
  /// their `low` parts.
  [[nodiscard]] constexpr std::int64_t chunk_at(std::int64_t column, std::int64_t first_depth,
                                                bool low) const {
    const std::int64_t line = line_of(column);
    const std::int64_t chunk = first_depth % tile_depth() / kChunkValues + (low ? 4 : 0);
    // This is Hopper's 128-byte swizzle, which also keeps `ldmatrix` free of bank conflicts.
    return (first_depth / tile_depth() * lines() + line) * kLineBytes +
           (chunk ^ line % 8) * kChunkBytes;
  }

  /// Where in its chunk the `i`th of those values goes. Of eight floats, `ldmatrix` gives a thread
  /// the `i`th and the one four later, and the tensor cores take the two for neighbours.
  [[nodiscard]] constexpr int place_in_chunk(int i) const {
    return is_split() ? i % 4 * 2 + i / 4 : i;
  }

 private:
  // Tensor cores give each of four threads the sums of two lines in every eight. The columns are
  // dealt to the lines so that a thread's sums are neighbours, and fill a 16-byte store.
  [[nodiscard]] constexpr std::int64_t line_of(std::int64_t column) const {
    const std::int64_t stored_together = kChunkBytes / value_bytes;
    const std::int64_t within = column % (4 * stored_together);
    const std::int64_t value = within % stored_together;
    return column - within + value / 2 * 8 + within / stored_together * 2 + value % 2;
  }
};

}  // namespace bench::kernels
