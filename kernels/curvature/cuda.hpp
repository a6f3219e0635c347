#pragma once

#include <algorithm>
#include <string>

#include "kernels/common/integer.hpp"
#include "kernels/curvature/passes.hpp"

namespace bench::kernels::cuda {

/// The widest recurrent layer that `walk_steps` supports in the given arithmetic, which is fp32 or
/// split. A block holds the whole recurrent matrix, and its registers alone have room for one of
/// `kWidestWalkOnAnyGpu`.
std::int64_t widest_walk(Arithmetic arithmetic);
inline constexpr std::int64_t kWidestWalkOnAnyGpu = 192;

CurvaturePasses curvature_passes(Arithmetic of_walks, void* stream);
void combine_all(const std::vector<Combine>& jobs, void* stream);
void walk_steps(const Walk& walk, Arithmetic arithmetic, void* stream);
void finish_product(const Curvature& product, const std::vector<Segment>& segments, void* stream);

/// Each block takes tiles of the batch through every layer and step in shared memory. There is a
/// form for each size of tile that is worth trying, and none if the network is too large.
std::vector<FusedCurvature> fused_tiles(const Schedule& whole);

/// For a recurrent network 1-width-1 of up to 128 units.
std::vector<FusedCurvature> fused_walks(const Schedule& schedule, Arithmetic allowed);

/// For a feed-forward network 1-width-width-1 whose widths and batch are from 64 to 4,096.
std::vector<FusedCurvature> fused_products(const Schedule& schedule, Arithmetic allowed);

/// A form in fp32 and, if that is `allowed`, one in split arithmetic. `prepare` takes the
/// arithmetic as its first argument.
template <class Prepare>
std::vector<FusedCurvature> in_each_arithmetic(const std::string& name, Arithmetic allowed,
                                               std::int64_t floats, const Prepare& prepare) {
  std::vector<FusedCurvature> forms;
  for (const Arithmetic arithmetic : {Arithmetic::fp32, Arithmetic::split}) {
    if (arithmetic > allowed) break;
    forms.push_back(
        {name, arithmetic, floats, [=](const Curvature& constants, float* workspace, void* stream) {
           return prepare(arithmetic, constants, workspace, stream);
         }});
  }
  return forms;
}

/// How many blocks share so many tiles of the batch. Each has a gradient of its own to be added up,
/// so there are only enough to fill a GPU and to keep each one's sum short.
inline std::int64_t blocks_for_tiles(std::int64_t tiles) {
  constexpr std::int64_t kEnough = 264;
  return ceil_div(tiles, ceil_div(tiles, std::max(kEnough, summing_groups(tiles))));
}

}  // namespace bench::kernels::cuda
