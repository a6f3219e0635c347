// Runs the graph transformer on the GPU, with one launch for each layer; `FoldedLayer` in
// graph_network.hpp gives the maths. For one channel, the speed is bound by the chain of launches
// and the latency of their first loads. For a batch, it is bound by reads of shared memory.
//
// A layer's output is the sum of two terms, one for each side (attention within a user, and within
// an access point), and each term is stored as [nodes, padded width]. A block computes one side's
// term for a range of nodes, which are numbered so that each clique (the nodes that attend to one
// another) is consecutive. The next kernel adds the two terms and applies the ReLU and the
// LayerNorm as it loads a node, which saves a launch.
//
// Several lanes can share a node and divide its neighbours between them. Many lanes per node give
// low latency, and one lane per node gives high throughput.
#include "kernels/common/cuda_launch.cuh"
#include "kernels/precoding/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kPadding = FoldedLayer::kRowPadding;

// The online softmax subtracts a shift from every score. The shift is raised only when a score
// exceeds it by more than this, so the sums seldom need to be rescaled.
constexpr float kShiftSlack = 32;

// A layer's input: the node features for the first layer, and otherwise the two terms that the
// previous layer wrote.
struct Source {
  const float* terms[kSides];  // [nodes, padded width]; the second is null for the features
  const float* gain;
  const float* shift;
  int width;
};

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

__device__ float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }

// Loads nodes from global memory. Each thread loads four of a node's values.
template <int kWidth>
class NodeReader {
 public:
  static constexpr int kLanes = kWidth / 4;

  __device__ explicit NodeReader(const Source& source)
      : source_(source), first_(threadIdx.x % kLanes * 4) {
    if (source.terms[1] == nullptr) return;
    gain_ = load4(source.gain + first_);
    shift_ = load4(source.shift + first_);
  }

  __device__ int first() const { return first_; }

  __device__ float4 fetch(int side, std::int64_t node) const {
    if (source_.terms[side] == nullptr) return {};
    return __ldcg(reinterpret_cast<const float4*>(source_.terms[side] + node * kWidth + first_));
  }

  // Adds a node's two terms and applies the ReLU and the LayerNorm. Node features are returned
  // unchanged. The whole warp must call this.
  __device__ float4 finish(float4 a, float4 b) const {
    if (source_.terms[1] == nullptr) return a;
    float x[4] = {fmaxf(a.x + b.x, 0), fmaxf(a.y + b.y, 0), fmaxf(a.z + b.z, 0),
                  fmaxf(a.w + b.w, 0)};
    const float share = __frcp_rn(source_.width);
    const float mean = sum_over_lanes(x[0] + x[1] + x[2] + x[3], kLanes) * share;
    float squares = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      x[i] = first_ + i < source_.width ? x[i] - mean : 0;
      squares += x[i] * x[i];
    }
    const float factor = rsqrtf(sum_over_lanes(squares, kLanes) * share + kLayerNormEpsilon);
    return {x[0] * factor * gain_.x + shift_.x, x[1] * factor * gain_.y + shift_.y,
            x[2] * factor * gain_.z + shift_.z, x[3] * factor * gain_.w + shift_.w};
  }

 private:
  const Source& source_;
  int first_;
  float4 gain_{};
  float4 shift_{};
};

// A node's values, in registers.
template <int kWidth>
struct Vector {
  float at[kWidth];

  __device__ static Vector load(const float* from) {
    Vector made;
#pragma unroll
    for (int i = 0; i < kWidth; i += 4) {
      const float4 four = load4(from + i);
      made.at[i] = four.x;
      made.at[i + 1] = four.y;
      made.at[i + 2] = four.z;
      made.at[i + 3] = four.w;
    }
    return made;
  }

