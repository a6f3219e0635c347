// Computes the whole Gauss-Newton product of a small network in one launch; a second launch adds up
// the blocks' gradients. schedule.hpp gives the maths.
//
// A block keeps the weights, v, its own gradient and one tile (a few rows of the batch) in shared
// memory, as `Layout` describes, and interprets the schedule there as a list of instructions. The
// instructions run one after another, so their latency bounds the speed.
#include <algorithm>
#include <cstring>

#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"
#include "kernels/curvature/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 512;
constexpr std::int64_t kMostSharedFloats = 56 << 10;

// An `Update` whose `Place`s have been resolved to offsets into shared memory. An output is what a
// thread computes at once: four adjacent elements of c if `fours`, and otherwise one.
struct alignas(16) Instruction {
  struct Product {
    int a;
    int per_row;
    int per_depth;
    int b;
    int depth;  // 0 marks an unused product.
  };

  Product products[kMostTerms];
  int c;
  int outputs;
  int columns;
  int shift;  // When there are few outputs, 2^shift lanes divide the depth of each.
  int gates;
  int step;
  int repeats;
  float rows_per_output;
  Gate gate;
  bool fours;
  bool keep;
  bool independent;  // The next instruction does not need this one's result, so needs no barrier.
};

// The offsets of a layer's activations, or of a connection's parameters, in global memory (`from`)
// and in shared memory (`to`).
struct alignas(16) Stretch {
  std::int64_t from;
  int to;
  int length;  // A connection's number of parameters, or a layer's width.
};

// The offset in floats of each region of shared memory. The instructions come first, at offset 0.
// Everything before `weights` is copied from the workspace in global memory.
struct Layout {
  int layers;
  int connections;
  int weights;
  int direction;
  int gradient;
  int cache;
  int signals;
  int one;
  int floats;
};

// Places the connections in shared memory, where each one's part of v and of the gradient starts at
// a multiple of four floats.
std::vector<Stretch> spread_connections(const Network& network) {
  const Connections all(network);
  std::vector<Stretch> spread;
  std::int64_t to = 0;
  for (const auto* list : {&all.forward, &all.recurrent}) {
    for (const Connection& connection : *list) {
      const std::int64_t length = (connection.in + 1) * connection.out;
      if (length > 0)
        spread.push_back({connection.offset, static_cast<int>(to), static_cast<int>(length)});
      to += round_up(length, 4);
    }
  }
  return spread;
}

// The offsets are capped at a size beyond any GPU's shared memory, so that they cannot overflow.
Layout lay_out(const Schedule& tile) {
  const std::int64_t connections = spread_connections(tile.network).size();
  const std::int64_t parameters = round_up(tile.parameters + 3 * connections, 4);
  std::int64_t end = 0;
  const auto after = [&](std::int64_t floats) {
    return static_cast<int>(end = std::min(end + floats, 2 * kMostSharedFloats));
  };
  return {after(tile.updates.size() * sizeof(Instruction) / sizeof(float)),
          after(tile.network.widths.size() * sizeof(Stretch) / sizeof(float)),
          after(connections * sizeof(Stretch) / sizeof(float)),
          after(tile.weight_floats),
          after(parameters),
          after(parameters),
          after(tile.cached.back()),
          after(tile.signals.back()),
          after(1)};
}

Instruction compile(const Update& update, const Layout& layout,
                    const std::vector<Stretch>& connections) {
  const auto find = [&](Place place) {
    const int bases[] = {layout.weights, layout.cache,    layout.direction,
                         layout.signals, layout.gradient, layout.one};
    if (place.space == Space::direction || place.space == Space::gradient) {
      const auto within =
          std::find_if(connections.rbegin(), connections.rend(),
                       [&](const Stretch& some) { return some.from <= place.offset; });
      place.offset += within->to - within->from;
    }
    return bases[static_cast<int>(place.space)] + static_cast<int>(place.offset);
  };
  const auto rows = static_cast<int>(update.rows);
  const auto columns = static_cast<int>(update.columns);
  const int across = columns % 4 == 0 ? columns / 4 : columns;
  const bool gathers = update.pass == Pass::gradient;
  Instruction made{{},
                   find(update.c),
                   rows * across,
                   columns,
                   0,
                   find(update.gates),
                   static_cast<int>(update.c.step),
                   static_cast<int>(update.repeats),
                   1.0F / across,
                   update.gate,
                   across < columns,
                   update.keep || gathers,
                   gathers};
  Instruction::Product* next = made.products;
  for (const Term& term : update.terms) {
    const int moves = term.a.space == Space::ones ? 0 : 1;
    const auto depth = static_cast<int>(term.depth);
    *next++ = {find(term.a), moves * (term.transposed ? 1 : depth),
               moves * (term.transposed ? rows : 1), find(term.b), depth};
    while (made.shift < 5 && 16 << made.shift <= depth &&
           2 * made.outputs << made.shift <= kThreads)
      ++made.shift;
  }
  return made;
}

