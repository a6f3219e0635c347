// Lays out the memory for the kernels of cuda_products.cuh, and offers them where they suit.
#include "kernels/curvature/cuda_products.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace packed;

// Smaller products leave their tiles mostly empty. In larger ones the passes that fusing saves are
// too small a part to be worth the packed copies.
constexpr std::int64_t kShortestSide = 64;
constexpr std::int64_t kLongestSide = 4096;

// `floats` counts what is taken of the workspace, which is null if only that is wanted.
TwoLayers lay_out(const Schedule& schedule, const Curvature& constants, float* workspace,
                  std::int64_t& floats) {
  const auto take = [&](std::int64_t count) {
    floats += round_up(count, kMatrixAlignment);
    return workspace != nullptr ? workspace + floats - round_up(count, kMatrixAlignment) : nullptr;
  };
  const auto operand = [&](int lines, int depth) {
    const auto depth_tiles = static_cast<int>(ceil_div(depth, kPatch));
    return Operand{take(ceil_div(lines, kTile) * depth_tiles * kTileFloats), depth_tiles};
  };
  const auto at = [&](const float* array, std::int64_t offset) {
    return workspace != nullptr ? array + offset : nullptr;
  };
  const auto cached = [&](int layer) { return at(constants.cache, schedule.cached[layer]); };
  const auto weights = [&](int layer) {
    return at(constants.weights, schedule.matrix_of(Connections(schedule.network).forward[layer]));
  };
  const auto batch = static_cast<int>(schedule.network.batch);
  const auto first = static_cast<int>(schedule.network.widths[1]);
  const auto second = static_cast<int>(schedule.network.widths[2]);
  return {{cached(1), batch, first, operand(batch, first), operand(first, batch)},
          {weights(2), first, second, operand(first, second), operand(second, first)},
          {cached(1), batch, first, operand(batch, first)},
          {nullptr, first, second, {}, operand(second, first)},
          {cached(2), batch, second, operand(batch, second), operand(second, batch)},
          cached(0),
          cached(3),
          weights(3),
          take(2 * TwoLayers::tiles(second) * batch),
          take(first_partials(batch) * 2 * first),
          take(last_partials(batch) * (2 * second + 1)),
          constants};
}

}  // namespace

std::vector<FusedCurvature> fused_products(const Schedule& schedule, Arithmetic allowed) {
  const Network& network = schedule.network;
  if (network.recurrent || network.last() != 3 || !network.has_single_ends()) return {};
  const auto [shortest, longest] =
      std::minmax({network.batch, network.widths[1], network.widths[2]});
  if (shortest < kShortestSide || longest > kLongestSide) return {};
  std::int64_t floats = 0;
  lay_out(schedule, {}, nullptr, floats);
  return in_each_arithmetic(
      "fused products", allowed, floats,
      [=](Arithmetic arithmetic, const Curvature& constants, float* workspace, void* stream) {
        std::int64_t taken = 0;
        const TwoLayers net = lay_out(schedule, constants, workspace, taken);
        if (arithmetic == Arithmetic::fp32) return prepare_products<PackedFma>(net, stream);
#if BENCH_HAS_SM90A
        if (is_hopper()) return prepare_split_products(net, stream);
#endif
        return PreparedCurvature{};
      });
}

}  // namespace bench::kernels::cuda