  __device__ void add(float factor, const Vector& other) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) at[i] += factor * other.at[i];
  }

  __device__ void scale(float factor) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) at[i] *= factor;
  }

  __device__ float dot(const Vector& other) const {
    float sums[4] = {};
#pragma unroll
    for (int i = 0; i < kWidth; ++i) sums[i % 4] += at[i] * other.at[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  __device__ void sum_over(int lanes) {
    for (int mask = lanes / 2; mask > 0; mask /= 2) {
#pragma unroll
      for (int i = 0; i < kWidth; ++i) at[i] += __shfl_xor_sync(kWholeWarp, at[i], mask);
    }
  }

  // Multiplies this vector by four columns of a matrix, and adds the result to `sum`.
  __device__ void project(const float* columns, int stride, Vector<4>& sum) const {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) sum.add(at[i], Vector<4>::load(columns + i * stride));
  }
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

__host__ __device__ constexpr int weight_count(int in, int out, bool with_skip) {
  return (in + 1) * (in + kPadding) + (in + 1) * out + (with_skip ? in * out : 0);
}

__device__ unsigned node_at(const Attend& job, bool same_ap, unsigned place) {
  if (!same_ap) return place;
  const unsigned clique = place / job.ues;
  return (clique / job.aps * job.ues + place % job.ues) * job.aps + clique % job.aps;
}

// Loads the nodes at [begin, end), in the numbering of one side, into shared memory.
template <int kWidth>
__device__ void stage_nodes(const Attend& job, const NodeReader<kWidth>& reader, bool same_ap,
                            unsigned begin, unsigned end, float* staged) {
  constexpr int kAtOnce = kThreads / NodeReader<kWidth>::kLanes;
  constexpr int kInFlight = kWidth >= 32 ? 4 : 2;
  const unsigned own = threadIdx.x / NodeReader<kWidth>::kLanes;
  for (unsigned first = begin; first < end; first += kInFlight * kAtOnce) {
    float4 terms[kInFlight][kSides];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const unsigned node = node_at(job, same_ap, min(first + i * kAtOnce + own, end - 1));
      terms[i][0] = reader.fetch(0, node);
      terms[i][1] = reader.fetch(1, node);
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const float4 x = reader.finish(terms[i][0], terms[i][1]);
      const unsigned place = first + i * kAtOnce + own;
      float* to = staged + (place - begin) * (kWidth + kPadding) + reader.first();
      if (place < end) *reinterpret_cast<float4*>(to) = x;
    }
  }
}

template <int kWidth>
__global__ void __launch_bounds__(kThreads) attend_cliques(const __grid_constant__ Attend job) {
  constexpr int kStride = kWidth + kPadding;
  extern __shared__ float4 attention_memory[];
  const bool same_ap = blockIdx.x >= job.blocks_per_side;
  const float* scores = reinterpret_cast<float*>(attention_memory);
  const float* values = scores + (kWidth + 1) * kStride;
  const float* skip = values + (kWidth + 1) * job.out;
  float* staged = reinterpret_cast<float*>(attention_memory) + weight_count(kWidth, job.out, true);
#pragma unroll 4
  for (int i = threadIdx.x; i < weight_count(kWidth, job.out, same_ap) / 4; i += kThreads) {
    attention_memory[i] = load4(job.weights[same_ap] + 4 * i);
  }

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
    stage_nodes(job, reader, same_ap, from, to, staged);
    __syncthreads();
  };
  const float* x = staged + (own - (fits ? begin : first)) * kStride;
  float* result = job.terms[same_ap] + std::int64_t{node_at(job, same_ap, own)} * job.out;

  await_previous();
  stage(fits ? begin : first, fits ? end : last + 1);
  Vector<kWidth> query{};
#pragma unroll 4
  for (unsigned i = lane; i < kWidth; i += job.lanes) {
    query.add(x[i], Vector<kWidth>::load(scores + i * kStride));
  }
  query.sum_over(job.lanes);
  query.add(1, Vector<kWidth>::load(scores + kWidth * kStride));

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
    auto sum = Vector<4>::load(values + kWidth * job.out + column);
    mixture.sum.project(values + column, job.out, sum);
    if (same_ap) Vector<kWidth>::load(x).project(skip + column, job.out, sum);
    *reinterpret_cast<float4*>(result + column) = {sum.at[0], sum.at[1], sum.at[2], sum.at[3]};
  }
}

