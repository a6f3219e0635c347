// Computes the whole Gauss-Newton product for one tile (a few rows of the batch) at a time.
// schedule.hpp gives the maths and the layout. A tile's activations and signals stay in the L2
// cache through every layer and step. Each thread accumulates its own gradient, so the threads
// synchronise only at the end. The FMA rate bounds the speed.
#include <algorithm>
#include <array>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/curvature/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/curvature/cpu_tiles.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef BENCH_CURVATURE_TILES
#define BENCH_CURVATURE_TILES

namespace bench::kernels::cpu {
namespace {

// An `Update` whose `Place`s have been resolved to pointers and strides.
struct ResolvedUpdate {
  struct Product {
    const float* a;
    std::int64_t per_row;
    std::int64_t per_depth;
    const float* b;
    std::int64_t depth;
  };

  float* c;
  std::int64_t rows;
  std::int64_t columns;
  bool keep;
  Gate gate;
  const float* gates;
  int count = 0;
  std::array<Product, kMostTerms> products{};
};

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWidest = hn::MaxLanes(hn::CappedTag<float, 16>());
constexpr int kMostRows = kWidest == 16 || HWY_ARCH_ARM_A64 ? 8 : 4;  // For 32 or 16 registers.

// Updates a register tile of c, of `kRows` rows by `kVectors` vectors. The terms are summed before
// the old c is added, which keeps the long sums of the gradient accurate.
template <int kRows, int kVectors, class Floats>
HWY_NOINLINE void update_register_tile(const ResolvedUpdate& job, std::int64_t row,
                                       std::int64_t column) {
  const Floats d;
  constexpr int kLanes = hn::MaxLanes(Floats());
  const std::int64_t columns = job.columns;
  hn::Vec<Floats> sums[kRows * kVectors];
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Zero(d);
  for (int t = 0; t < job.count; ++t) {
    const auto [first, per_row, per_depth, top, depth] = job.products[t];
    const float* a = first + row * per_row;
    const float* b = top + column;
    for (std::int64_t p = 0; p < depth; ++p, a += per_depth, b += columns) {
      const hn::Vec<Floats> across[2] = {hn::LoadU(d, b),
                                         hn::LoadU(d, b + (kVectors - 1) * kLanes)};
#pragma GCC unroll 16
      for (int i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::MulAdd(hn::Set(d, a[i / kVectors * per_row]), across[i % kVectors], sums[i]);
      }
    }
  }
  float* const c = job.c;
  const float* const gates = job.gates;
  const bool keep = job.keep;
  const Gate gate = job.gate;
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) {
    const std::int64_t at = (row + i / kVectors) * columns + column + i % kVectors * kLanes;
    auto value = keep ? hn::Add(sums[i], hn::LoadU(d, c + at)) : sums[i];
    if (gate != Gate::none) {
      const auto y = hn::LoadU(d, gates + at);
      value = hn::Mul(value, gate == Gate::slope ? hn::NegMulAdd(y, y, y) : y);
    }
    hn::StoreU(value, d, c + at);
  }
}

// Updates as many strips of `kVectors` vectors' width as fit, starting at `column`. Returns the
// first column that is left over.
template <int kVectors, int kLanes>
std::int64_t update_strips(const ResolvedUpdate& job, std::int64_t column) {
  using Floats = hn::CappedTag<float, kLanes>;
  constexpr int kStrip = kVectors * hn::MaxLanes(Floats());
  for (; column + kStrip <= job.columns; column += kStrip) {
    std::int64_t row = 0;
    for (; row + kMostRows <= job.rows; row += kMostRows)
      update_register_tile<kMostRows, kVectors, Floats>(job, row, column);
    for (; row + 4 <= job.rows; row += 4)
      update_register_tile<4, kVectors, Floats>(job, row, column);
    for (; row < job.rows; ++row) update_register_tile<1, kVectors, Floats>(job, row, column);
  }
  return column;
}

// Updates a c that has one column, as for a layer of width 1. This vectorises along the depth.
void update_column(const ResolvedUpdate& job) {
  const hn::CappedTag<float, kWidest> d;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    auto sums = hn::Zero(d);
    float sum = 0;
    for (int t = 0; t < job.count; ++t) {
      const ResolvedUpdate::Product& term = job.products[t];
      const float* a = term.a + row * term.per_row;
      std::int64_t p = 0;
      for (; term.per_depth == 1 && p + kWidest <= term.depth; p += kWidest) {
        sums = hn::MulAdd(hn::LoadU(d, a + p), hn::LoadU(d, term.b + p), sums);
      }
      for (; p < term.depth; ++p) sum += a[p * term.per_depth] * term.b[p];
    }
    sum += hn::GetLane(hn::SumOfLanes(d, sums));
    if (job.keep) sum += job.c[row];
    job.c[row] = job.gate == Gate::none ? sum : gated(sum, job.gate, job.gates[row]);
  }
}

}  // namespace

