// The Gauss-Newton product of a feed-forward network 1-width-width-1, as packed products (see
// kernels/gemm/cuda_packed.cuh). schedule.hpp gives the maths. There are five launches:
//
//   1. Pack the first hidden layer's signal, as it is computed, and the middle matrix of v.
//   2. Multiply both terms of the second layer. The epilogue reduces each tile to its share of the
//      output's signal.
//   3. Finish the output's signal, and pack the second layer's backward signal. Sum the gradients
//      of that layer's bias and of the output's parameters.
//   4. Multiply for the first layer's backward signal, which the epilogue reduces to that layer's
//      gradients, and for the gradient of the middle matrix, which it writes to Gv.
//   5. Add up the small gradients.
//
// The four products bound the speed.
#pragma once

#include "kernels/curvature/cuda.hpp"
#include "kernels/gemm/cuda_packed.cuh"

namespace bench::kernels::cuda::packed {

inline constexpr int kWarps = kThreads / 32;
inline constexpr int kRowsAtOnce = kThreads / kPatch;

/// A row-major matrix, and its packed forms. Either of those may be absent.
struct Matrix {
  const float* values;
  int rows;
  int columns;
  Operand by_rows{};  ///< Its rows are the lines.
  Operand by_columns{};

  __device__ float at(int row, int column) const {
    return row < rows && column < columns ? values[row * columns + column] : 0;
  }
  __host__ __device__ int patches_across() const { return round_up(columns, kTile) / kPatch; }
  __host__ __device__ int patches() const {
    return round_up(rows, kTile) / kPatch * patches_across();
  }
};

/// Everything that a product reads and writes. The signals' matrices have the layers' activations
/// as their `values`, since the signals themselves exist only in packed form.
struct TwoLayers {
  Matrix first;
  Matrix middle;
  Matrix first_signal;
  Matrix middle_direction;
  Matrix second_signal;
  const float* inputs;
  const float* output_factors;
  const float* output_weights;
  float* output_shares;    ///< [2 * tiles across the second layer, batch]
  float* first_gradients;  ///< Partial sums of the parameters before the middle matrix.
  float* last_gradients;   ///< The same for those after it.
  Curvature product;

  __host__ __device__ int middle_offset() const { return 2 * middle.rows; }
  __host__ __device__ int last_offset() const {
    return middle_offset() + middle.rows * middle.columns;
  }
  __host__ __device__ int last_length() const { return 2 * middle.columns + 1; }
  __host__ __device__ static int tiles(int length) { return ceil_div(length, kTile); }
  __host__ __device__ int second_tiles() const { return tiles(first.rows) * tiles(middle.columns); }
  __host__ __device__ int first_tiles() const { return tiles(first.rows) * tiles(first.columns); }
  __host__ __device__ int middle_tiles() const {
    return tiles(middle.rows) * tiles(middle.columns);
  }
};

/// A block's patch of a matrix. A thread has one column of it, and every fourth row.
class OwnPatch {
 public:
  static constexpr int kValues = kPatch / kRowsAtOnce;

  __device__ OwnPatch(const Matrix& matrix, int index)
      : matrix_(matrix),
        down_(index / matrix.patches_across()),
        across_(index % matrix.patches_across()) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] = matrix.at(first_row() + within(i), column());
  }

  __device__ int first_row() const { return down_ * kPatch; }
  __device__ static int within(int i) { return i * kRowsAtOnce + threadIdx.x / kPatch; }
  __device__ int column() const { return across_ * kPatch + threadIdx.x % kPatch; }
  __device__ float of_column(const float* vector) const {
    return column() < matrix_.columns ? vector[column()] : 0;
  }

  template <class Engine>
  __device__ void pack() const {
    __shared__ Patch patch;
#pragma unroll
    for (int i = 0; i < kValues; ++i) patch[within(i)][threadIdx.x % kPatch] = values[i];
    __syncthreads();
    const auto write = [](const Operand& to, int of_lines, int of_depth, const auto& value) {
      if (of_depth < to.depth_tiles)
        Engine::write(to.tile(of_lines / 2, of_depth), of_lines % 2 * kPatch, value);
    };
    write(matrix_.by_rows, down_, across_, [](int line, int depth) { return patch[line][depth]; });
    write(matrix_.by_columns, across_, down_,
          [](int line, int depth) { return patch[depth][line]; });
  }

  float values[kValues];

 private:
  const Matrix& matrix_;
  int down_;
  int across_;
};

