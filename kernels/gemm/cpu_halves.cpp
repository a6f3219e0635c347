// Converts arrays between float32 and the 16-bit types, so that a CPU can multiply matrices of
// those types with its float32 kernels. Memory bandwidth bounds the speed.
#include <algorithm>
#include <bit>

#include "bench/half.hpp"
#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gemm/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_halves.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Where the CPU has no instruction for it, Highway neither rounds to the nearest float16 nor keeps
// infinities.
constexpr bool kConvertsFloat16 =
    HWY_TARGET <= HWY_AVX2 || (HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128);

void widen_some(Element element, const std::uint16_t* from, float* to, std::int64_t count) {
  if (element == Element::bfloat16) {
    for (std::int64_t i = 0; i < count; ++i)
      to[i] = std::bit_cast<float>(std::uint32_t{from[i]} << 16);
    return;
  }
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> halves;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  std::int64_t i = 0;
  for (; kConvertsFloat16 && i + lanes <= count; i += lanes) {
    const auto loaded = hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(from + i));
    hn::StoreU(hn::PromoteTo(d, loaded), d, to + i);
  }
  for (; i < count; ++i) to[i] = std::bit_cast<Float16>(from[i]);
}

void narrow_some(Element element, const float* from, std::uint16_t* to, std::int64_t count) {
  if (element == Element::bfloat16) {
    // This rounds to the nearest, and a tie to the even one.
    for (std::int64_t i = 0; i < count; ++i) {
      const auto bits = std::bit_cast<std::uint32_t>(from[i]);
      to[i] = static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
    }
    return;
  }
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> halves;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  std::int64_t i = 0;
  for (; kConvertsFloat16 && i + lanes <= count; i += lanes) {
    hn::StoreU(hn::DemoteTo(halves, hn::LoadU(d, from + i)), halves,
               reinterpret_cast<hwy::float16_t*>(to + i));
  }
  for (; i < count; ++i) to[i] = Float16(from[i]).bits;
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(widen_some);
HWY_EXPORT(narrow_some);

namespace {

// Calls `body(range)` for each thread's share of `count` values.
template <class Body>
void convert_in_parallel(std::int64_t count, int threads, const Body& body) {
  const int parts = threads_for(static_cast<double>(count), 1 << 16, threads);
  parallel(parts, [&](int part) { body(share(count, 32, part, parts)); });
}

}  // namespace

void widen(Element element, const void* from, float* to, std::int64_t count, int threads) {
  const auto* halves = static_cast<const std::uint16_t*>(from);
  convert_in_parallel(count, threads, [&](Range own) {
    HWY_DYNAMIC_DISPATCH(widen_some)(element, halves + own.begin, to + own.begin, own.length());
  });
}

void narrow(Element element, const float* from, void* to, std::int64_t count, int threads) {
  auto* halves = static_cast<std::uint16_t*>(to);
  convert_in_parallel(count, threads, [&](Range own) {
    HWY_DYNAMIC_DISPATCH(narrow_some)(element, from + own.begin, halves + own.begin, own.length());
  });
}

}  // namespace bench::kernels::cpu
#endif
