// Products in which each thread takes whole blocks of c, and packs for itself the parts of the
// operands that those need. Packed data then never moves between cores, and the threads meet only
// at the end. The price is that several threads pack the same values.
#pragma once

#include "kernels/common/cpu_tasks.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cpu {

/// A part of a product: ranges of the rows and columns of c, and a range of k (the depth).
struct Block {
  Range rows;
  Range columns;
  Range depth;
};

/// The largest block that a plan takes at once.
struct BlockLimits {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
};

/// The size of each thread's buffer, which every plan's limits must suit.
inline constexpr std::int64_t kBlockBufferFloats = 5 << 16;

/// Adds a block's product to c, or sets c to it if the depth starts at 0.
using BlockKernel = std::function<void(const Gemm&, const Block&, float* buffer)>;

/// Returns the `run` of a plan. `grid` is the whole of c, with the grains that `kernel` prefers.
inline std::function<void(const Gemm&)> run_in_blocks(Grid grid, BlockLimits limits,
                                                      const BlockKernel& kernel, void* workspace,
                                                      int threads) {
  constexpr std::int64_t kPackingCost = 16;
  grid.divide_among(threads, kPackingCost, kPackingCost);
  grid.rows.limit(limits.rows);
  grid.columns.limit(limits.columns);
  return [=](const Gemm& gemm) {
    const Range depth{0, gemm.k};
    share_nearby(grid.blocks(), threads, [&](std::int64_t block, int thread) {
      for (std::int64_t p = 0; p < depth.pieces(limits.depth); ++p) {
        kernel(gemm, {grid.rows_of(block), grid.columns_of(block), depth.piece(limits.depth, p)},
               static_cast<float*>(workspace) + thread * kBlockBufferFloats);
      }
    });
  };
}

}  // namespace bench::kernels::cpu
