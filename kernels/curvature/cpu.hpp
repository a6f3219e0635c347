#pragma once

#include "kernels/curvature/passes.hpp"

namespace bench::kernels::cpu {

/// The CPU has no `walk` kernel, because a recurrent network that fits in the cache is run by
/// `curvature_by_tiles`.
CurvaturePasses curvature_passes(int threads);

/// Returns the tile sizes, in rows of the batch, that are worth trying. There are none if the
/// weights are too large for the cache.
std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole);

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows, int threads);

/// Each thread takes a tile of the batch through every layer and step while it is in the cache.
CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   int threads);

}  // namespace bench::kernels::cpu
