// Computes the whole Gauss-Newton product for one tile (a few rows of the batch) at a time.
// schedule.hpp gives the maths and the layout. A tile's activations and signals stay in the L2
// cache through every layer and step. Each thread accumulates its own gradient, so the threads
// synchronise only at the end. The FMA rate bounds the speed.
#include <algorithm>
#include <array>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/curvature/cpu.hpp"
#include "kernels/curvature/cpu_update.hpp"

namespace bench::kernels::cpu {

namespace {

constexpr double kLeastFmasPerThread = 1 << 19;
constexpr std::int64_t kMostParameters = 1 << 19;
constexpr std::int64_t kMostTileFloats = 1 << 20;

// Updates are done in pieces of this many rows or, for the gradient, this much depth, so that the
// operands of a strip stay in the cache.
constexpr std::int64_t kAtOnce = 96;

// Whether it pays to give a term's b to `pack_strips`. That is done once in a run for a matrix of
// parameters, and for each piece of the depth for the signals in a gradient.
bool is_worth_packing(const Update& update, const Term& term) {
  constexpr std::int64_t kLeast = 64;
  return update.columns >= kLeast && term.depth >= kLeast && update.rows * update.repeats >= kLeast;
}

std::int64_t packed_floats(const Update& update, const Term& term) {
  if (!is_worth_packing(update, term)) return 0;
  const std::int64_t depth = update.pass == Pass::gradient ? kAtOnce : term.depth;
  return round_up(depth * update.columns, kMatrixAlignment);
}

// One thread's working memory, which holds the activations and signals of one tile, and then the
// packed operands in the order of their terms.
class Tile {
 public:
  static std::int64_t value_floats(const Schedule& schedule) {
    return schedule.cached.back() + schedule.signals.back();
  }

  static std::int64_t floats(const Schedule& schedule) {
    std::int64_t total = value_floats(schedule);
    for (const Update& update : schedule.updates) {
      for (const Term& term : update.terms) total += packed_floats(update, term);
    }
    return total;
  }

  Tile(const Schedule& schedule, const Curvature& product, float* memory, float* gradient)
      : schedule_(schedule),
        product_(product),
        cache_(memory),
        signals_(memory + schedule.cached.back()),
        gradient_(gradient) {
    float* strips = memory + value_floats(schedule);
    for (const Update& update : schedule.updates) {
      Strips& own = strips_.emplace_back();
      for (std::size_t t = 0; t < update.terms.size(); ++t) {
        const Term& term = update.terms[t];
        if (!is_worth_packing(update, term)) continue;
        own[t] = std::exchange(strips, strips + packed_floats(update, term));
        if (update.pass != Pass::gradient)
          pack_strips(find(term.b, 0), term.depth, update.columns, own[t]);
      }
    }
  }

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
    const Strips* strips = strips_.data();
    for (const Update& update : schedule_.updates)
      update.pass == Pass::gradient ? add_gradient(update, *strips++) : apply(update, *strips++);
  }

 private:
  using Strips = std::array<float*, kMostTerms>;  // Null for a term whose b is not packed.

  void apply(const Update& update, const Strips& strips) const {
    const Range rows{0, update.rows};
    for (std::int64_t repeat = 0; repeat < update.repeats; ++repeat) {
      for (std::int64_t i = 0; i < rows.pieces(kAtOnce); ++i)
        apply_update(bind(update, strips, repeat, rows.piece(kAtOnce, i)));
    }
  }

  void add_gradient(const Update& update, const Strips& strips) const {
    const Range all{0, update.terms.empty() ? 0 : update.terms.front().depth};
    ResolvedUpdate job = bind(update, strips, 0, {0, update.rows});
    job.keep = true;
    ResolvedUpdate::Product& term = job.products.front();
    for (std::int64_t i = 0; i < all.pieces(kAtOnce); ++i) {
      term.depth = all.piece(kAtOnce, i).length();
      if (strips[0] != nullptr) pack_strips(term.b, term.depth, job.columns, strips[0]);
      apply_update(job);
      term.a += term.depth * term.per_depth;
      term.b += term.depth * job.columns;
    }
  }

  [[nodiscard]] const float* find(Place place, std::int64_t repeat) const {
    static constexpr float kOne = 1;
    const std::array<const float*, 6> bases{product_.weights, cache_,    product_.v,
                                            signals_,         gradient_, &kOne};
    return bases[static_cast<int>(place.space)] + place.offset + repeat * place.step;
  }

  [[nodiscard]] ResolvedUpdate bind(const Update& update, const Strips& strips, std::int64_t repeat,
                                    Range rows) const {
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
      job.products[job.count] = {find(term.a, repeat) + rows.begin * per_row,
                                 per_row,
                                 moves * (term.transposed ? update.rows : 1),
                                 find(term.b, repeat),
                                 term.depth,
                                 strips[job.count]};
      ++job.count;
    }
    return job;
  }

  const Schedule& schedule_;
  const Curvature& product_;
  float* cache_;
  float* signals_;
  float* gradient_;
  std::vector<Strips> strips_;  // For each update.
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
  const std::int64_t per_row = Tile::value_floats(whole) / whole.network.batch;
  for (const std::int64_t rows : {4, 6, 8, 12, 24, 64}) {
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
