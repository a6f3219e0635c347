// The CPU's preprocessing (Gram matrix, inverse and features) and postprocessing; precoding.hpp
// gives the maths.
//
// Vectors run across the access points. A channel is first converted to separate float64 planes of
// real and imaginary parts, stored as [user][access point], which is also the order of the nodes.
// The time goes on float64 FMAs and on the logarithms and trigonometric functions. In a large batch
// each thread takes whole channels; otherwise all the threads work on one channel at a time.
#include "kernels/precoding/cpu.hpp"

#include <algorithm>
#include <cfloat>
#include <numbers>

#include "kernels/common/cpu_parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/precoding/cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#ifndef BENCH_PRECODING_PLANES
#define BENCH_PRECODING_PLANES

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kRowAlignment = 16;  // Rows are padded with zeros to a multiple of this.

// A complex matrix in which each row is its real parts and then its imaginary parts.
struct Planes {
  double* data;
  std::int64_t padded_columns;

  [[nodiscard]] double* re(std::int64_t row) const { return data + 2 * row * padded_columns; }
  [[nodiscard]] double* im(std::int64_t row) const { return re(row) + padded_columns; }
};

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kRowAlignment>;
using Doubles = hn::CappedTag<double, kRowAlignment / 2>;
constexpr std::int64_t kFloatLanes = hn::MaxLanes(Floats());
constexpr std::int64_t kDoubleLanes = hn::MaxLanes(Doubles());

// Converts `kRowAlignment` complex numbers in place: `re` becomes log2(magnitude + `offset`), and
// `im` becomes the phase.
void to_log_polar(float* re, float* im, float offset) {
  const Floats d;
  const auto pi = hn::Set(d, std::numbers::pi_v<float>);
  for (std::int64_t i = 0; i < kRowAlignment; i += kFloatLanes) {
    const auto x = hn::Load(d, re + i);
    const auto y = hn::Load(d, im + i);
    const auto larger = hn::Max(hn::Max(hn::Abs(x), hn::Abs(y)), hn::Set(d, FLT_TRUE_MIN));
    const auto ratio = hn::Div(hn::Min(hn::Abs(x), hn::Abs(y)), larger);
    const auto stretch = hn::Sqrt(hn::MulAdd(ratio, ratio, hn::Set(d, 1)));
    hn::Store(hn::Log2(d, hn::MulAdd(larger, stretch, hn::Set(d, offset))), d, re + i);
    auto phase = hn::Atan(d, ratio);
    phase = hn::IfThenElse(hn::Gt(hn::Abs(y), hn::Abs(x)),
                           hn::Sub(hn::Mul(pi, hn::Set(d, 0.5F)), phase), phase);
    phase = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(pi, phase), phase);
    hn::Store(hn::CopySign(phase, y), d, im + i);
  }
}

// Computes `kRowAlignment` entries of the pseudo-inverse, for user k and the access points from
// `first` on. `swept_gram` is minus the inverse of the Gram matrix.
void pseudo_inverse(Planes g, Planes swept_gram, std::int64_t ues, std::int64_t k,
                    std::int64_t first, float* re, float* im) {
  const Doubles d;
  HWY_ALIGN double found[2][kRowAlignment];
  for (std::int64_t i = 0; i < kRowAlignment; i += kDoubleLanes) {
    hn::Vec<Doubles> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (std::int64_t j = 0; j < ues; ++j) {
      const auto x = hn::Load(d, g.re(j) + first + i);
      const auto y = hn::Load(d, g.im(j) + first + i);
      const auto a = hn::Set(d, swept_gram.re(k)[j]);
      const auto b = hn::Set(d, swept_gram.im(k)[j]);
      sums[0] = hn::NegMulAdd(x, a, sums[0]);
      sums[1] = hn::NegMulAdd(y, b, sums[1]);
      sums[2] = hn::NegMulAdd(x, b, sums[2]);
      sums[3] = hn::MulAdd(y, a, sums[3]);
    }
    hn::Store(hn::Add(sums[0], sums[1]), d, found[0] + i);
    hn::Store(hn::Add(sums[2], sums[3]), d, found[1] + i);
  }
  std::copy_n(found[0], kRowAlignment, re);
  std::copy_n(found[1], kRowAlignment, im);
}

}  // namespace

