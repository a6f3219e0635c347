// The Gauss-Newton product of a recurrent network 1-width-1 in one launch; a second adds up the
// blocks' gradients. schedule.hpp gives the maths.
//
// A block walks eight rows of the batch forwards through the steps, and then backwards (see
// cuda_step.cuh). Going forwards it holds the recurrent matrix and its part of v. Going backwards
// it holds the transposed matrix and the gradient. The hidden layer's signal thus never reaches
// memory: only the output's does, which is one value for each row and step. The two products of
// each step bound the speed. Only one of them depends on the step before, so the other fills the
// wait for it.
#include "kernels/curvature/cuda.hpp"
#include "kernels/curvature/cuda_step.cuh"
#include "kernels/gemm/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

using namespace step;

constexpr std::int64_t kWidestHeldTwice = 128;
constexpr int kStepsAhead = 5;  // How many steps ahead to prefetch.
constexpr int kMostShares = Tensor<kWidestHeldTwice>::kShares;

// A block moves its gradient from registers to memory this often. That keeps each sum short, which
// matters most on tensor cores, since they truncate when they accumulate.
constexpr int kStepsPerSum = 128;

struct Recurrence {
  // Offsets in `Space::cache`.
  std::int64_t inputs;
  std::int64_t hidden;
  std::int64_t output_factors;
  // Offsets in `Space::weights`.
  std::int64_t loop_matrix;
  std::int64_t loop_transposed;
  std::int64_t output_weights;

  std::int64_t batch;
  int steps;
  int width;
  float* output_signal;  // [kMostShares, steps, batch]: shares of it, and then itself in the first
  float* gradients;      // [blocks, parameters]

  // Offsets in the flat vector of parameters, which starts with the input's weights.
  __host__ __device__ int bias() const { return width; }
  __host__ __device__ int output() const { return 2 * width; }
  __host__ __device__ int output_bias() const { return 3 * width; }
  __host__ __device__ int loop() const { return 3 * width + 1; }
  __host__ __device__ int loop_bias() const { return loop() + width * width; }
  __host__ __device__ int parameters() const { return loop_bias() + width; }
};

// The vectors of the gradient, each with a value for every hidden unit.
enum Vector { kOfInput, kOfBias, kOfOutput, kOfLoopBias, kOfOutputBias, kVectors };

template <class Engine>
struct alignas(16) RecurrentMemory {
  typename Engine::Sheet signal[2];
  typename Engine::Sheet cached[2];
  union {
    typename Engine::Room room;
    float vectors[kVectors][kRows / Engine::kOwnRows][Engine::kWidth];
  };
};

// What a thread reads from global memory on its way through the steps. If a step is too short to
// wait for a load, it loads each value a step early.
template <class Engine>
class Trail {
  using ByRow = Floats<Engine::kOwnRows>;

 public:
  // The pointers are to the block's first row in its first step.
  __device__ Trail(const OwnPlaces<Engine>& places, const float* hidden, const float* inputs,
                   const float* outputs, std::int64_t step_rows, int width, int steps)
      : places_(places),
        hidden_(hidden),
        inputs_(inputs),
        outputs_(outputs),
        step_rows_(step_rows),
        step_floats_(step_rows * width),
        left_(steps) {
    next = places.inside(places.load(hidden));
    if (Engine::kHasShortSteps) fetch();
  }

  // Moves on to the next step or, the first time, to the first.
  __device__ void advance() {
    if (!Engine::kHasShortSteps) fetch();
    cached = next;
    next = places_.inside(after_next_);
    input = next_input_;
    output = next_output_;
    if (Engine::kHasShortSteps) fetch();
  }

  Own cached;  // The hidden layer's activations.
  Own next;    // Those of the next step.
  ByRow input;
  ByRow output;

 private:
  // The last step's values also stand in for those beyond it, which are never used.
  __device__ void fetch() {
    next_input_ = places_.load_column(inputs_);
    next_output_ = places_.load_column(outputs_);
    if (--left_ > 0) {
      hidden_ += step_floats_;
      inputs_ += step_rows_;
      outputs_ += step_rows_;
    }
    after_next_ = places_.load(hidden_);
    places_.prefetch(hidden_ + kStepsAhead * step_floats_, left_ > kStepsAhead);
  }

