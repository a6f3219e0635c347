// Runs a layer of the graph transformer with the least latency, for runs of a few channels;
// `FoldedLayer` in graph_network.hpp gives the maths, and cuda_attention.cu has the general kernel.
//
// A warp computes one side's term (see cuda_nodes.cuh) for a *team* of two or four nodes of a
// clique. Its lanes divide whichever dimension a step does not sum over: the query's values, then
// the neighbours, and then the output's values. Few sums thus cross lanes, and every load from
// shared memory serves the whole team.
#include "kernels/common/cuda_divisor.cuh"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/precoding/cuda_nodes.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace graph;

constexpr std::int64_t kFewestWarps = 8;  // Those without a team help to load the nodes.
constexpr int kMostWarps = 16;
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
  const float* weights;
  float* terms;

  __device__ unsigned node(unsigned clique, unsigned member) const {
    const auto [channel, within] = per_channel.divide(clique);
    return channel * per_channel.value() * size.value() + within * clique_stride +
           member * member_stride;
  }
};

struct TeamJob {
  Source source;
  Cliques sides[kSides];
  unsigned user_blocks;  // The blocks of the first side.
  int out;
  int team_floats;  // A warp's own shared memory.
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
      for (float& sum : sums[n].at) {
#pragma unroll
        for (int mask = kLanes; mask < 32; mask *= 2) sum += __shfl_xor_sync(kWholeWarp, sum, mask);
        sum *= factor;
      }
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

template <int kWidth, int kTeam>
__global__ void __launch_bounds__(32 * kMostWarps, 2)
    attend_in_teams(const __grid_constant__ TeamJob job) {
  constexpr int kStride = kWidth + kPadding;
  extern __shared__ float4 team_memory[];
  const bool same_ap = blockIdx.x >= job.user_blocks;
  const Cliques& side = job.sides[same_ap];
  const unsigned warps = blockDim.x / 32;
  const auto weights = Weights<kWidth>::stage(side.weights, job.out, same_ap, team_memory);
  float* staged = weights.end + warps * job.team_floats;

  const unsigned first_team = (blockIdx.x - (same_ap ? job.user_blocks : 0)) * side.teams_per_block;
  const unsigned end_team = min(first_team + side.teams_per_block, side.teams);
  const unsigned own_team = first_team + threadIdx.x / 32;
  const unsigned first_clique = side.teams_each.divide(first_team).quotient;
  const unsigned last_clique = side.teams_each.divide(end_team - 1).quotient;
  const int size = side.size.value();
  stage_nodes(NodeReader<kWidth>(job.source), (last_clique - first_clique + 1) * size, staged,
              [&](unsigned place) {
                const auto [clique, member] = side.size.divide(place);
                return side.node(first_clique + clique, member);
              });
  __syncthreads();
  if (own_team >= end_team) return;

  const auto [clique, within] = side.teams_each.divide(own_team);
  const int first = within * kTeam;
  const Team<kWidth, kTeam> team(staged + (clique - first_clique) * size * kStride, size, first,
                                 weights.end + threadIdx.x / 32 * job.team_floats);
  const int column = min(static_cast<int>(threadIdx.x % 32), job.out - 1);
  auto sums = team.all(weights.values[kWidth * job.out + column]);
  if (same_ap) sums = team.project_nodes(weights.skip + column, job.out, sums);
  team.attend(weights.scores);
  sums = team.project_means(weights.values + column, job.out, sums);
#pragma unroll
  for (int n = 0; n < kTeam; ++n) {
    if (first + n < size && threadIdx.x % 32 < job.out)
      side.terms[std::int64_t{side.node(clique, first + n)} * job.out + column] = sums.at[n];
  }
}

// A user's clique is the larger, so its blocks are given `user_teams` each. The access points'
// teams are spread over the remaining multiprocessors.
template <int kTeam>
void launch_teams(const Precoding& run, const Layers& net, std::size_t index, int user_teams,
                  void* stream) {
  const FoldedLayer& layer = net.layers[index];
  const auto teams_of = [&](std::int64_t size) {
    return run.all_nodes() / size * ceil_div(size, kTeam);
  };
  const std::int64_t user_blocks = ceil_div(teams_of(run.aps), user_teams);
  const std::int64_t spare = platform::cuda_attribute(cudaDevAttrMultiProcessorCount) - user_blocks;
  const std::int64_t ap_teams = std::clamp<std::int64_t>(
      ceil_div(teams_of(run.ues), std::max<std::int64_t>(spare, 1)), user_teams, kMostWarps);
  const auto cliques = [&](Side side) {
    const std::int64_t size = side == kSameUser ? run.aps : run.ues;
    const auto aps = static_cast<unsigned>(run.aps);
    return Cliques{Divisor(size),
                   Divisor(ceil_div(size, kTeam)),
                   Divisor(run.nodes() / size),
                   side == kSameUser ? aps : 1,
                   side == kSameUser ? 1 : aps,
                   static_cast<unsigned>(teams_of(size)),
                   static_cast<unsigned>(side == kSameUser ? user_teams : ap_teams),
                   net.weights + layer.scores[side],
                   net.term(run, index, side)};
  };
  const TeamJob job{net.source(run, index),
                    {cliques(kSameUser), cliques(kSameAp)},
                    static_cast<unsigned>(user_blocks),
                    layer.out,
                    static_cast<int>(round_up(kTeam * (layer.in + run.aps), 4))};
  const auto touched = [&](std::int64_t size, std::int64_t teams) {
    return (ceil_div(teams - 1, ceil_div(size, kTeam)) + 1) * size;
  };
  const auto warps = static_cast<unsigned>(std::max(ap_teams, kFewestWarps));
  const std::size_t floats =
      weight_count(layer.in, layer.out, true) + warps * job.team_floats +
      std::max(touched(run.aps, user_teams), touched(run.ues, ap_teams)) * (layer.in + kPadding);
  const auto kernel = layer.in == 4    ? attend_in_teams<4, kTeam>
                      : layer.in == 16 ? attend_in_teams<16, kTeam>
                                       : attend_in_teams<kWidestForTeams, kTeam>;
  launch({"attend_in_teams", user_blocks + ceil_div(teams_of(run.ues), ap_teams), 32 * warps,
          stream, floats * sizeof(float), Start::early},
         kernel, job);
}

}  // namespace

std::vector<PrecodingStage> graph::team_inferences(CellSizes size, const Layers& net,
                                                   void* stream) {
  constexpr std::int64_t kLargestClique = 128;
  constexpr std::int64_t kMostNodes = 1 << 17;
  constexpr std::size_t kMostSharedBytes = 96 << 10;  // What a block needs within those limits.
  if (most_shared_bytes() < kMostSharedBytes || net.widest > kWidestForTeams ||
      size.aps > kLargestClique || size.all_nodes() > kMostNodes)
    return {};
  std::vector<PrecodingStage> stages;
  for (const auto launch_layer : {launch_teams<2>, launch_teams<4>}) {
    for (const int teams : {2, 4, 8, 12}) {
      stages.emplace_back([=](const Precoding& run) {
        for (std::size_t i = 0; i < net.layers.size(); ++i)
          launch_layer(run, net, i, teams, stream);
      });
    }
  }
  return stages;
}

}  // namespace bench::kernels::cuda