template <class Engine>
__global__ void __launch_bounds__(kThreads) pack_constant(const __grid_constant__ Matrix matrix) {
  OwnPatch(matrix, blockIdx.x).pack<Engine>();
}

template <class Engine>
__global__ void __launch_bounds__(kThreads) pack_forward(const __grid_constant__ TwoLayers net) {
  await_previous();  // Lets the next kernel start early.
  const int of_direction = net.middle_direction.patches();
  const bool is_signal = blockIdx.x >= of_direction;
  OwnPatch patch(is_signal ? net.first_signal : net.middle_direction,
                 blockIdx.x - (is_signal ? of_direction : 0));
  if (is_signal) {
    const float weight = patch.of_column(net.product.v);
    const float bias = patch.of_column(net.product.v + net.first.columns);
#pragma unroll
    for (int i = 0; i < OwnPatch::kValues; ++i) {
      const float input = net.inputs[min(patch.first_row() + patch.within(i), net.first.rows - 1)];
      patch.values[i] = gated(input * weight + bias, Gate::slope, patch.values[i]);
    }
  }
  patch.pack<Engine>();
}

template <class Engine>
__global__ void __launch_bounds__(kThreads) pack_backward(const __grid_constant__ TwoLayers net) {
  __shared__ float outputs[kPatch];
  const int batch = net.first.rows;
  const int width = net.middle.columns;
  OwnPatch patch(net.second_signal, blockIdx.x);
  const float weight = patch.of_column(net.output_weights);
  const int row = patch.first_row() + threadIdx.x / kRowsAtOnce;
  const float factor = row < batch ? net.output_factors[row] : 0;

  await_previous();
  const float bias = net.product.v[net.last_offset() + 2 * width];
  float sum = 0;
#pragma unroll 4
  for (int share = threadIdx.x % kRowsAtOnce; share < 2 * net.tiles(width); share += kRowsAtOnce)
    sum += net.output_shares[share * batch + min(row, batch - 1)];
  sum = sum_over_lanes(sum, kRowsAtOnce);
  if (threadIdx.x % kRowsAtOnce == 0) outputs[threadIdx.x / kRowsAtOnce] = (sum + bias) * factor;
  __syncthreads();

  float of_bias = 0;
  float of_weight = 0;
  float of_output_bias = 0;
#pragma unroll
  for (int i = 0; i < OwnPatch::kValues; ++i) {
    const float output = outputs[patch.within(i)];
    of_output_bias += output;
    of_weight += output * patch.values[i];
    of_bias += patch.values[i] = gated(output * weight, Gate::slope, patch.values[i]);
  }
  const int partial = patch.first_row() / kPatch * kRowsAtOnce + patch.within(0);
  float* gradients = net.last_gradients + partial * net.last_length();
  if (patch.column() < width) {
    gradients[patch.column()] = of_bias;
    gradients[width + patch.column()] = of_weight;
  }
  if (patch.column() == 0) gradients[2 * width] = of_output_bias;
  patch.pack<Engine>();
}

/// A block's tile of a product, and the same tile of the matrix that its epilogue reads. In the
/// epilogue a warp has every eighth row, and a lane every 32nd column.
class OwnTile {
 public:
  static constexpr int kRows = kTile / kWarps;
  static constexpr int kColumns = kTile / 32;

  __device__ OwnTile(const Matrix& beside, int index)
      : down(index / TwoLayers::tiles(beside.columns)),
        across(index % TwoLayers::tiles(beside.columns)),
        matrix_(beside) {}

