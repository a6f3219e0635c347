// How the kernels of the graph transformer pass the nodes' values from one layer to the next.
//
// A layer's output is the sum of two terms, one for each side (attention within a user, and within
// an access point), and each term is stored as [nodes, padded width]. The next kernel adds the two
// and applies the ReLU and the LayerNorm as it loads a node, which saves a launch.
#pragma once

#include "kernels/common/cuda_async.cuh"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/precoding/cuda.hpp"

namespace bench::kernels::cuda::graph {

inline constexpr int kPadding = FoldedLayer::kRowPadding;

/// A layer's input: the node features for the first layer, and otherwise the two terms that the
/// previous layer wrote.
struct Source {
  const float* terms[kSides];  // [nodes, padded width]; the second is null for the features
  const float* gain;
  const float* shift;
  int width;
};

__device__ inline float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }

/// Loads nodes from global memory. Each thread loads four of a node's values.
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

  /// Adds a node's two terms and applies the ReLU and the LayerNorm. Node features are returned
  /// unchanged. The whole warp must call this.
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

/// Waits for the previous kernel, and loads `count` nodes into padded rows in shared memory.
/// `node_at` gives the node for each row. The whole block must call this, and can then read the
/// rows and the weights that it has started to copy.
template <int kWidth, class NodeAt>
__device__ void stage_nodes(const NodeReader<kWidth>& reader, unsigned count, float* staged,
                            const NodeAt& node_at) {
  constexpr int kInFlight = kWidth >= 32 ? 4 : kWidth >= 16 ? 2 : 1;
  const unsigned at_once = blockDim.x / NodeReader<kWidth>::kLanes;
  const unsigned own = threadIdx.x / NodeReader<kWidth>::kLanes;
  for (unsigned first = 0; first < count; first += kInFlight * at_once) {
    unsigned nodes[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      nodes[i] = node_at(min(first + i * at_once + own, count - 1));
      asm volatile("" : "+r"(nodes[i]));  // The divisions must come before the wait.
    }
    await_previous();
    float4 terms[kInFlight][kSides];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      terms[i][0] = reader.fetch(0, nodes[i]);
      terms[i][1] = reader.fetch(1, nodes[i]);
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const float4 x = reader.finish(terms[i][0], terms[i][1]);
      const unsigned place = first + i * at_once + own;
      float* to = staged + place * (kWidth + kPadding) + reader.first();
      if (place < count) *reinterpret_cast<float4*>(to) = x;
    }
  }
  await_stage<0>();
  __syncthreads();
}

__host__ __device__ constexpr int weight_count(int in, int out, bool with_skip) {
  return (in + 1) * (in + kPadding) + (in + 1) * out + (with_skip ? in * out : 0);
}

/// Starts to copy one side's weights to shared memory, and returns the end of their room.
__device__ inline float* start_weights(const float* from, int in, int out, bool with_skip,
                                       float* to) {
  for (int i = 4 * threadIdx.x; i < weight_count(in, out, with_skip); i += 4 * blockDim.x)
    start_copy(to + i, from + i);
  end_stage();
  return to + weight_count(in, out, true);
}

/// The parts of those weights, as `FoldedLayer` lays them out.
struct Weights {
  const float* scores;
  const float* values;
  const float* skip;

  __device__ Weights(const float* first, int in, int out)
      : scores(first), values(scores + (in + 1) * (in + kPadding)), skip(values + (in + 1) * out) {}
};

/// A node's values, in registers.
template <int kWidth>
struct Vector : Floats<kWidth> {
  using Floats<kWidth>::at;

  __device__ static Vector load(const float* from) { return {Floats<kWidth>::load(from)}; }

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

  /// Multiplies this vector by four columns of a matrix, and adds the result to `sum`.
  __device__ void project(const float* columns, int stride, Vector<4>& sum) const {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) sum.add(at[i], Vector<4>::load(columns + i * stride));
  }
};

template <class Use>
void with_width(int width, const Use& use) {
  if (width == 4) return use(std::integral_constant<int, 4>());
  if (width == 16) return use(std::integral_constant<int, 16>());
  if (width == 32) return use(std::integral_constant<int, 32>());
  use(std::integral_constant<int, kWidestGraphLayer>());
}

/// The device's copy of a network, and the workspace in which its layers take turns with two pairs
/// of terms.
struct Layers {
  std::vector<FoldedLayer> layers;
  const float* weights;
  float* workspace;
  int widest;

  float* term(const Precoding& run, std::size_t layer, int side) const {
    return workspace + run.all_nodes() * (layer % 2 * kSides * widest + side * layers[layer].out);
  }

  /// The input of a layer or, after the last one, of the head.
  Source source(const Precoding& run, std::size_t layer) const {
    if (layer == 0) return {{run.features, nullptr}, nullptr, nullptr, kNodeFeatures};
    const FoldedLayer& before = layers[layer - 1];
    return {{term(run, layer - 1, kSameUser), term(run, layer - 1, kSameAp)},
            weights + before.gain,
            weights + before.shift,
            before.width};
  }
};

/// The versions of the inference stage in cuda_teams.cu. There are none for a large run.
std::vector<PrecodingStage> team_inferences(CellSizes size, const Layers& net, void* stream);

}  // namespace bench::kernels::cuda::graph
