// The layers that compute each pixel from the same pixel of their input, in float32 and in the
// interleaved layout: activation, the addition of a residual, and local normalisation. cnn.hpp
// gives the maths. Memory bounds the first two, and square roots and divisions the third.
#include "kernels/cnn/cpu.hpp"
#include "kernels/common/cpu_parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cnn/cpu_pixels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using OneFloat = hn::CappedTag<float, 1>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());

template <class Tag>
HWY_INLINE void activate_vector(Tag d, bool adds, Activation kind, const float* from, float* to) {
  auto value = hn::LoadU(d, from);
  if (adds) value = hn::Add(value, hn::LoadU(d, to));
  value = hn::Max(hn::Set(d, lowest_of(kind)), value);
  hn::StoreU(hn::Min(hn::Set(d, highest_of(kind)), value), d, to);
}

// `near` says which channels are summed, counting from the one at `from`.
template <class Tag>
HWY_INLINE void normalise_vector(Tag d, Range near, const float* from, float* to) {
  static_assert(kLocalNormBeta == 0.75, "The power is taken with two square roots.");
  auto squares = hn::Zero(d);
  for (std::int64_t i = near.begin; i < near.end; ++i) {
    const auto value = hn::LoadU(d, from + i);
    squares = hn::MulAdd(value, value, squares);
  }
  const auto scale = hn::Set(d, static_cast<float>(kLocalNormAlpha / kLocalNormChannels));
  const auto root = hn::Sqrt(hn::MulAdd(squares, scale, hn::Set(d, 1.0F)));
  hn::StoreU(hn::Div(hn::LoadU(d, from), hn::Mul(root, hn::Sqrt(root))), d, to);
}

}  // namespace

void activate_pixels(const Layer& layer, const float* from, float* to, std::int64_t pixels) {
  const std::int64_t count = pixels * layer.out.channels;
  const bool adds = layer.residual;
  const Activation kind = layer.activation;
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) activate_vector(Floats(), adds, kind, from + i, to + i);
  for (; i < count; ++i) activate_vector(OneFloat(), adds, kind, from + i, to + i);
}

void normalise_pixels(const Layer& layer, const float* from, float* to, std::int64_t pixels) {
  constexpr std::int64_t kReach = kLocalNormChannels / 2;
  const std::int64_t channels = layer.out.channels;
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel, from += channels, to += channels) {
    for (std::int64_t i = 0; i < channels;) {
      if (i >= kReach && i + kLanes + kReach <= channels) {
        normalise_vector(Floats(), {-kReach, kReach + 1}, from + i, to + i);
        i += kLanes;
      } else {
        const Range near{std::max(-kReach, -i), std::min(kReach + 1, channels - i)};
        normalise_vector(OneFloat(), near, from + i, to + i);
        ++i;
      }
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(activate_pixels);
HWY_EXPORT(normalise_pixels);

LayerPlans pixel_plans(const Layer& layer, const LayerSetting& setting) {
  using Kind = Layer::Kind;
  const bool normalises = layer.kind == Kind::local_norm;
  if (!normalises && layer.kind != Kind::activation && layer.kind != Kind::add) return {};
  constexpr double kLeastValuesPerThread = 1 << 12;
  const int threads = threads_for(static_cast<double>(setting.batch * layer.out.size()),
                                  kLeastValuesPerThread, setting.threads);
  const auto run = [=, pixels = setting.batch * layer.out.pixels()](const LayerOperands& at) {
    parallel(threads, [&](int part) {
      const Range own = share(pixels, 1, part, threads);
      const float* from = static_cast<const float*>(at.input) + own.begin * layer.out.channels;
      float* to = static_cast<float*>(at.output) + own.begin * layer.out.channels;
      normalises ? HWY_DYNAMIC_DISPATCH(normalise_pixels)(layer, from, to, own.length())
                 : HWY_DYNAMIC_DISPATCH(activate_pixels)(layer, from, to, own.length());
    });
  };
  return {{"ours", run}};
}

}  // namespace bench::kernels::cpu
#endif