  /// Returns whether this thread takes part in the epilogue.
  template <class Engine>
  __device__ bool multiply(const Operand& a, const Operand& b) {
    extern __shared__ __align__(1024) float packed_memory[];
    static_assert(sizeof(ResultTile) <= Engine::kSharedBytes);
    result_ = reinterpret_cast<ResultTile*>(packed_memory);
    for (int j = threadIdx.x / kTile; j < kColumns; j += kThreads / kTile) {
      const int own_row = down * kTile + threadIdx.x % kTile;
      const int first = across * kTile + 32 * j;
      prefetch_to_l2(matrix_.values + own_row * matrix_.columns + first,
                     own_row < matrix_.rows && first < matrix_.columns);
    }
    Engine engine;
    if (!engine.multiply(a.tile(down, 0), b.tile(across, 0), a.depth_tiles, packed_memory))
      return false;
#pragma unroll
    for (int i = 0; i < kRows * kColumns; ++i)
      beside[i / kColumns][i % kColumns] = matrix_.at(row(i / kColumns), column(i % kColumns));
    sync_multipliers();
    engine.store(*result_);
    sync_multipliers();
    return true;
  }

  __device__ int row(int i) const { return down * kTile + i * kWarps + threadIdx.x / 32; }
  __device__ int column(int j) const { return across * kTile + j * 32 + threadIdx.x % 32; }
  __device__ float result(int i, int j) const {
    return (*result_)[i * kWarps + threadIdx.x / 32][j * 32 + threadIdx.x % 32];
  }

  int down;
  int across;
  float beside[kRows][kColumns];

 private:
  const Matrix& matrix_;
  ResultTile* result_ = nullptr;
};

template <class Engine>
__global__ void __launch_bounds__(Engine::kBlockThreads, 1)
    multiply_forward(const __grid_constant__ TwoLayers net) {
  // The term that multiplies the direction also takes the other parts of v.
  const bool of_direction = blockIdx.x < net.second_tiles();
  OwnTile tile(net.second_signal, blockIdx.x % net.second_tiles());
  if (!tile.multiply<Engine>(
          of_direction ? net.first.by_rows : net.first_signal.by_rows,
          of_direction ? net.middle_direction.by_columns : net.middle.by_columns))
    return;
  const int width = net.middle.columns;
  const float* directions = net.product.v + net.last_offset();
  float sums[OwnTile::kRows] = {};
#pragma unroll
  for (int j = 0; j < OwnTile::kColumns; ++j) {
    const int column = min(tile.column(j), width - 1);
    const float weight = net.output_weights[column];
    const float bias = of_direction ? directions[column] : 0;
    const float direction = of_direction ? directions[width + column] : 0;
#pragma unroll
    for (int i = 0; i < OwnTile::kRows; ++i) {
      sums[i] += gated(tile.result(i, j) + bias, Gate::slope, tile.beside[i][j]) * weight +
                 tile.beside[i][j] * direction;
    }
  }
  float* share = net.output_shares + (2 * tile.across + (of_direction ? 0 : 1)) * net.first.rows;
#pragma unroll
  for (int i = 0; i < OwnTile::kRows; ++i) {
    const float sum = sum_over_lanes(sums[i], 32);
    if (threadIdx.x % 32 == 0 && tile.row(i) < net.first.rows) share[tile.row(i)] = sum;
  }
}

__device__ inline void sum_first_gradients(const TwoLayers& net, const OwnTile& tile) {
  const int width = net.first.columns;
  float* gradients = net.first_gradients + (tile.down * kWarps + threadIdx.x / 32) * 2 * width;
  float inputs[OwnTile::kRows];
#pragma unroll
  for (int i = 0; i < OwnTile::kRows; ++i)
    inputs[i] = net.inputs[min(tile.row(i), net.first.rows - 1)];
#pragma unroll
  for (int j = 0; j < OwnTile::kColumns; ++j) {
    float of_weight = 0;
    float of_bias = 0;
#pragma unroll
    for (int i = 0; i < OwnTile::kRows; ++i) {
      const float signal = gated(tile.result(i, j), Gate::slope, tile.beside[i][j]);
      of_weight += inputs[i] * signal;
      of_bias += signal;
    }
    if (tile.column(j) >= width) continue;
    gradients[tile.column(j)] = of_weight;
    gradients[width + tile.column(j)] = of_bias;
  }
}