template <int kWidth>
__global__ void __launch_bounds__(kThreads)
    apply_head(const __grid_constant__ Source source, const float* head, std::int64_t nodes,
               float* output) {
  constexpr int kColumns = FoldedNetwork::kHeadColumns;
  constexpr int kLanes = NodeReader<kWidth>::kLanes;
  using Row = Vector<kColumns>;
  const NodeReader<kWidth> reader(source);
  const float* own = head + reader.first() * kColumns;
  const Row rows[4] = {Row::load(own), Row::load(own + kColumns), Row::load(own + 2 * kColumns),
                       Row::load(own + 3 * kColumns)};
  Row sum = reader.first() == 0 ? Row::load(head + kWidth * kColumns) : Row{};
  const std::int64_t node = min(thread_index() / kLanes, nodes - 1);

  await_previous();
  const float4 x = reader.finish(reader.fetch(0, node), reader.fetch(1, node));
  sum.add(x.x, rows[0]);
  sum.add(x.y, rows[1]);
  sum.add(x.z, rows[2]);
  sum.add(x.w, rows[3]);
  sum.sum_over(kLanes);
  if (thread_index() != node * kLanes) return;
#pragma unroll
  for (int i = 0; i < kNodeOutputs; ++i) output[node * kNodeOutputs + i] = sum.at[i];
}

template <class Use>
void with_width(int width, const Use& use) {
  if (width == 4) return use(std::integral_constant<int, 4>());
  if (width == 16) return use(std::integral_constant<int, 16>());
  if (width == 32) return use(std::integral_constant<int, 32>());
  use(std::integral_constant<int, kWidestGraphLayer>());
}

// Returns how many nodes a block keeps in shared memory. That is enough for all the cliques that
// its nodes can belong to, up to a limit that lets several blocks share a multiprocessor.
unsigned capacity_for(const Precoding& run, int width, int lanes) {
  const std::int64_t per_block = kThreads / lanes;
  const auto touched = [&](std::int64_t size) { return round_up(per_block + size - 1, size); };
  const std::int64_t most = std::max(kThreads, (32 << 10) / 4 / (width + kPadding));
  return static_cast<unsigned>(std::min(most, std::max(touched(run.aps), touched(run.ues))));
}

void infer(const Precoding& run, const std::vector<FoldedLayer>& layers, const float* weights,
           const float* head, float* workspace, int widest, int lanes, void* stream) {
  const std::int64_t nodes = run.all_nodes();
  if (nodes > INT32_MAX)
    throw std::runtime_error("a run has more nodes than the kernels can number");
  const auto blocks = static_cast<unsigned>(ceil_div(nodes * lanes, kThreads));
  Source source{{run.features, nullptr}, nullptr, nullptr, kNodeFeatures};
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const FoldedLayer& layer = layers[i];
    float* terms = workspace + i % 2 * kSides * nodes * widest;
    const Attend job{source,
                     {weights + layer.scores[kSameUser], weights + layer.scores[kSameAp]},
                     {terms, terms + nodes * layer.out},
                     static_cast<unsigned>(nodes),
                     static_cast<unsigned>(run.aps),
                     static_cast<unsigned>(run.ues),
                     blocks,
                     capacity_for(run, layer.in, lanes),
                     lanes,
                     layer.out};
    const std::size_t floats =
        weight_count(layer.in, layer.out, true) + job.capacity * (layer.in + kPadding);
    with_width(layer.in, [&](auto width) {
      launch({"attend_cliques", std::int64_t{kSides} * blocks, kThreads, stream,
              floats * sizeof(float), i == 0 ? Start::after : Start::early},
             attend_cliques<width.value>, job);
    });
    source = {
        {job.terms[0], job.terms[1]}, weights + layer.gain, weights + layer.shift, layer.width};
  }
  with_width(layers.back().out, [&](auto width) {
    launch({"apply_head", ceil_div(nodes * width.value / 4, kThreads), kThreads, stream, 0,
            Start::early},
           apply_head<width.value>, source, head, nodes, run.output);
  });
}

}  // namespace

std::vector<PrecodingStage> graph_inferences(const FoldedNetwork& network, const float* weights,
                                             float* workspace, void* stream) {
  std::vector<PrecodingStage> stages;
  for (const int lanes : {1, 2, 4, 8, 16}) {
    stages.emplace_back([=, layers = network.layers, head = weights + network.head,
                         widest = network.widest()](const Precoding& run) {
      infer(run, layers, weights, head, workspace, widest, lanes, stream);
    });
  }
  return stages;
}

}  // namespace bench::kernels::cuda
