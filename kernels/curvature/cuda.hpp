#pragma once

#include "kernels/curvature/passes.hpp"

namespace bench::kernels::cuda {

/// The widest recurrent layer that `walk_steps` supports. A block holds the whole recurrent matrix
/// in its registers.
inline constexpr std::int64_t kWidestWalk = 192;

CurvaturePasses curvature_passes(void* stream);
void combine_all(const std::vector<Combine>& jobs, void* stream);
void walk_steps(const Walk& walk, void* stream);

/// Returns the tile sizes, in rows of the batch, that are worth trying. There are none if the
/// network is too large for shared memory.
std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole);

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows);

/// Each block takes tiles of the batch through every layer and step in shared memory. Returns an
/// empty function if this GPU has too little shared memory.
CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   void* stream);

}  // namespace bench::kernels::cuda
