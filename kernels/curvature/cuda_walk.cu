// Runs all the steps of a recurrent layer in one launch. Each step computes
//   c[t] = slope(gates[t]) * (c[t] + bias + column[t] * row + c[t - 1] * matrix)
// on row-major [batch, width] matrices; the backward pass takes the steps in reverse (see `Walk` in
// passes.hpp). A block takes eight rows of the batch, as cuda_step.cuh describes. The product and
// the barriers of each step bound the speed.
#include "kernels/curvature/cuda.hpp"
#include "kernels/curvature/cuda_step.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace step;

constexpr int kAhead = 2;  // How many steps ahead to prefetch.

template <class Engine>
struct alignas(16) WalkMemory {
  typename Engine::Sheet sheets[2];
  float2 bias_and_row[Engine::kWidth];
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
  await_previous();
  if (threadIdx.x < Engine::kWidth) {
    const auto own = [&](const float* vector) {
      return vector != nullptr && threadIdx.x < width ? vector[threadIdx.x] : 0;
    };
    memory.bias_and_row[threadIdx.x] = {own(walk.bias), own(walk.row)};
  }
  // The gates stand in for what is absent, and are multiplied by 0. That saves conditions.
  float* c = walk.c + first * width;
  const float* gates = walk.gates + first * width;
  const float* terms = walk.keep ? c : gates;
  const float* column = (walk.column != nullptr ? walk.column : walk.gates) + first;
  const float kept = walk.keep ? 1 : 0;
  const std::int64_t step_rows = walk.step < 0 ? -walk.rows : walk.rows;
  const auto prefetch = [&](int ahead, int left) {
    places.prefetch(terms + ahead * walk.step, left > ahead);
    places.prefetch(gates + ahead * walk.step, left > ahead);
  };

  const auto repeats = static_cast<int>(walk.repeats);
  for (int ahead = 0; ahead < kAhead; ++ahead) prefetch(ahead, repeats);
  Engine::publish(memory.sheets[repeats & 1], places.inside(places.load(c - walk.step)));
#pragma unroll 1
  for (int left = repeats; left > 0; --left) {
    __syncthreads();
    const Own added = places.load(terms);
    const Own cached = places.load(gates);
    const auto factors = places.load_column(column);
    prefetch(kAhead, left);
    typename Engine::Sums sums;
    Engine::add_product(sums, memory.sheets[left & 1], matrix);
    Own own = Engine::total(sums, memory.room);
    own.add(kept, added);
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const float2 of_unit = memory.bias_and_row[Engine::unit(i / Engine::kOwnRows)];
      own.at[i] = gated(own.at[i] + of_unit.x + factors.at[i % Engine::kOwnRows] * of_unit.y,
                        Gate::slope, cached.at[i]);
    }
    Engine::publish(memory.sheets[~left & 1], places.inside(own));
    places.store(c, own);
    c += walk.step;
    gates += walk.step;
    terms += walk.step;
    column += step_rows;
  }
}

}  // namespace

std::int64_t widest_walk(Arithmetic arithmetic) {
  const std::size_t bytes =
      arithmetic == Arithmetic::split ? kWalkBytes<Tensor<256>> : kWalkBytes<Fma<256>>;
  return bytes <= most_shared_bytes() ? 256 : kWidestWalkOnAnyGpu;
}

// Only blocks that fill a multiprocessor start early. Smaller ones would crowd onto those that
// became free first.
void walk_steps(const Walk& walk, Arithmetic arithmetic, void* stream) {
  const auto launch_with = [&](auto engine) {
    using Engine = decltype(engine);
    launch(
        {"walk_through_steps", ceil_div(walk.rows, kRows), 2 * Engine::kWidth, stream,
         kWalkBytes<Engine>, Engine::kWidth >= kWidestWalkOnAnyGpu ? Start::early : Start::after},
        walk_through_steps<Engine>, walk);
  };
  with_engine<32, 64, 96, 128, kWidestWalkOnAnyGpu, 256>(arithmetic == Arithmetic::split,
                                                         walk.width, launch_with);
}

}  // namespace bench::kernels::cuda