  const OwnPlaces<Engine>& places_;
  const float* hidden_;
  const float* inputs_;
  const float* outputs_;
  std::int64_t step_rows_;
  std::int64_t step_floats_;
  int left_;
  Own after_next_;
  ByRow next_input_;
  ByRow next_output_;
};

template <class Engine>
class Walker {
  static constexpr int kOwnRows = Engine::kOwnRows;
  static constexpr int kOwnUnits = Engine::kOwnUnits;
  using ByUnit = Floats<kOwnUnits>;
  using ByRow = Floats<kOwnRows>;
  using Places = OwnPlaces<Engine>;

 public:
  __device__ Walker(const Curvature& product, const Recurrence& net,
                    RecurrentMemory<Engine>& memory)
      : product_(product), net_(net), memory_(memory) {}

  __device__ void forwards() const {
    Held<Engine::kWidth> matrix;
    Held<Engine::kWidth> direction;
    Engine::load({product_.weights + net_.loop_matrix, net_.width}, matrix);
    Engine::load({product_.v + net_.loop(), net_.width}, direction);
    const ByUnit of_input = by_unit(product_.v);
    const ByUnit of_bias = by_unit(product_.v + net_.bias());
    const ByUnit of_output = by_unit(product_.v + net_.output());
    const ByUnit to_output = by_unit(product_.weights + net_.output_weights);
    for_each_tile([&](std::int64_t row, const Places& places) {
      ByUnit bias = by_unit(product_.v + net_.loop_bias());
      bias.add(1, of_bias);
      Trail<Engine> trail = trail_from(places, row, output_share(0, row), net_.batch);
      float* share = output_share(Engine::share(), row);
      start_sheets(0, trail.next);
      typename Engine::Sums sums;
#pragma unroll 1
      for (int t = 0; t < net_.steps; ++t, share += net_.batch) {
        __syncthreads();
        trail.advance();
        Engine::add_product(sums, memory_.signal[t & 1], matrix);
        Own signal = Engine::total(sums, memory_.room);
        sums = {};
        Engine::add_product(sums, memory_.cached[t & 1], direction);
        ByRow output{};
#pragma unroll
        for (int i = 0; i < kOwn; ++i) {
          const int unit = i / kOwnRows;
          const float sum =
              signal.at[i] + bias.at[unit] + trail.input.at[i % kOwnRows] * of_input.at[unit];
          signal.at[i] = gated(sum, Gate::slope, trail.cached.at[i]);
          output.at[i % kOwnRows] +=
              signal.at[i] * to_output.at[unit] + trail.cached.at[i] * of_output.at[unit];
        }
        Engine::publish(memory_.signal[~t & 1], signal);
        Engine::publish(memory_.cached[~t & 1], trail.next);
        store_share(places, share, output);
        bias = of_bias;
      }
    });
  }

  __device__ void finish_outputs() const {
    const float bias = product_.v[net_.output_bias()];
    __syncthreads();
    for_each_tile([&](std::int64_t first, const Places& /*places*/) {
      const std::int64_t own = first + threadIdx.x % kRows;
      if (own >= net_.batch) return;
#pragma unroll 4
      for (int t = threadIdx.x / kRows; t < net_.steps; t += 2 * Engine::kWidth / kRows) {
        const std::int64_t row = t * net_.batch + own;
        float sum = bias;
#pragma unroll
        for (int share = 0; share < Engine::kShares; ++share) sum += *output_share(share, row);
        *output_share(0, row) = sum * product_.cache[net_.output_factors + row];
      }
    });
  }

