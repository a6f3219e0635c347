// Runs all the steps of a recurrent layer in one launch. Each step computes
//   c[t] = slope(gates[t]) * (c[t] + outer products + c[t - 1] * matrix)
// on row-major [batch, width] matrices; the backward pass takes the steps in reverse (see `Walk` in
// passes.hpp). A block takes eight rows of the batch, as cuda_step.cuh describes. The product and
// the barriers of each step bound the speed.
#include "kernels/curvature/cuda.hpp"
#include "kernels/curvature/cuda_step.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace step;

template <class Engine>
struct alignas(16) WalkMemory {
  typename Engine::Sheet sheets[2];
  float outer_rows[Walk::kMostOuters][Engine::kWidth];
  typename Engine::Room room;
};

template <class Engine>
constexpr std::size_t kWalkBytes = sizeof(WalkMemory<Engine>) + Held<Engine::kWidth>::kSharedBytes;

template <class Engine>
__global__ void __launch_bounds__(2 * Engine::kWidth, 1) walk_through_steps(const Walk walk) {
  extern __shared__ uint4 walk_memory[];
  auto& memory = *reinterpret_cast<WalkMemory<Engine>*>(walk_memory);
  const int width = static_cast<int>(walk.width);
  Held<Engine::kWidth> matrix(walk_memory + sizeof(memory) / sizeof(uint4));
  Engine::load({walk.matrix, width}, matrix);
  const std::int64_t first = std::int64_t{blockIdx.x} * kRows;
  const OwnPlaces<Engine> places(walk.rows - first, width);
  float* c = walk.c + first * width;
  const float* gates = walk.gates + first * width;

  const auto prefetch = [&](int ahead, std::int64_t left) {
    places.prefetch(c + ahead * walk.step, walk.keep && left > ahead);
    places.prefetch(gates + ahead * walk.step, left > ahead);
  };
  const std::int64_t step_rows = walk.step < 0 ? -walk.rows : walk.rows;
  std::int64_t row = first;
  if (threadIdx.x < Engine::kWidth) {
#pragma unroll
    for (int o = 0; o < Walk::kMostOuters; ++o) {
      const float* values = walk.outers[o].row;
      memory.outer_rows[o][threadIdx.x] =
          values != nullptr && threadIdx.x < width ? values[threadIdx.x] : 0;
    }
  }

  for (int step = 0; step < kStepsAhead; ++step) prefetch(step, walk.repeats);
  Engine::publish(memory.sheets[walk.repeats % 2], places.inside(places.load(c - walk.step)));
#pragma unroll 1
  for (std::int64_t left = walk.repeats; left > 0;
       --left, c += walk.step, gates += walk.step, row += step_rows) {
    const Own terms = walk.keep ? places.load(c) : Own{};
    const Own cached = places.load(gates);
    Floats<Engine::kOwnRows> columns[Walk::kMostOuters];
#pragma unroll
    for (int o = 0; o < Walk::kMostOuters; ++o)
      columns[o] = places.load_column(walk.outers[o].column != nullptr ? walk.outers[o].column + row
                                                                       : gates);
    __syncthreads();
    prefetch(kStepsAhead, left);
    typename Engine::Sums sums;
    Engine::add_product(sums, memory.sheets[left & 1], matrix);
    Own own = Engine::total(sums, memory.room);
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      float sum = own.at[i] + terms.at[i];
#pragma unroll
      for (int o = 0; o < Walk::kMostOuters; ++o) {
        const float factor =
            walk.outers[o].column != nullptr ? columns[o].at[i % Engine::kOwnRows] : 1;
        sum += factor * memory.outer_rows[o][Engine::unit(i / Engine::kOwnRows)];
      }
      own.at[i] = gated(sum, Gate::slope, cached.at[i]);
    }
    Engine::publish(memory.sheets[~left & 1], places.inside(own));
    places.store(c, own);
  }
}

}  // namespace

std::int64_t widest_walk(Arithmetic arithmetic) {
  const std::size_t bytes =
      arithmetic == Arithmetic::split ? kWalkBytes<Tensor<256>> : kWalkBytes<Fma<256>>;
  return bytes <= most_shared_bytes() ? 256 : kWidestWalkOnAnyGpu;
}

// This kernel does not use `Start::early`, because its blocks would then crowd onto the
// multiprocessors that became free first.
void walk_steps(const Walk& walk, Arithmetic arithmetic, void* stream) {
  const auto launch_with = [&](auto engine) {
    using Engine = decltype(engine);
    launch({"walk_through_steps", ceil_div(walk.rows, kRows), 2 * Engine::kWidth, stream,
            kWalkBytes<Engine>},
           walk_through_steps<Engine>, walk);
  };
  with_engine<32, 64, 96, 128, kWidestWalkOnAnyGpu, 256>(arithmetic == Arithmetic::split,
                                                         walk.width, launch_with);
}

}  // namespace bench::kernels::cuda
