// Runs all the layers of the graph transformer in one launch, for runs of a few channels;
// `FoldedLayer` in graph_network.hpp gives the maths, and cuda_attention.cu has the general kernel.
//
// Each block has a multiprocessor to itself, and keeps the same nodes of one side through the
// layers, between which the whole grid meets at a barrier. That can beat a chain of launches,
// whose blocks start early and crowd onto the multiprocessors that are free first.
//
// A warp computes one side's term (see cuda_nodes.cuh) for a *team* of two or four nodes of a
// clique. Its lanes divide whichever dimension a step does not sum over: the query's values, then
// the neighbours, and then the output's values. Few sums thus cross lanes, and every load from
// shared memory serves the whole team.
#include <cooperative_groups.h>

#include "kernels/common/cuda_divisor.cuh"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/precoding/cuda_nodes.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace graph;

constexpr int kWarps = 16;
constexpr int kMostLayers = 8;
constexpr int kWidestForTeams = 32;

// The cliques of one side, numbered through all the channels.
struct Cliques {
  Divisor size;
  Divisor teams_each;
  Divisor per_channel;
  unsigned clique_stride;  // The distances between the numbers of nodes.
  unsigned member_stride;
  unsigned teams;
  unsigned teams_per_block;

  __device__ unsigned node(unsigned clique, unsigned member) const {
    const auto [channel, within] = per_channel.divide(clique);
    return channel * per_channel.value() * size.value() + within * clique_stride +
           member * member_stride;
  }
};

struct TeamLayer {
  Source source;
  const float* weights[kSides];
  float* terms[kSides];
  int in;
  int out;
};

struct TeamJob {
  TeamLayer layers[kMostLayers];
  int layer_count;
  Cliques sides[kSides];
  unsigned user_blocks;  // The blocks of the first side.
  int team_floats;       // A warp's own shared memory.
};

// A warp's steps. `vectors` has the team's queries, and later their means. `shares` has each
// neighbour's scores, and later its weights.
template <int kWidth, int kTeam>
class Team {
  static constexpr int kStride = kWidth + kPadding;
  using ByNode = Floats<kTeam>;

 public:
  __device__ Team(const float* clique, int size, int first, float* memory)
      : clique_(clique),
        size_(size),
        first_(first),
        vectors_(memory),
        shares_(reinterpret_cast<ByNode*>(memory + kTeam * kWidth)) {}

  // Adds the products of the nodes' own values and a column of a matrix to `sums`.
  __device__ ByNode project_nodes(const float* column, int stride, ByNode sums) const {
    return project([&](int n) { return clique_ + min(first_ + n, size_ - 1) * kStride; }, column,
                   stride, sums);
  }

  // The same for the means that `attend` has left.
  __device__ ByNode project_means(const float* column, int stride, ByNode sums) const {
    return project([&](int n) { return vectors_ + n * kWidth; }, column, stride, sums);
  }

  __device__ void attend(const float* scores) const {
    const float* column = scores + lane() % kWidth;
    const ByNode queries = project_nodes(column, kStride, all(column[kWidth * kStride]));
#pragma unroll
    for (int n = 0; n < kTeam; ++n) {
      if (lane() < kWidth) vectors_[n * kWidth + lane()] = queries.at[n];
    }
    __syncwarp();
    const ByNode totals = weigh(score());
    __syncwarp();
    average(totals);
    __syncwarp();
  }

  __device__ static ByNode all(float value) {
    ByNode each;
    for (float& one : each.at) one = value;
    return each;
  }

 private:
  __device__ static int lane() { return threadIdx.x % 32; }

  template <class RowOf>
  __device__ static ByNode project(const RowOf& row_of, const float* column, int stride,
                                   ByNode sums) {
    const auto weights = [&] {
      Vector<kWidth> made;
#pragma unroll
      for (int i = 0; i < kWidth; ++i) made.at[i] = column[i * stride];
      return made;
    }();
#pragma unroll
    for (int n = 0; n < kTeam; ++n) sums.at[n] += weights.dot(Vector<kWidth>::load(row_of(n)));
    return sums;
  }

  // Returns each node's highest score.
  __device__ ByNode score() const {
    ByNode highest = all(-INFINITY);
#pragma unroll 1
    for (int other = lane(); other < size_; other += 32) {
      // Otherwise the compiler loads the queries before the loop, and runs out of registers.
      if (kTeam * kWidth > 64) asm volatile("" ::: "memory");
      const auto neighbour = Vector<kWidth>::load(clique_ + other * kStride);
      ByNode scores;
#pragma unroll
      for (int n = 0; n < kTeam; ++n) {
        const float score = neighbour.dot(Vector<kWidth>::load(vectors_ + n * kWidth));
        scores.at[n] = other == first_ + n ? -INFINITY : score;
        highest.at[n] = fmaxf(highest.at[n], scores.at[n]);
      }
      shares_[other] = scores;
    }
#pragma unroll
    for (float& value : highest.at) value = highest_of_warp(value);
    return highest;
  }