  __device__ void backwards() const {
    Held<Engine::kWidth> matrix;
    Engine::load({product_.weights + net_.loop_transposed, net_.width}, matrix);
    const ByUnit to_output = by_unit(product_.weights + net_.output_weights);
    Gradients gradients;
    bool stored = false;
    __syncthreads();
    for_each_tile([&](std::int64_t row, const Places& places) {
      int t = net_.steps - 1;
      const std::int64_t last_row = row + t * net_.batch;
      Trail<Engine> trail = trail_from(places, last_row, output_share(0, last_row), -net_.batch);
      start_sheets(t, trail.next);
      while (t >= 0) {
#pragma unroll 1
        for (const int last = max(t - kStepsPerSum + 1, 0); t >= last; --t) {
          __syncthreads();
          trail.advance();
          typename Engine::Sums sums;
          Engine::add_product(sums, memory_.signal[t & 1], matrix);
          Own signal = Engine::total(sums, memory_.room);
          Engine::add_outer(gradients.matrix, memory_.cached[t & 1], trail.cached,
                            memory_.signal[t & 1]);
#pragma unroll
          for (int i = 0; i < kOwn; ++i) {
            const int unit = i / kOwnRows;
            const float after = places.has_row(i % kOwnRows) ? trail.output.at[i % kOwnRows] : 0;
            signal.at[i] =
                gated(signal.at[i] + after * to_output.at[unit], Gate::slope, trail.cached.at[i]);
            gradients.vectors[kOfInput][unit] += trail.input.at[i % kOwnRows] * signal.at[i];
            gradients.vectors[kOfBias][unit] += signal.at[i];
            gradients.vectors[kOfOutput][unit] += trail.cached.at[i] * after;
            if (t == 0) gradients.vectors[kOfLoopBias][unit] += signal.at[i];
            if (unit == 0) gradients.vectors[kOfOutputBias][0] += after;
          }
          Engine::publish(memory_.signal[~t & 1], signal);
          if (Engine::kNeedsLeftSheet) Engine::publish(memory_.cached[~t & 1], trail.next);
        }
        gradients.steps += min(net_.steps, kStepsPerSum);
        if (gradients.steps < kStepsPerSum && row + tile_stride() < net_.batch) continue;
        store(gradients, stored);
        gradients = {};
        stored = true;
      }
    });
  }

 private:
  struct Gradients {
    typename Engine::Gradient matrix;
    float vectors[kVectors][kOwnUnits] = {};
    int steps = 0;
  };

  __device__ static std::int64_t tile_stride() { return std::int64_t{gridDim.x} * kRows; }

  // Calls `visit` with the first row of each of the block's tiles of the batch.
  template <class Visit>
  __device__ void for_each_tile(const Visit& visit) const {
    for (std::int64_t row = std::int64_t{blockIdx.x} * kRows; row < net_.batch;
         row += tile_stride())
      visit(row, Places(net_.batch - row, net_.width));
  }

  // Rows are numbered through all the steps.
  __device__ Trail<Engine> trail_from(const Places& places, std::int64_t row, const float* outputs,
                                      std::int64_t step_rows) const {
    return {places,
            product_.cache + net_.hidden + row * net_.width,
            product_.cache + net_.inputs + row,
            outputs,
            step_rows,
            net_.width,
            net_.steps};
  }
  __device__ float* output_share(int share, std::int64_t row) const {
    return net_.output_signal + share * net_.steps * net_.batch + row;
  }

  __device__ ByUnit by_unit(const float* vector) const {
    ByUnit own;
#pragma unroll
    for (int i = 0; i < kOwnUnits; ++i)
      own.at[i] = Engine::unit(i) < net_.width ? vector[Engine::unit(i)] : 0;
    return own;
  }

  // No signal reaches the first step of a walk.
  __device__ void start_sheets(int t, const Own& cached) const {
    __syncthreads();
    Engine::publish(memory_.signal[t & 1], {});
    Engine::publish(memory_.cached[t & 1], cached);
  }

  __device__ void store_share(const Places& places, float* share, const ByRow& output) const {
#pragma unroll
    for (int i = 0; i < kOwnRows; ++i) {
      const float sum = Engine::sum_over_units(output.at[i]);
      if (Engine::leads_share() && places.has_row(i))
        share[static_cast<unsigned>(Engine::row(i))] = sum;
    }
  }

