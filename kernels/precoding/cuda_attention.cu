// Runs the graph transformer on the GPU, with one launch for each layer; `FoldedLayer` in
// graph_network.hpp gives the maths. This kernel serves any size, and competes with that of
// cuda_teams.cu on small runs. For a batch, the speed is bound by reads of shared memory.
//
// A block computes one side's term (see cuda_nodes.cuh) for a range of nodes, which are numbered so
// that each clique (the nodes that attend to one another) is consecutive.
//
// Several lanes can share a node and divide its neighbours between them. Many lanes per node give
// low latency, and one lane per node gives high throughput.
#include "kernels/precoding/cuda_nodes.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace graph;

constexpr int kThreads = 128;

// The online softmax subtracts a shift from every score. The shift is raised only when a score
// exceeds it by more than this, so the sums seldom need to be rescaled.
constexpr float kShiftSlack = 32;

struct Attend {
  Source source;
  const float* weights[kSides];
  float* terms[kSides];
  unsigned nodes;
  unsigned aps;
  unsigned ues;
  unsigned blocks_per_side;
  unsigned capacity;  // The number of nodes that shared memory has room for.
  int lanes;
  int out;
};

// An online softmax: the softmax-weighted mean of vectors that arrive one at a time.
template <int kWidth>
struct Mixture {
  Vector<kWidth> sum{};
  float total = 0;
  float shift = -1e30F;

  __device__ void add(float score, const Vector<kWidth>& vector) {
    if (score > shift + kShiftSlack) {
      const float factor = exp2f(shift - score);
      sum.scale(factor);
      total *= factor;
      shift = score;
    }
    const float weight = exp2f(score - shift);
    total += weight;
    sum.add(weight, vector);
  }

  // Combines the partial results of `lanes` adjacent lanes. Afterwards, `sum` holds the overall
  // weighted mean in each of them.
  __device__ void merge(int lanes) {
    float highest = shift;
    for (int mask = lanes / 2; mask > 0; mask /= 2) {
      highest = fmaxf(highest, __shfl_xor_sync(kWholeWarp, highest, mask));
    }
    const float factor = exp2f(shift - highest);
    sum.scale(factor / sum_over_lanes(total * factor, lanes));
    sum.sum_over(lanes);
  }
};

__device__ unsigned node_at(const Attend& job, bool same_ap, unsigned place) {
  if (!same_ap) return place;
  const unsigned clique = place / job.ues;
  return (clique / job.aps * job.ues + place % job.ues) * job.aps + clique % job.aps;
}

template <int kWidth>
__global__ void __launch_bounds__(kThreads) attend_cliques(const __grid_constant__ Attend job) {
  constexpr int kStride = kWidth + kPadding;
  extern __shared__ float4 attention_memory[];
  const bool same_ap = blockIdx.x >= job.blocks_per_side;
  auto* memory = reinterpret_cast<float*>(attention_memory);
  const Weights weights(memory, kWidth, job.out);
  float* staged = start_weights(job.weights[same_ap], kWidth, job.out, same_ap, memory);

  const unsigned size = same_ap ? job.ues : job.aps;
  const unsigned per_block = kThreads / job.lanes;
  const unsigned first = (blockIdx.x - (same_ap ? job.blocks_per_side : 0)) * per_block;
  const unsigned last = min(first + per_block, job.nodes) - 1;
  const unsigned own = min(first + threadIdx.x / job.lanes, last);
  const unsigned lane = threadIdx.x % job.lanes;
  const unsigned clique = own / size * size;
  // Usually all the cliques of this block's nodes fit in shared memory at once. If not, they are
  // loaded in pieces, and the block's own nodes are loaded separately: first for the queries, and
  // again at the end for the skip connection.
  const unsigned begin = first / size * size;
  const unsigned end = last / size * size + size;
  const bool fits = end - begin <= job.capacity;
  const NodeReader<kWidth> reader(job.source);
  const auto stage = [&](unsigned from, unsigned to) {
    __syncthreads();
    stage_nodes(reader, to - from, staged,
                [&](unsigned place) { return node_at(job, same_ap, from + place); });
  };
  const float* x = staged + (own - (fits ? begin : first)) * kStride;
  float* result = job.terms[same_ap] + std::int64_t{node_at(job, same_ap, own)} * job.out;

  stage(fits ? begin : first, fits ? end : last + 1);
  Vector<kWidth> query{};
#pragma unroll 4
  for (unsigned i = lane; i < kWidth; i += job.lanes) {
    query.add(x[i], Vector<kWidth>::load(weights.scores + i * kStride));
  }
  query.sum_over(job.lanes);
  query.add(1, Vector<kWidth>::load(weights.scores + kWidth * kStride));

  Mixture<kWidth> mixture;
  for (unsigned from = begin; from < end; from += job.capacity) {
    const unsigned to = min(from + job.capacity, end);
    if (!fits) stage(from, to);
    const unsigned stop = min(clique + size, to);
    for (unsigned other = max(clique, from) + lane; other < stop; other += job.lanes) {
      const auto neighbour = Vector<kWidth>::load(staged + (other - from) * kStride);
      const float score = query.dot(neighbour);
      mixture.add(other == own ? -INFINITY : score, neighbour);
    }
  }
  mixture.merge(job.lanes);

  if (!fits && same_ap) stage(first, last + 1);
  if (first + threadIdx.x / job.lanes > last) return;
  for (int column = 4 * lane; column < job.out; column += 4 * job.lanes) {
    auto sum = Vector<4>::load(weights.values + kWidth * job.out + column);
    mixture.sum.project(weights.values + column, job.out, sum);
    if (same_ap) Vector<kWidth>::load(x).project(weights.skip + column, job.out, sum);
    *reinterpret_cast<float4*>(result + column) = {sum.at[0], sum.at[1], sum.at[2], sum.at[3]};
  }
}

