#pragma once

#include "kernels/curvature/passes.hpp"

namespace bench::kernels::cuda {

/// A block holds a recurrent matrix in its registers, up to this width.
inline constexpr std::int64_t kWidestWalk = 192;

CurvaturePasses curvature_passes(void* stream);
void combine_all(const std::vector<Combine>& jobs, void* stream);
void walk_steps(const Walk& walk, void* stream);

/// The numbers of batch rows in a tile that are worth trying; none if the network is too large.
std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole);

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows);

/// Each block takes tiles of the batch through every layer and step in shared memory. The result is
/// empty if this GPU has too little of that.
CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   void* stream);

}  // namespace bench::kernels::cuda