  // Writes the block's gradient or, if `add`, adds to it.
  __device__ void store(const Gradients& gradients, bool add) const {
    float* own = net_.gradients + std::int64_t{blockIdx.x} * net_.parameters();
    const auto put = [&](int at, float value) { own[at] = add ? own[at] + value : value; };
    Engine::for_each(gradients.matrix, [&](int row, int column, float value) {
      if (row < net_.width && column < net_.width)
        put(net_.loop() + row * net_.width + column, value);
    });
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kVectors * kOwnUnits; ++i) {
      memory_.vectors[i / kOwnUnits][Engine::row(0) / kOwnRows][Engine::unit(i % kOwnUnits)] =
          gradients.vectors[i / kOwnUnits][i % kOwnUnits];
    }
    __syncthreads();
    const int starts[kVectors] = {0, net_.bias(), net_.output(), net_.loop_bias(),
                                  net_.output_bias()};
#pragma unroll
    for (int vector = 0; vector < kVectors; ++vector) {
      if (threadIdx.x >= (vector == kOfOutputBias ? 1 : net_.width)) continue;
      float sum = 0;
      for (const auto& of_rows : memory_.vectors[vector]) sum += of_rows[threadIdx.x];
      put(starts[vector] + threadIdx.x, sum);
    }
  }

  const Curvature& product_;
  const Recurrence& net_;
  RecurrentMemory<Engine>& memory_;
};

template <class Engine>
__global__ void __launch_bounds__(2 * Engine::kWidth, 1)
    walk_there_and_back(const __grid_constant__ Curvature product,
                        const __grid_constant__ Recurrence net) {
  extern __shared__ uint4 recurrent_memory[];
  const Walker<Engine> walker(product, net,
                              *reinterpret_cast<RecurrentMemory<Engine>*>(recurrent_memory));
  await_previous();  // Lets the next kernel start early.
  walker.forwards();
  walker.finish_outputs();
  walker.backwards();
}

CurvatureKernel walks_for(const Schedule& schedule, Arithmetic arithmetic, std::int64_t blocks,
                          float* workspace, void* stream) {
  if (arithmetic == Arithmetic::split && !has_tensor_cores()) return {};
  const Network& network = schedule.network;
  const Connections connections(network);
  const Recurrence net{schedule.cached[0],
                       schedule.cached[1],
                       schedule.cached[2],
                       schedule.matrix_of(connections.recurrent[1]),
                       schedule.transpose_of(connections.recurrent[1]),
                       schedule.matrix_of(connections.forward[2]),
                       network.batch,
                       static_cast<int>(network.steps),
                       static_cast<int>(network.widths[1]),
                       workspace,
                       workspace + kMostShares * network.rows()};
  return [=](const Curvature& product, const StageMarker& stage) {
    stage("walks");
    with_engine<32, 64, kWidestHeldTwice>(
        arithmetic == Arithmetic::split, net.width, [&](auto engine) {
          using Engine = decltype(engine);
          launch({"walk_there_and_back", blocks, 2 * Engine::kWidth, stream,
                  sizeof(RecurrentMemory<Engine>)},
                 walk_there_and_back<Engine>, product, net);
        });
    stage("sum");
    finish_product(product, {{net.gradients, blocks, 0, net.parameters()}}, stream);
  };
}

}  // namespace

std::vector<FusedCurvature> fused_walks(const Schedule& schedule, Arithmetic allowed) {
  const Network& network = schedule.network;
  if (!network.recurrent || network.last() != 2 || !network.has_single_ends() ||
      network.widths[1] > kWidestHeldTwice || network.steps > 1 << 24)
    return {};
  const std::int64_t blocks = blocks_for_tiles(ceil_div(network.batch, kRows));
  return in_each_arithmetic(
      "fused walks", allowed, kMostShares * network.rows() + blocks * schedule.parameters,
      [=](Arithmetic arithmetic, const Curvature& /*constants*/, float* workspace, void* stream) {
        return PreparedCurvature{walks_for(schedule, arithmetic, blocks, workspace, stream)};
      });
}

}  // namespace bench::kernels::cuda