template <int kCount>
__device__ void add_product(const Instruction::Product& term, const float* a, const float* b,
                            int columns, int lane, int shift, Floats<kCount>& sum) {
  a += term.a + lane * term.per_depth;
  b += term.b + lane * columns;
  int left = (term.depth - lane + (1 << shift) - 1) >> shift;
  const auto take = [&] {
    sum.add(*a, Floats<kCount>::load(b));
    a += term.per_depth << shift;
    b += columns << shift;
  };
#pragma unroll 1
  for (; left >= 4; left -= 4) {
#pragma unroll
    for (int i = 0; i < 4; ++i) take();
  }
#pragma unroll 1
  for (; left > 0; --left) take();
}

// Runs one instruction. Adjacent threads compute adjacent outputs, and the lanes that share an
// output are spaced evenly across a warp.
template <int kCount>
__device__ void execute(const Instruction job, float* memory) {
  using Some = Floats<kCount>;
  const int per_warp = 32 >> job.shift;
  const int lane = threadIdx.x % 32 >> (5 - job.shift);
  for (int moved = 0, left = job.repeats; left > 0; --left, moved += job.step) {
    for (int first = threadIdx.x / 32 * per_warp; first < job.outputs;
         first += kThreads >> job.shift) {
      const int wanted = first + (threadIdx.x & (per_warp - 1));
      const int output = min(wanted, job.outputs - 1);
      const int row = static_cast<int>((output + 0.5F) * job.rows_per_output);
      const int column = output * kCount - row * job.columns;
      const bool stores = wanted == output && lane == 0;
      float* c = memory + job.c + moved + output * kCount;
      Some sum = job.keep && stores ? Some::load(c) : Some{};
      const Some gates = job.gate != Gate::none
                             ? Some::load(memory + job.gates + moved + output * kCount)
                             : Some{};
#pragma unroll
      for (const Instruction::Product& term : job.products) {
        if (term.depth == 0) break;
        add_product(term, memory + moved + row * term.per_row, memory + column, job.columns, lane,
                    job.shift, sum);
      }
#pragma unroll 1
      for (int mask = per_warp; mask < 32; mask *= 2) {
#pragma unroll
        for (float& value : sum.at) value += __shfl_xor_sync(kWholeWarp, value, mask);
      }
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if (job.gate != Gate::none) sum.at[i] = gated(sum.at[i], job.gate, gates.at[i]);
      }
      if (stores) sum.store(c);
    }
    if (!job.independent) __syncthreads();
  }
}

struct Tiling {
  Layout layout;
  const float* program;
  float* gradients;  // [blocks, parameters]
  std::int64_t batch;
  int parameters;
  int steps;
  int rows;
};

// Starts an asynchronous copy into shared memory, or writes zeros if the source is not `valid`.
template <int kFloats>
__device__ void start_copy(float* to, const float* from, bool valid = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(from),
               "n"(4 * kFloats), "r"(valid ? 4 * kFloats : 0)
               : "memory");
#else
  for (int i = 0; i < kFloats; ++i) to[i] = valid ? from[i] : 0;
#endif
}

__device__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

template <class Part, class Body>
__device__ void for_each_part(const float* begin, const float* end, const Body& body) {
  for (auto* part = reinterpret_cast<const Part*>(begin); part < reinterpret_cast<const Part*>(end);
       ++part)
    body(Part(*part));
}

// Rows past the end of the batch are filled with zeros. Their slopes are then zero, so they add
// nothing to the gradient.
__device__ void load_layer(const Stretch& layer, const Tiling& tiling, std::int64_t first,
                           const float* cache, float* memory) {
  const int per_step = tiling.rows * layer.length;
  const int valid = min(std::int64_t{tiling.rows}, tiling.batch - first) * layer.length;
  const float steps_per_value = __frcp_rn(per_step);
#pragma unroll 1
  for (int i = threadIdx.x; i < tiling.steps * per_step; i += kThreads) {
    const int step = static_cast<int>((i + 0.5F) * steps_per_value);
    const int within = i - step * per_step;
    start_copy<1>(
        memory + layer.to + i,
        cache + layer.from + (step * tiling.batch + first) * layer.length + min(within, valid - 1),
        within < valid);
  }
}

