// The whole Gauss-Newton product of a small network in one launch, and a second to add up the
// blocks' gradients. A block holds the weights, v, its gradient and a few rows of the batch in
// shared memory, and follows the schedule there. The latency of its updates, one after another,
// bounds it.
#include <cstring>

#include "kernels/cuda/curvature.hpp"
#include "kernels/cuda/launch.cuh"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 512;
constexpr std::int64_t kMostBlocks = 264;
constexpr std::int64_t kMostSharedFloats = 56 << 10;

// An update, with its places as offsets into shared memory.
struct alignas(16) Instruction {
  struct Product {
    int a;
    int per_row;
    int per_depth;
    int b;
    int depth;  // 0 for none
  };

  Product products[kMostTerms];
  int c;
  int outputs;
  int columns;
  int lanes;  // that share the depth of an output, where there are few outputs
  int gates;
  int step;
  int repeats;
  Gate gate;
  bool keep;
  bool independent;  // of the next
};

// A layer's activations, which a tile copies from those of the whole batch.
struct alignas(16) CachedLayer {
  std::int64_t from;
  int to;
  int width;
};

// Shared memory starts with the instructions and the layers, which the workspace has a copy of.
struct Layout {
  int layers;
  int weights;
  int direction;
  int gradient;
  int cache;
  int signals;
  int one;
  int floats;
};

std::int64_t shared_floats(const Schedule& tile) {
  const std::int64_t program = (tile.updates.size() * sizeof(Instruction) +
                                tile.network.widths.size() * sizeof(CachedLayer)) /
                               sizeof(float);
  return program + tile.weight_floats + 2 * tile.parameters + tile.cached.back() +
         tile.signals.back() + 1;
}

Layout lay_out(const Schedule& tile) {
  int end = 0;
  const auto after = [&](std::int64_t floats) { return end += static_cast<int>(floats); };
  return {after(tile.updates.size() * sizeof(Instruction) / sizeof(float)),
          after(tile.network.widths.size() * sizeof(CachedLayer) / sizeof(float)),
          after(tile.weight_floats),
          after(tile.parameters),
          after(tile.parameters),
          after(tile.cached.back()),
          after(tile.signals.back()),
          after(1)};
}

Instruction compile(const Update& update, const Layout& layout) {
  const auto find = [&](Place place) {
    const int bases[] = {layout.weights, layout.cache,    layout.direction,
                         layout.signals, layout.gradient, layout.one};
    return bases[static_cast<int>(place.space)] + static_cast<int>(place.offset);
  };
  const auto rows = static_cast<int>(update.rows);
  const auto columns = static_cast<int>(update.columns);
  const bool gathers = update.pass == Pass::gradient;
  Instruction made{{},
                   find(update.c),
                   rows * columns,
                   columns,
                   1,
                   find(update.gates),
                   static_cast<int>(update.c.step),
                   static_cast<int>(update.repeats),
                   update.gate,
                   update.keep || gathers,
                   gathers};
  Instruction::Product* next = made.products;
  for (const Term& term : update.terms) {
    const int moves = term.a.space == Space::ones ? 0 : 1;
    const auto depth = static_cast<int>(term.depth);
    *next++ = {find(term.a), moves * (term.transposed ? 1 : depth),
               moves * (term.transposed ? rows : 1), find(term.b), depth};
    while (made.lanes < 32 && 8 * made.lanes <= depth && 4 * made.lanes * made.outputs <= kThreads)
      made.lanes *= 2;
  }
  return made;
}

__device__ void execute(const Instruction job, float* memory) {
  const int lane = threadIdx.x & (job.lanes - 1);
  const int at_once = kThreads / job.lanes;
  const int own = threadIdx.x / job.lanes;
  const int first_row = own / job.columns;
  const int rows_on = at_once / job.columns;
  for (int moved = 0, left = job.repeats; left > 0; --left, moved += job.step) {
    int row = first_row;
    int column = own - first_row * job.columns;
    // A warp stays together for its shuffles.
    for (int output = own; __any_sync(kWholeWarp, output < job.outputs); output += at_once) {
      const bool inside = output < job.outputs;
      float sum = 0;
#pragma unroll
      for (const Instruction::Product& term : job.products) {
        if (term.depth == 0 || !inside) break;
        const float* a = memory + term.a + moved + row * term.per_row + lane * term.per_depth;
        const float* b = memory + term.b + column + lane * job.columns;
#pragma unroll 4
        for (int p = lane; p < term.depth; p += job.lanes) {
          sum += *a * *b;
          a += job.lanes * term.per_depth;
          b += job.lanes * job.columns;
        }
      }
      sum = sum_over_lanes(sum, job.lanes);
      if (inside && lane == 0) {
        float& c = memory[job.c + moved + output];
        if (job.keep) sum += c;
        c = job.gate == Gate::none ? sum : gated(sum, job.gate, memory[job.gates + moved + output]);
      }
      row += rows_on;
      column += at_once - rows_on * job.columns;
      if (column >= job.columns) {
        column -= job.columns;
        ++row;
      }
    }
    if (!job.independent) __syncthreads();
  }
}