  // Returns the lane's part of each node's total weight.
  __device__ ByNode weigh(const ByNode& highest) const {
    ByNode totals{};
#pragma unroll 1
    for (int other = lane(); other < size_; other += 32) {
      ByNode weights = shares_[other];
#pragma unroll
      for (int n = 0; n < kTeam; ++n) weights.at[n] = exp2f(weights.at[n] - highest.at[n]);
      totals.add(1, weights);
      shares_[other] = weights;
    }
    return totals;
  }

  // A lane takes four of the values of some of the neighbours.
  __device__ void average(const ByNode& totals) const {
    constexpr int kLanes = kWidth / 4;
    const int four = lane() % kLanes * 4;
    Floats<4> sums[kTeam] = {};
#pragma unroll 4
    for (int other = lane() / kLanes; other < size_; other += 32 / kLanes) {
      const ByNode weights = shares_[other];
      const auto values = Floats<4>::load(clique_ + other * kStride + four);
#pragma unroll
      for (int n = 0; n < kTeam; ++n) sums[n].add(weights.at[n], values);
    }
#pragma unroll
    for (int n = 0; n < kTeam; ++n) {
      const float factor = __fdividef(1, sum_over_lanes(totals.at[n], 32));
#pragma unroll
      for (float& sum : sums[n].at) sum = sum_over_lanes(sum, 32, kLanes) * factor;
    }
#pragma unroll
    for (int n = 0; n < kTeam; ++n) {
      if (lane() < kLanes) sums[n].store(vectors_ + n * kWidth + four);
    }
  }

  __device__ static float highest_of_warp(float value) {
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2)
      value = fmaxf(value, __shfl_xor_sync(kWholeWarp, value, mask));
    return value;
  }

  const float* clique_;
  int size_;
  int first_;
  float* vectors_;
  ByNode* shares_;
};

// The teams [first, end) of one side, and the cliques that they are in.
struct BlockShare {
  Side side;
  unsigned first;
  unsigned end;
  unsigned first_clique;
  unsigned nodes;  // Of those cliques.
};

// `memory` has room for each warp's team, and then for the cliques.
template <int kWidth, int kTeam>
__device__ void attend_layer(const TeamJob& job, const TeamLayer& layer, const BlockShare& share,
                             const Weights weights, float* memory, bool follows_layer) {
  const Cliques& side = job.sides[share.side];
  const int size = side.size.value();
  float* staged = memory + kWarps * job.team_floats;
  const NodeReader<kWidth> reader(layer.source);
  if (follows_layer) cooperative_groups::this_grid().sync();
  stage_nodes(reader, share.nodes, staged, [&](unsigned place) {
    const auto [clique, member] = side.size.divide(place);
    return side.node(share.first_clique + clique, member);
  });

  const int column = min(static_cast<int>(threadIdx.x % 32), layer.out - 1);
#pragma unroll 1
  for (unsigned own = share.first + threadIdx.x / 32; own < share.end; own += kWarps) {
    const auto [clique, within] = side.teams_each.divide(own);
    const int first = within * kTeam;
    const Team<kWidth, kTeam> team(
        staged + (clique - share.first_clique) * size * (kWidth + kPadding), size, first,
        memory + threadIdx.x / 32 * job.team_floats);
    auto sums = team.all(weights.values[kWidth * layer.out + column]);
    if (share.side == kSameAp) sums = team.project_nodes(weights.skip + column, layer.out, sums);
    team.attend(weights.scores);
    sums = team.project_means(weights.values + column, layer.out, sums);
#pragma unroll
    for (int n = 0; n < kTeam; ++n) {
      if (first + n < size && threadIdx.x % 32 < layer.out)
        layer.terms[share.side][side.node(clique, first + n) * layer.out + column] = sums.at[n];
    }
    __syncwarp();
  }
}