// Computes every `step`th row of the Gram matrix, starting at row `first`. Each row is computed up
// to the diagonal and mirrored, since the matrix is Hermitian.
void form_gram(Planes g, Planes gram, std::int64_t ues, std::int64_t first, std::int64_t step) {
  const Doubles d;
  for (std::int64_t i = first; i < ues; i += step) {
    for (std::int64_t j = 0; j <= i; ++j) {
      hn::Vec<Doubles> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (std::int64_t m = 0; m < g.padded_columns; m += kDoubleLanes) {
        const auto x = hn::Load(d, g.re(i) + m);
        const auto y = hn::Load(d, g.im(i) + m);
        const auto a = hn::Load(d, g.re(j) + m);
        const auto b = hn::Load(d, g.im(j) + m);
        sums[0] = hn::MulAdd(x, a, sums[0]);
        sums[1] = hn::MulAdd(y, b, sums[1]);
        sums[2] = hn::MulAdd(x, b, sums[2]);
        sums[3] = hn::MulAdd(y, a, sums[3]);
      }
      gram.re(j)[i] = gram.re(i)[j] = hn::GetLane(hn::SumOfLanes(d, hn::Add(sums[0], sums[1])));
      gram.im(i)[j] = hn::GetLane(hn::SumOfLanes(d, hn::Sub(sums[2], sums[3])));
      gram.im(j)[i] = -gram.im(i)[j];
    }
  }
}

// Replaces the matrix with minus its inverse; see `swept` in precoding.hpp. The pivot's row is
// updated last, because the other rows need its old values.
void sweep_gram(Planes a, std::int64_t ues) {
  const Doubles d;
  for (std::int64_t p = 0; p < ues; ++p) {
    const double reciprocal = 1 / a.re(p)[p];
    for (std::int64_t i = 0; i < ues; ++i) {
      if (i == p) continue;
      const ComplexDouble factor = scale({a.re(i)[p], a.im(i)[p]}, reciprocal);
      const auto x = hn::Set(d, factor.re);
      const auto y = hn::Set(d, factor.im);
      for (std::int64_t j = 0; j < ues; j += kDoubleLanes) {
        const auto re = hn::Load(d, a.re(p) + j);
        const auto im = hn::Load(d, a.im(p) + j);
        hn::Store(hn::MulAdd(y, im, hn::NegMulAdd(x, re, hn::Load(d, a.re(i) + j))), d,
                  a.re(i) + j);
        hn::Store(hn::NegMulAdd(y, re, hn::NegMulAdd(x, im, hn::Load(d, a.im(i) + j))), d,
                  a.im(i) + j);
      }
      a.re(i)[p] = factor.re;
      a.im(i)[p] = factor.im;
    }
    for (std::int64_t j = 0; j < 2 * a.padded_columns; j += kDoubleLanes) {
      hn::Store(hn::Mul(hn::Load(d, a.re(p) + j), hn::Set(d, reciprocal)), d, a.re(p) + j);
    }
    a.re(p)[p] = -reciprocal;
    a.im(p)[p] = 0;
  }
}

void form_features(const Precoding& channel, Planes g, Planes swept_gram, Range ues) {
  const Normalisation normalisation = channel.normalisation;
  for (std::int64_t k = ues.begin; k < ues.end; ++k) {
    for (std::int64_t first = 0; first < channel.aps; first += kRowAlignment) {
      HWY_ALIGN float raw[kNodeFeatures][kRowAlignment];
      std::copy_n(g.re(k) + first, kRowAlignment, raw[0]);
      std::copy_n(g.im(k) + first, kRowAlignment, raw[1]);
      pseudo_inverse(g, swept_gram, channel.ues, k, first, raw[2], raw[3]);
      to_log_polar(raw[0], raw[1], 0);
      to_log_polar(raw[2], raw[3], 1);
      float* to = channel.features + (k * channel.aps + first) * kNodeFeatures;
      for (std::int64_t m = 0; m < std::min(kRowAlignment, channel.aps - first); ++m) {
        for (int f = 0; f < kNodeFeatures; ++f) {
          to[m * kNodeFeatures + f] =
              (raw[f][m] - normalisation.x_mean[f]) / normalisation.x_std[f];
        }
      }
    }
  }
}

