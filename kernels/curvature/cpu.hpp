#pragma once

#include "kernels/curvature/passes.hpp"

namespace bench::kernels::cpu {

/// There is no `walk`: a recurrence that fits the cache goes by tiles.
CurvaturePasses curvature_passes(int threads);

/// The numbers of batch rows in a tile that are worth trying; none if the weights outgrow the
/// cache.
std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole);

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows, int threads);

/// Each thread takes a tile of the batch through every layer and step while it is in the cache.
CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   int threads);

}  // namespace bench::kernels::cpu