__global__ void __launch_bounds__(kThreads)
    multiply_by_tiles(const Curvature product, const Tiling tiling) {
  extern __shared__ float4 tile_memory[];
  float* memory = reinterpret_cast<float*>(tile_memory);
  const Layout& layout = tiling.layout;
  await_previous();
#pragma unroll 1
  for (int i = 4 * threadIdx.x; i < layout.direction; i += 4 * kThreads) {
    start_copy<4>(memory + i,
                  i < layout.weights ? tiling.program + i : product.weights + (i - layout.weights));
  }
#pragma unroll 1
  for (int i = layout.gradient + 4 * threadIdx.x; i < layout.cache; i += 4 * kThreads)
    Floats<4>{}.store(memory + i);
  if (threadIdx.x == 0) memory[layout.one] = 1;
  finish_copies();
  const auto for_each_parameter = [&](const auto& body) {
    for_each_part<Stretch>(memory + layout.connections, memory + layout.weights,
                           [&](const Stretch& connection) {
#pragma unroll 1
                             for (int i = threadIdx.x; i < connection.length; i += kThreads)
                               body(connection.from + i, connection.to + i);
                           });
  };
  for_each_parameter([&](int flat, int spread) {
    start_copy<1>(memory + layout.direction + spread, product.v + flat);
  });

  for (std::int64_t first = std::int64_t{blockIdx.x} * tiling.rows; first < tiling.batch;
       first += std::int64_t{gridDim.x} * tiling.rows) {
    for_each_part<Stretch>(
        memory + layout.layers, memory + layout.connections,
        [&](const Stretch& layer) { load_layer(layer, tiling, first, product.cache, memory); });
    finish_copies();
    for_each_part<Instruction>(memory, memory + layout.layers, [&](const Instruction& job) {
      job.fours ? execute<4>(job, memory) : execute<1>(job, memory);
    });
    __syncthreads();
  }
  float* own = tiling.gradients + blockIdx.x * tiling.parameters;
  for_each_parameter([&](int flat, int spread) { own[flat] = memory[layout.gradient + spread]; });
}

// Builds the data at the start of shared memory: the instructions, and then the tables of layers
// and of connections.
std::vector<float> assemble(const Schedule& whole, const Schedule& tile, const Layout& layout) {
  std::vector<float> program(layout.weights);
  char* next = reinterpret_cast<char*>(program.data());
  const auto append = [&](const auto& part) {
    std::memcpy(next, &part, sizeof(part));
    next += sizeof(part);
  };
  const std::vector<Stretch> connections = spread_connections(tile.network);
  for (const Update& update : tile.updates) append(compile(update, layout, connections));
  for (std::size_t i = 0; i <= tile.network.last(); ++i) {
    append(Stretch{whole.cached[i], layout.cache + static_cast<int>(tile.cached[i]),
                   static_cast<int>(tile.network.widths[i])});
  }
  for (const Stretch& connection : connections) append(connection);
  return program;
}

CurvatureKernel by_tiles(const Schedule& whole, std::int64_t rows, std::int64_t blocks,
                         float* workspace, void* stream) {
  const Schedule tile = whole.for_batch(rows);
  const Layout layout = lay_out(tile);
  if (layout.floats * sizeof(float) > most_shared_bytes()) return {};
  const std::vector<float> program = assemble(whole, tile, layout);
  // `program` may be freed after this call, because a copy from pageable memory returns only once
  // it has read the source.
  platform::check_cuda(cudaMemcpyAsync(workspace, program.data(), program.size() * sizeof(float),
                                       cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
                       "cudaMemcpyAsync");

  const Tiling tiling{layout,
                      workspace,
                      workspace + layout.weights,
                      whole.network.batch,
                      static_cast<int>(whole.parameters),
                      static_cast<int>(whole.network.steps),
                      static_cast<int>(rows)};
  return [=](const Curvature& product, const StageMarker& stage) {
    stage("tiles");
    launch({"multiply_by_tiles", blocks, kThreads, stream, layout.floats * sizeof(float)},
           multiply_by_tiles, product, tiling);
    stage("sum");
    finish_product(product, {{tiling.gradients, blocks, 0, tiling.parameters}}, stream);
  };
}

}  // namespace

std::vector<FusedCurvature> fused_tiles(const Schedule& whole) {
  std::vector<FusedCurvature> forms;
  for (std::int64_t rows = 1; rows <= std::min<std::int64_t>(32, whole.network.batch); rows *= 2) {
    const Layout layout = lay_out(whole.for_batch(rows));
    if (layout.floats > kMostSharedFloats) break;
    const std::int64_t blocks = blocks_for_tiles(ceil_div(whole.network.batch, rows));
    forms.push_back({"tiles of " + std::to_string(rows), Arithmetic::fp32,
                     layout.weights + blocks * whole.parameters,
                     [=](const Curvature& /*constants*/, float* workspace, void* stream) {
                       return PreparedCurvature{by_tiles(whole, rows, blocks, workspace, stream)};
                     }});
  }
  return forms;
}

}  // namespace bench::kernels::cuda