void apply_update(const ResolvedUpdate& job) {
  if (job.columns == 1) return update_column(job);
  update_strips<1, 1>(job, update_strips<1, 4>(job, update_strips<1, kWidest>(
                                                        job, update_strips<2, kWidest>(job, 0))));
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(apply_update);

namespace {

constexpr double kLeastFmasPerThread = 1 << 19;
constexpr std::int64_t kMostParameters = 1 << 19;
constexpr std::int64_t kMostTileFloats = 1 << 19;

// Updates are done in pieces of this many rows or, for the gradient, this much depth, so that the
// operands of a strip stay in the L1 cache.
constexpr std::int64_t kAtOnce = 64;

// One thread's working memory, which holds the activations and signals of one tile.
class Tile {
 public:
  static std::int64_t floats(const Schedule& schedule) {
    return schedule.cached.back() + schedule.signals.back();
  }

  Tile(const Schedule& schedule, const Curvature& product, float* memory, float* gradient)
      : schedule_(schedule),
        product_(product),
        cache_(memory),
        signals_(memory + schedule.cached.back()),
        gradient_(gradient) {}

  // Copies in the activations of the rows from `first` on. Rows past the end of the batch are
  // filled with zeros. Their slopes are then zero, so they add nothing to the gradient.
  void load(const Schedule& whole, std::int64_t first) const {
    const Network& network = whole.network;
    const std::int64_t rows = schedule_.network.batch;
    for (std::size_t layer = 0; layer <= network.last(); ++layer) {
      const std::int64_t width = network.widths[layer];
      const std::int64_t count = std::min(rows, network.batch - first) * width;
      for (std::int64_t step = 0; step < network.steps; ++step) {
        float* to = cache_ + schedule_.cached[layer] + step * rows * width;
        std::copy_n(product_.cache + whole.cached[layer] + (step * network.batch + first) * width,
                    count, to);
        std::fill(to + count, to + rows * width, 0);
      }
    }
  }

  void run() const {
    const auto apply = HWY_DYNAMIC_DISPATCH(apply_update);
    for (const Update& update : schedule_.updates) {
      if (update.pass == Pass::gradient) {
        const Range depth{0, update.terms.empty() ? 0 : update.terms.front().depth};
        for (std::int64_t i = 0; i < depth.pieces(kAtOnce); ++i)
          apply(bind_depth(update, depth.piece(kAtOnce, i)));
        continue;
      }
      const Range rows{0, update.rows};
      for (std::int64_t repeat = 0; repeat < update.repeats; ++repeat) {
        for (std::int64_t i = 0; i < rows.pieces(kAtOnce); ++i)
          apply(bind(update, repeat, rows.piece(kAtOnce, i)));
      }
    }
  }

 private:
  [[nodiscard]] const float* find(Place place, std::int64_t repeat) const {
    static constexpr float kOne = 1;
    const std::array<const float*, 6> bases{product_.weights, cache_,    product_.v,
                                            signals_,         gradient_, &kOne};
    return bases[static_cast<int>(place.space)] + place.offset + repeat * place.step;
  }

  [[nodiscard]] ResolvedUpdate bind(const Update& update, std::int64_t repeat, Range rows) const {
    const std::int64_t skipped = rows.begin * update.columns;
    ResolvedUpdate job{const_cast<float*>(find(update.c, repeat)) + skipped,
                       rows.length(),
                       update.columns,
                       update.keep,
                       update.gate,
                       find(update.gates, repeat) + skipped};
    for (const Term& term : update.terms) {
      const std::int64_t moves = term.a.space == Space::ones ? 0 : 1;
      const std::int64_t per_row = moves * (term.transposed ? 1 : term.depth);
      job.products[job.count++] = {find(term.a, repeat) + rows.begin * per_row, per_row,
                                   moves * (term.transposed ? update.rows : 1),
                                   find(term.b, repeat), term.depth};
    }
    return job;
  }

  [[nodiscard]] ResolvedUpdate bind_depth(const Update& update, Range depth) const {
    ResolvedUpdate job = bind(update, 0, {0, update.rows});
    ResolvedUpdate::Product& term = job.products.front();
    term.a += depth.begin * term.per_depth;
    term.b += depth.begin * job.columns;
    term.depth = depth.length();
    job.keep = true;
    return job;
  }

  const Schedule& schedule_;
  const Curvature& product_;
  float* cache_;
  float* signals_;
  float* gradient_;
};

int threads_for_tiles(const Schedule& whole, std::int64_t rows, int threads) {
  const auto tiles = static_cast<double>(ceil_div(whole.network.batch, rows));
  return threads_for(tiles, 1, threads_for(whole.multiply_adds(), kLeastFmasPerThread, threads));
}

// Returns the number of gradient buffers per thread. A large batch needs a second one, in which
// each group of tiles is summed before it is added to the total, to limit rounding error.
int gradients_for(const Schedule& whole, std::int64_t rows) {
  constexpr std::int64_t kLongestPlainSum = 4096;
  const std::int64_t sums =
      ceil_div(whole.network.batch, rows) * ceil_div(rows * whole.network.steps, kAtOnce);
  return sums > kLongestPlainSum ? 2 : 1;
}

std::int64_t gradient_floats(const Schedule& whole, std::int64_t rows, int threads) {
  return round_up(gradients_for(whole, rows) * threads * whole.parameters, kMatrixAlignment);
}

}  // namespace

std::vector<std::int64_t> curvature_tile_rows(const Schedule& whole) {
  std::vector<std::int64_t> candidates;
  if (whole.parameters > kMostParameters) return candidates;
  const std::int64_t per_row = Tile::floats(whole) / whole.network.batch;
  for (const std::int64_t rows : {4, 8, 16, 64}) {
    if (!candidates.empty() &&
        (rows * per_row > kMostTileFloats || candidates.back() == whole.network.batch))
      break;
    candidates.push_back(std::min(rows, whole.network.batch));
  }
  return candidates;
}

std::int64_t curvature_tile_floats(const Schedule& whole, std::int64_t rows, int threads) {
  const int used = threads_for_tiles(whole, rows, threads);
  return gradient_floats(whole, rows, used) + used * Tile::floats(whole.for_batch(rows));
}

CurvatureKernel curvature_by_tiles(const Schedule& whole, std::int64_t rows, float* workspace,
                                   int threads) {
  const int used = threads_for_tiles(whole, rows, threads);
  return [=, schedule = whole.for_batch(rows), passes = curvature_passes(threads)](
             const Curvature& product, const StageMarker& stage) {
    stage("tiles");
    std::atomic<std::int64_t> taken = 0;
    parallel(used, [&](int thread) {
      const FlushSubnormals flush;  // A signal can decay to subnormals over the steps.
      float* total = workspace + thread * whole.parameters;
      float* gradient = total + (gradients_for(whole, rows) - 1) * used * whole.parameters;
      const Tile tile(
          schedule, product,
          workspace + gradient_floats(whole, rows, used) + thread * Tile::floats(schedule),
          gradient);
      const std::int64_t tiles = ceil_div(whole.network.batch, rows);
      const std::int64_t per_group = ceil_div(tiles, summing_groups(tiles));
      std::fill_n(total, whole.parameters, 0);
      for (std::int64_t next = taken++; next < tiles;) {
        if (gradient != total) std::fill_n(gradient, whole.parameters, 0);
        for (std::int64_t done = 0; done < per_group && next < tiles; ++done, next = taken++) {
          tile.load(whole, next * rows);
          tile.run();
        }
        if (gradient != total)
          std::transform(total, total + whole.parameters, gradient, total, std::plus());
      }
    });
    stage("sum");
    passes.finish(product, {{workspace, used, 0, whole.parameters}});
  };
}

}  // namespace bench::kernels::cpu
#endif