void form_deltas(const Precoding& channel, Range aps) {
  const Floats d;
  const Normalisation& given = channel.normalisation;
  for (std::int64_t k = 0; k < channel.ues; ++k) {
    for (std::int64_t piece = 0; piece < aps.pieces(kFloatLanes); ++piece) {
      const Range some = aps.piece(kFloatLanes, piece);
      const float* from = channel.output + (k * channel.aps + some.begin) * kNodeOutputs;
      HWY_ALIGN float y[kNodeOutputs][kFloatLanes] = {};
      for (std::int64_t m = 0; m < some.length(); ++m) {
        for (int i = 0; i < kNodeOutputs; ++i) y[i][m] = from[m * kNodeOutputs + i];
      }
      auto re = hn::Set(d, -kDeltaOffset);
      auto im = hn::Zero(d);
      for (int i = 0; i < kNodeOutputs; i += 2) {
        const auto power =
            hn::MulAdd(hn::Load(d, y[i]), hn::Set(d, given.y_std[i]), hn::Set(d, given.y_mean[i]));
        const auto phase = hn::MulAdd(hn::Load(d, y[i + 1]), hn::Set(d, given.y_std[i + 1]),
                                      hn::Set(d, given.y_mean[i + 1]));
        const auto size = hn::Exp(d, hn::Mul(power, hn::Set(d, std::numbers::ln2_v<float>)));
        re = hn::MulAdd(size, hn::Cos(d, phase), re);
        im = hn::MulAdd(size, hn::Sin(d, phase), im);
      }
      hn::Store(re, d, y[0]);
      hn::Store(im, d, y[1]);
      for (std::int64_t m = 0; m < some.length(); ++m) {
        channel.delta[(some.begin + m) * channel.ues + k] = {y[0][m], y[1][m]};
      }
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(form_gram);
HWY_EXPORT(sweep_gram);
HWY_EXPORT(form_features);
HWY_EXPORT(form_deltas);

namespace {

constexpr double kLeastProductsPerThread = 1 << 15;
constexpr double kLeastNodesPerThread = 1 << 9;
constexpr double kLeastAttendedPerThread = 1 << 6;

void preprocess(const Precoding& channel, double* workspace, int threads) {
  const std::int64_t ues = channel.ues;
  const Planes g{workspace, round_up(channel.aps, kRowAlignment)};
  const Planes gram{g.re(ues), round_up(ues, kRowAlignment)};
  std::fill(workspace, gram.re(ues), 0);
  for (std::int64_t m = 0; m < channel.aps; ++m) {
    for (std::int64_t k = 0; k < ues; ++k) {
      g.re(k)[m] = channel.g[m * ues + k].re;
      g.im(k)[m] = channel.g[m * ues + k].im;
    }
  }
  const int parts =
      threads_for(static_cast<double>(channel.nodes() * ues), kLeastProductsPerThread, threads);
  parallel(parts, [&](int part) { HWY_DYNAMIC_DISPATCH(form_gram)(g, gram, ues, part, parts); });
  HWY_DYNAMIC_DISPATCH(sweep_gram)(gram, ues);
  parallel(parts, [&](int part) {
    HWY_DYNAMIC_DISPATCH(form_features)(channel, g, gram, share(ues, 1, part, parts));
  });
}

void postprocess(const Precoding& channel, int threads) {
  const int parts =
      threads_for(static_cast<double>(channel.nodes()), kLeastNodesPerThread, threads);
  parallel(parts, [&](int part) {
    HWY_DYNAMIC_DISPATCH(form_deltas)(channel, share(channel.aps, kRowAlignment, part, parts));
  });
}

// Returns how many channels are processed at once. Each is processed by one team of threads.
int teams_for(CellSizes size, int threads) { return size.channels >= threads ? threads : 1; }

// Returns the size of one team's workspace. The stages run in turn and reuse it, so it is as large
// as the largest of them needs.
std::int64_t team_bytes(CellSizes size, int widest, int threads) {
  const std::int64_t planes =
      2 * size.ues * (round_up(size.aps, kRowAlignment) + round_up(size.ues, kRowAlignment));
  return std::max<std::int64_t>(
      planes * sizeof(double),
      inference_floats(size, widest, threads / teams_for(size, threads)) * sizeof(float));
}

}  // namespace

PrecodingPlan precoding_baseline(const PlainPrecoding& plain, int threads) {
  return plain_precoding_plan(plain, EachOnThreads{threads});
}

std::int64_t precoding_workspace_bytes(CellSizes size, int widest, int threads) {
  return teams_for(size, threads) * team_bytes(size, widest, threads);
}

PrecodingPlan precoding_tuned(const FoldedNetwork& network, const float* weights, void* workspace,
                              int threads) {
  const int widest = network.widest();
  const auto stage = [=](auto body) -> PrecodingStage {
    return [=](const Precoding& run) {
      const int teams = teams_for(run, threads);
      std::atomic<std::int64_t> taken = 0;
      parallel(teams, [&](int team) {
        void* own = static_cast<std::byte*>(workspace) + team * team_bytes(run, widest, threads);
        for (auto i = taken++; i < run.channels; i = taken++)
          body(run.from_channel(i, 1), own, threads / teams);
      });
    };
  };
  // The threads synchronise after every layer, so on some machines fewer threads are faster. Offer
  // versions with all, half and a quarter of them.
  std::vector<PrecodingStage> inferences;
  for (int divisor = 1; divisor <= std::min(threads, 4); divisor *= 2) {
    inferences.push_back(stage([=, layers = network.layers, head = network.head](
                                   const Precoding& channel, void* own, int team) {
      const int used = threads_for(static_cast<double>(channel.nodes()), kLeastAttendedPerThread,
                                   std::max(1, team / divisor));
      infer_channel({layers, weights, head, widest}, channel, static_cast<float*>(own), used);
    }));
  }
  return {"cliques", stage([](const Precoding& channel, void* own, int team) {
            preprocess(channel, static_cast<double*>(own), team);
          }),
          inferences, stage([](const Precoding& channel, void* /*own*/, int team) {
            postprocess(channel, team);
          })};
}

}  // namespace bench::kernels::cpu
#endif