__device__ inline void store_middle_product(const TwoLayers& net, const OwnTile& tile) {
  float* gv = net.product.gv + net.middle_offset();
#pragma unroll
  for (int i = 0; i < OwnTile::kRows; ++i) {
#pragma unroll
    for (int j = 0; j < OwnTile::kColumns; ++j) {
      if (tile.row(i) >= net.middle.rows || tile.column(j) >= net.middle.columns) continue;
      gv[tile.row(i) * net.middle.columns + tile.column(j)] =
          tile.result(i, j) * net.product.scale + net.product.damping * tile.beside[i][j];
    }
  }
}

template <class Engine>
__global__ void __launch_bounds__(Engine::kBlockThreads, 1)
    multiply_backward(const __grid_constant__ TwoLayers net) {
  const bool is_gradient = blockIdx.x < net.middle_tiles();
  OwnTile tile(is_gradient ? net.middle_direction : net.first,
               blockIdx.x - (is_gradient ? 0 : net.middle_tiles()));
  if (!tile.multiply<Engine>(is_gradient ? net.first.by_columns : net.second_signal.by_rows,
                             is_gradient ? net.second_signal.by_columns : net.middle.by_rows))
    return;
  is_gradient ? store_middle_product(net, tile) : sum_first_gradients(net, tile);
}

/// The numbers of partial sums in `first_gradients` and `last_gradients`.
inline int first_partials(int batch) { return TwoLayers::tiles(batch) * kWarps; }
inline int last_partials(int batch) {
  return TwoLayers::tiles(batch) * kTile / kPatch * kRowsAtOnce;
}

template <class Engine>
static PreparedCurvature prepare_products(const TwoLayers& unbound, void* stream) {
  if (Engine::kSharedBytes + 1024 > most_shared_bytes()) return {};
  const auto pack_constants = [=] {
    for (const Matrix& matrix : {unbound.first, unbound.middle})
      launch({"pack_constant", matrix.patches(), kThreads, stream}, pack_constant<Engine>, matrix);
  };
  pack_constants();
  const auto run = [=](const Curvature& product, const StageMarker& stage) {
    TwoLayers net = unbound;
    net.product = product;
    net.middle_direction.values = product.v + net.middle_offset();
    const auto multiply = [&](const char* name, int tiles, void (*kernel)(TwoLayers)) {
      launch({name, tiles, Engine::kBlockThreads, stream, Engine::kSharedBytes, Start::early},
             kernel, net);
    };
    stage("forward");
    launch({"pack_forward", net.middle.patches() + net.first.patches(), kThreads, stream},
           pack_forward<Engine>, net);
    multiply("multiply_forward", 2 * net.second_tiles(), multiply_forward<Engine>);
    stage("backward");
    launch({"pack_backward", net.second_signal.patches(), kThreads, stream, 0, Start::early},
           pack_backward<Engine>, net);
    multiply("multiply_backward", net.middle_tiles() + net.first_tiles(),
             multiply_backward<Engine>);
    stage("gradient");
    const int batch = net.first.rows;
    finish_product(
        product,
        {{net.first_gradients, first_partials(batch), 0, net.middle_offset()},
         {net.last_gradients, last_partials(batch), net.last_offset(), net.last_length()}},
        stream);
  };
  return {run, pack_constants};
}

/// The same with Hopper's engine for split arithmetic. This is in cuda_products_sm90a.cu.
PreparedCurvature prepare_split_products(const TwoLayers& unbound, void* stream);

}  // namespace bench::kernels::cuda::packed