struct Tiling {
  Layout layout;
  const float* program;
  float* gradients;  // [blocks, parameters]
  std::int64_t batch;
  int steps;
  int rows;
};

// Starts a copy into shared memory, which is zero if the source is not `valid`.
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

__global__ void __launch_bounds__(kThreads)
    multiply_by_tiles(const Curvature product, const Tiling tiling) {
  extern __shared__ float4 tile_memory[];
  float* memory = reinterpret_cast<float*>(tile_memory);
  const Layout& layout = tiling.layout;
  const int parameters = layout.gradient - layout.direction;
  await_previous();
  for (int i = 4 * threadIdx.x; i < layout.direction; i += 4 * kThreads) {
    start_copy<4>(memory + i,
                  i < layout.weights ? tiling.program + i : product.weights + (i - layout.weights));
  }
  for (int i = threadIdx.x; i < parameters; i += kThreads) {
    start_copy<1>(memory + layout.direction + i, product.v + i);
    memory[layout.gradient + i] = 0;
  }
  if (threadIdx.x == 0) memory[layout.one] = 1;
  finish_copies();

  const auto* instructions = reinterpret_cast<const Instruction*>(memory);
  const auto* layers = reinterpret_cast<const CachedLayer*>(memory + layout.layers);
  for (std::int64_t first = std::int64_t{blockIdx.x} * tiling.rows; first < tiling.batch;
       first += std::int64_t{gridDim.x} * tiling.rows) {
    // Rows beyond the batch are zeros, whose slopes keep them out of the gradient.
    for (auto* next = layers; next < reinterpret_cast<const CachedLayer*>(memory + layout.weights);
         ++next) {
      const CachedLayer layer = *next;
      const int per_step = tiling.rows * layer.width;
      for (int i = threadIdx.x; i < tiling.steps * per_step; i += kThreads) {
        const int step = i / per_step;
        const int within = i - step * per_step;
        const bool valid = within < (tiling.batch - first) * layer.width;
        start_copy<1>(memory + layer.to + i,
                      product.cache + layer.from + (step * tiling.batch + first) * layer.width +
                          (valid ? within : 0),
                      valid);
      }
    }
    finish_copies();
    for (auto* next = instructions; next < reinterpret_cast<const Instruction*>(layers); ++next)
      execute(*next, memory);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < parameters; i += kThreads) {
    tiling.gradients[blockIdx.x * parameters + i] = memory[layout.gradient + i];
  }
}

std::int64_t blocks_for(const Schedule& whole, std::int64_t rows) {
  const std::int64_t tiles = ceil_div(whole.network.batch, rows);
  return ceil_div(tiles, ceil_div(tiles, kMostBlocks));
}

}  // namespace

std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole) {
  std::vector<std::int64_t> candidates;
  for (std::int64_t rows = 1; rows <= std::min<std::int64_t>(32, whole.network.batch); rows *= 2) {
    if (shared_floats(whole.for_batch(rows)) > kMostSharedFloats) break;
    candidates.push_back(rows);
  }
  return candidates;
}

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows) {
  return lay_out(whole.for_batch(rows)).weights + blocks_for(whole, rows) * whole.parameters;
}

CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   void* stream) {
  const Schedule tile = whole.for_batch(rows);
  const Layout layout = lay_out(tile);
  if (layout.floats * sizeof(float) > most_shared_bytes()) return {};
  std::vector<float> program(layout.weights);
  char* next = reinterpret_cast<char*>(program.data());
  const auto append = [&](const auto& part) {
    std::memcpy(next, &part, sizeof(part));
    next += sizeof(part);
  };
  for (const Update& update : tile.updates) append(compile(update, layout));
  for (std::size_t i = 0; i <= tile.network.last(); ++i) {
    append(CachedLayer{whole.cached[i], layout.cache + static_cast<int>(tile.cached[i]),
                       static_cast<int>(tile.network.widths[i])});
  }
  // From pageable memory, the call returns once it has read the source.
  platform::check_cuda(cudaMemcpyAsync(workspace, program.data(), program.size() * sizeof(float),
                                       cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
                       "cudaMemcpyAsync");

  const Tiling tiling{layout,
                      workspace,
                      workspace + layout.weights,
                      whole.network.batch,
                      static_cast<int>(whole.network.steps),
                      static_cast<int>(rows)};
  const Segment all{tiling.gradients, blocks_for(whole, rows), 0, whole.parameters};
  return
      [=, passes = curvature_passes(stream)](const Curvature& product, const StageMarker& stage) {
        stage("tiles");
        launch({"multiply_by_tiles", all.count, kThreads, stream, layout.floats * sizeof(float)},
               multiply_by_tiles, product, tiling);
        stage("sum");
        passes.finish(product, {all});
      };
}

}  // namespace bench::kernels::cuda
