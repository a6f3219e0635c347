// The most float32 FMAs a second that this CPU does on all its usable threads: twelve independent
// chains a thread, with no loads or stores. It is the ceiling that the tuned decay kernel is held
// to.
#include <benchmark/benchmark.h>

#include "kernels/cpu/parallel.hpp"
#include "platform/inventory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/fma_peak.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Returns the floating-point operations done.
double run_chains(float factor) {
  constexpr int kChains = 12;
  constexpr int kSteps = 1 << 18;
  const hn::CappedTag<float, 16> d;
  const auto factors = hn::Set(d, factor);
  hn::Vec<decltype(d)> values[kChains];
  for (int i = 0; i < kChains; ++i) values[i] = hn::Iota(d, static_cast<float>(i));
#pragma GCC unroll 4
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (auto& value : values) value = hn::MulAdd(value, factors, factors);
  }
  auto total = hn::Zero(d);
#pragma GCC unroll 12
  for (const auto& value : values) total = hn::Add(total, value);
  float kept = hn::GetLane(hn::SumOfLanes(d, total));
  benchmark::DoNotOptimize(kept);
  return 2.0 * kChains * kSteps * static_cast<double>(hn::Lanes(d));
}

}  // namespace bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench {

HWY_EXPORT(run_chains);

void fma_peak(benchmark::State& state) {
  const int threads = platform::Inventory(kDefaultSysfsRoot).cpu().usable_threads;
  const int parts = 64 * threads;
  float factor = 0.999F;
  benchmark::DoNotOptimize(factor);
  double flops = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    // In many parts, or the slowest core would set the pace of all.
    kernels::cpu::share_out(parts, threads, [&](std::int64_t part) {
      const double done = HWY_DYNAMIC_DISPATCH(run_chains)(factor);
      if (part == 0) flops = done * parts;
    });
  }
  state.counters["flops"] = {flops, benchmark::Counter::kIsIterationInvariantRate};
}

BENCHMARK(fma_peak)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace bench
#endif