// How many nodes fit in a block's shared memory beside the layer's weights. It can be negative.
std::int64_t room_for_nodes(const FoldedLayer& layer) {
  const auto floats = static_cast<std::int64_t>(most_shared_bytes() / sizeof(float));
  return (floats - weight_count(layer.in, layer.out, true)) / (layer.in + kPadding);
}

// A block must at least have room for its own nodes.
bool fits_the_gpu(const Layers& net, int lanes) {
  return std::all_of(net.layers.begin(), net.layers.end(), [&](const FoldedLayer& layer) {
    return room_for_nodes(layer) >= kThreads / lanes;
  });
}

// Returns how many nodes a block keeps in shared memory. That is enough for all the cliques that
// its nodes can belong to, up to a limit that lets several blocks share a multiprocessor.
unsigned capacity_for(const Precoding& run, const FoldedLayer& layer, int lanes) {
  const std::int64_t per_block = kThreads / lanes;
  const auto touched = [&](std::int64_t size) { return round_up(per_block + size - 1, size); };
  const std::int64_t most = std::max(kThreads, (32 << 10) / 4 / (layer.in + kPadding));
  return static_cast<unsigned>(
      std::min({most, room_for_nodes(layer), std::max(touched(run.aps), touched(run.ues))}));
}

void infer(const Precoding& run, const Layers& net, int lanes, void* stream) {
  const std::int64_t nodes = run.all_nodes();
  if (nodes > INT32_MAX)
    throw std::runtime_error("a run has more nodes than the kernels can number");
  const auto blocks = static_cast<unsigned>(ceil_div(nodes * lanes, kThreads));
  for (std::size_t i = 0; i < net.layers.size(); ++i) {
    const FoldedLayer& layer = net.layers[i];
    const Attend job{net.source(run, i),
                     {net.weights + layer.scores[kSameUser], net.weights + layer.scores[kSameAp]},
                     {net.term(run, i, kSameUser), net.term(run, i, kSameAp)},
                     static_cast<unsigned>(nodes),
                     static_cast<unsigned>(run.aps),
                     static_cast<unsigned>(run.ues),
                     blocks,
                     capacity_for(run, layer, lanes),
                     lanes,
                     layer.out};
    const std::size_t floats =
        weight_count(layer.in, layer.out, true) + job.capacity * (layer.in + kPadding);
    with_width(layer.in, [&](auto width) {
      launch({"attend_cliques", std::int64_t{kSides} * blocks, kThreads, stream,
              floats * sizeof(float), Start::early},
             attend_cliques<width.value>, job);
    });
  }
}

}  // namespace

std::vector<PrecodingStage> graph_inferences(CellSizes size, const FoldedNetwork& network,
                                             const float* weights, float* workspace, void* stream) {
  std::vector<PrecodingStage> stages;
  const Layers net{network.layers, weights, workspace, network.widest()};
  for (const int lanes : {1, 2, 4, 8, 16}) {
    if (fits_the_gpu(net, lanes))
      stages.emplace_back([=](const Precoding& run) { infer(run, net, lanes, stream); });
  }
  for (PrecodingStage& stage : team_inferences(size, net, stream)) stages.push_back(stage);
  if (stages.empty()) {
    throw std::runtime_error(
        "this GPU has too little shared memory for layers this wide; use --impl baseline");
  }
  return stages;
}

}  // namespace bench::kernels::cuda