template <int kTeam>
__global__ void __launch_bounds__(32 * kWarps, 1)
    attend_in_teams(const __grid_constant__ TeamJob job) {
  extern __shared__ float4 team_memory[];
  BlockShare share{blockIdx.x < job.user_blocks ? kSameUser : kSameAp};
  const Cliques& side = job.sides[share.side];
  share.first = (blockIdx.x - (share.side == kSameAp ? job.user_blocks : 0)) * side.teams_per_block;
  share.end = min(share.first + side.teams_per_block, side.teams);
  share.first_clique = side.teams_each.divide(share.first).quotient;
  share.nodes =
      (side.teams_each.divide(share.end - 1).quotient - share.first_clique + 1) * side.size.value();

  const float* weights = reinterpret_cast<float*>(team_memory);
  auto* memory = reinterpret_cast<float*>(team_memory);
  for (int i = 0; i < job.layer_count; ++i) {
    const TeamLayer& layer = job.layers[i];
    memory = start_weights(layer.weights[share.side], layer.in, layer.out, share.side == kSameAp,
                           memory);
  }
#pragma unroll 1
  for (int i = 0; i < job.layer_count; ++i) {
    const TeamLayer& layer = job.layers[i];
    const Weights own(weights, layer.in, layer.out);
    if (layer.in == 4) {
      attend_layer<4, kTeam>(job, layer, share, own, memory, i > 0);
    } else if (layer.in == 16) {
      attend_layer<16, kTeam>(job, layer, share, own, memory, i > 0);
    } else {
      attend_layer<kWidestForTeams, kTeam>(job, layer, share, own, memory, i > 0);
    }
    weights += weight_count(layer.in, layer.out, true);
  }
}

Cliques cliques_of(Side side, CellSizes cell, int team, std::int64_t blocks) {
  const std::int64_t size = side == kSameUser ? cell.aps : cell.ues;
  const std::int64_t teams = cell.all_nodes() / size * ceil_div(size, team);
  const auto aps = static_cast<unsigned>(cell.aps);
  return {Divisor(size),
          Divisor(ceil_div(size, team)),
          Divisor(cell.nodes() / size),
          side == kSameUser ? aps : 1,
          side == kSameUser ? 1 : aps,
          static_cast<unsigned>(teams),
          static_cast<unsigned>(ceil_div(teams, blocks))};
}

// The users' cliques are the larger, so they get the `user_share` of the multiprocessors, which is
// over half. Returns an empty function if a block would need too much shared memory.
template <int kTeam>
PrecodingStage in_teams(CellSizes cell, const Layers& net, double user_share, void* stream) {
  const int multiprocessors = platform::cuda_attribute(cudaDevAttrMultiProcessorCount);
  const auto blocks_of = [](const Cliques& side) {
    return ceil_div(side.teams, side.teams_per_block);
  };
  TeamJob job{};
  job.layer_count = static_cast<int>(net.layers.size());
  job.sides[kSameUser] =
      cliques_of(kSameUser, cell, kTeam, static_cast<int>(user_share * multiprocessors));
  job.user_blocks = static_cast<unsigned>(blocks_of(job.sides[kSameUser]));
  job.sides[kSameAp] = cliques_of(kSameAp, cell, kTeam, multiprocessors - job.user_blocks);
  job.team_floats = static_cast<int>(round_up(kTeam * (net.widest + cell.aps), 4));

  const auto touched = [&](Side side, std::int64_t size) {
    return (ceil_div(job.sides[side].teams_per_block - 1, ceil_div(size, kTeam)) + 1) * size;
  };
  std::size_t floats =
      kWarps * job.team_floats +
      std::max(touched(kSameUser, cell.aps), touched(kSameAp, cell.ues)) * (net.widest + kPadding);
  for (const FoldedLayer& layer : net.layers) floats += weight_count(layer.in, layer.out, true);
  if (floats * sizeof(float) > most_shared_bytes()) return {};

  const Launch how{"attend_in_teams",
                   job.user_blocks + blocks_of(job.sides[kSameAp]),
                   32 * kWarps,
                   stream,
                   floats * sizeof(float),
                   Start::together};
  return [=](const Precoding& run) {
    TeamJob bound = job;
    for (int i = 0; i < job.layer_count; ++i) {
      const FoldedLayer& layer = net.layers[i];
      bound.layers[i] = {
          net.source(run, i),
          {net.weights + layer.scores[kSameUser], net.weights + layer.scores[kSameAp]},
          {net.term(run, i, kSameUser), net.term(run, i, kSameAp)},
          layer.in,
          layer.out};
    }
    launch(how, attend_in_teams<kTeam>, bound);
  };
}

}  // namespace

std::vector<PrecodingStage> graph::team_inferences(CellSizes size, const Layers& net,
                                                   void* stream) {
  constexpr std::int64_t kMostNodes = 1 << 15;
  if (net.widest > kWidestForTeams || net.layers.size() > kMostLayers ||
      size.all_nodes() > kMostNodes ||
      platform::cuda_attribute(cudaDevAttrCooperativeLaunch) == 0 ||
      platform::cuda_attribute(cudaDevAttrMultiProcessorCount) < 2)
    return {};
  std::vector<PrecodingStage> stages;
  for (const auto make : {in_teams<2>, in_teams<4>}) {
    for (const double user_share : {0.55, 0.64, 0.73}) {
      if (PrecodingStage stage = make(size, net, user_share, stream)) stages.push_back(stage);
    }
  }
  return stages;
}

}  // namespace bench::kernels::cuda
