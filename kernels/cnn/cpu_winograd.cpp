// Convolutions of stride 1 by Winograd's minimal filtering (see cpu_winograd.hpp), in float32 and
// in the interleaved layout. A 3 x 3 window then needs as little as a quarter of the multiply-adds.
//
// Each element of a transformed tile is called a point. For each point, the sum over the channels
// is a matrix product whose rows are the tiles. The transformed inputs are [point][tile][channel],
// and the weights [strip][point][panel][channel][width], where a strip is a few panels of filters.
// A thread takes a block of tiles through every point of one strip, and transforms the sums back
// while they are in its cache. The FMA rate bounds the speed or, with few tiles, the reading of the
// weights, which are up to four times larger.
#include "kernels/cnn/cpu_winograd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "kernels/cnn/cpu.hpp"
#include "kernels/cnn/cpu_depthwise.hpp"
#include "kernels/common/cpu_tasks.hpp"
#include "kernels/gemm/cpu_panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cnn/cpu_winograd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef BENCH_WINOGRAD_TILES
#define BENCH_WINOGRAD_TILES

namespace bench::kernels::cpu {
namespace {

// Transformed tiles, as [point][tile][channel].
struct Points {
  float* data;
  std::int64_t tiles;
  std::int64_t channels;

  // The padding keeps the points of a tile out of each other's cache sets.
  [[nodiscard]] std::int64_t per_point() const {
    return round_up(tiles * channels, 2 * kChannelGrain) + kChannelGrain;
  }
  [[nodiscard]] float* tile(std::int64_t index) const { return data + index * channels; }
};

// The top left pixel of a tile of the output. Tiles are numbered through the whole batch.
struct Corner {
  std::int64_t image;
  std::int64_t y;
  std::int64_t x;

  Corner(const Volume& out, std::int64_t side, std::int64_t tile) {
    const std::int64_t across = ceil_div(out.width, side);
    const std::int64_t down = ceil_div(out.height, side);
    image = tile / across / down;
    y = tile / across % down * side;
    x = tile % across * side;
  }
};

// These transform `tiles`, which are in `points` from its tile `first` on.
struct Transforms {
  void (*inputs)(const Layer&, const LayerOperands&, Range tiles, Points points,
                 std::int64_t first);
  void (*sums)(const Layer&, const LayerOperands&, Range tiles, Range channels, Points points);
};

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kChannelGrain>;
using Vector = hn::Vec<Floats>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());

// The factors are constants once this is inlined and unrolled, so zeros and ones cost nothing.
template <std::size_t kCount>
HWY_INLINE Vector combined(const std::array<double, kCount>& factors, const Vector* values) {
  const Floats d;
  Vector sum = hn::Zero(d);
  bool started = false;
#pragma GCC unroll 6
  for (std::size_t back = 1; back <= kCount; ++back) {
    const std::size_t i = kCount - back;
    const auto factor = static_cast<float>(factors[i]);
    if (factor == 0) continue;
    if (!started) {
      sum = factor == 1 ? values[i] : hn::Mul(hn::Set(d, factor), values[i]);
    } else if (factor == 1 || factor == -1) {
      sum = factor == 1 ? hn::Add(sum, values[i]) : hn::Sub(sum, values[i]);
    } else {
      sum = hn::MulAdd(hn::Set(d, factor), values[i], sum);
    }
    started = true;
  }
  return sum;
}

// The pixels from `corner` on that are inside an image of this `size`, as a mask of bits.
unsigned inside(std::int64_t corner, int count, std::int64_t size) {
  unsigned mask = 0;
  for (int i = 0; i < count; ++i) mask |= corner + i >= 0 && corner + i < size ? 1U << i : 0;
  return mask;
}

template <int kWindow, int kOutputs>
void transform_inputs(const Layer& layer, const LayerOperands& at, Range tiles, Points points,
                      std::int64_t first) {
  static constexpr Winograd<kWindow, kOutputs> kMatrices;
  constexpr int kSide = kOutputs + kWindow - 1;
  const Floats d;
  const Volume in = layer.in;
  const auto* input = static_cast<const float*>(at.input);
  const std::int64_t per_point = points.per_point();
  for (std::int64_t tile = 0; tile < tiles.length(); ++tile) {
    const Corner corner(layer.out, kOutputs, tiles.begin + tile);
    const std::int64_t top = corner.y - layer.padding;
    const std::int64_t left = corner.x - layer.padding;
    const unsigned rows = inside(top, kSide, in.height);
    const unsigned columns = inside(left, kSide, in.width);
    const std::int64_t origin = (corner.image * in.height + top) * in.width + left;
    for (std::int64_t channel = 0; channel < in.channels; channel += kLanes) {
      Vector half_way[kSide][kSide];
#pragma GCC unroll 1
      for (int y = 0; y < kSide; ++y) {
        const unsigned present = (rows >> y & 1) != 0 ? columns : 0;
        const std::int64_t row = (origin + y * in.width) * in.channels + channel;
        Vector values[kSide];
#pragma GCC unroll 6
        for (int x = 0; x < kSide; ++x) {
          values[x] =
              (present >> x & 1) != 0 ? hn::LoadU(d, input + (row + x * in.channels)) : hn::Zero(d);
        }
#pragma GCC unroll 6
        for (int j = 0; j < kSide; ++j) half_way[j][y] = combined(kMatrices.input[j], values);
      }
      float* to = points.tile(first + tile) + channel;
#pragma GCC unroll 1
      for (int j = 0; j < kSide; ++j) {
        Vector values[kSide];
#pragma GCC unroll 6
        for (int y = 0; y < kSide; ++y) values[y] = half_way[j][y];
#pragma GCC unroll 6
        for (int i = 0; i < kSide; ++i)
          hn::StoreU(combined(kMatrices.input[i], values), d, to + (j * kSide + i) * per_point);
      }
    }
  }
}

template <int kWindow, int kOutputs>
void transform_sums(const Layer& layer, const LayerOperands& at, Range tiles, Range channels,
                    Points points) {
  static constexpr Winograd<kWindow, kOutputs> kMatrices;
  constexpr int kSide = kOutputs + kWindow - 1;
  const Floats d;
  const Volume out = layer.out;
  const std::int64_t per_point = points.per_point();
  const Vector lowest = hn::Set(d, lowest_of(layer.activation));
  const Vector highest = hn::Set(d, highest_of(layer.activation));
  for (std::int64_t tile = 0; tile < tiles.length(); ++tile) {
    const Corner corner(out, kOutputs, tiles.begin + tile);
    const std::int64_t rows = std::min<std::int64_t>(kOutputs, out.height - corner.y);
    const std::int64_t columns = std::min<std::int64_t>(kOutputs, out.width - corner.x);
    const std::int64_t origin = (corner.image * out.height + corner.y) * out.width + corner.x;
    for (std::int64_t channel = 0; channel < channels.length(); channel += kLanes) {
      const float* from = points.tile(tile) + channel;
      Vector half_way[kOutputs][kSide];
#pragma GCC unroll 1
      for (int j = 0; j < kSide; ++j) {
        Vector values[kSide];
#pragma GCC unroll 6
        for (int i = 0; i < kSide; ++i)
          values[i] = hn::LoadU(d, from + (j * kSide + i) * per_point);
#pragma GCC unroll 6
        for (int y = 0; y < kOutputs; ++y) half_way[y][j] = combined(kMatrices.output[y], values);
      }
      const Vector bias = hn::LoadU(d, at.bias + channels.begin + channel);
      float* to = static_cast<float*>(at.output) + origin * out.channels + channels.begin + channel;
      for (std::int64_t y = 0; y < rows; ++y) {
#pragma GCC unroll 6
        for (int x = 0; x < kOutputs; ++x) {
          if (x >= columns) continue;
          const Vector sum = hn::Add(combined(kMatrices.output[x], half_way[y]), bias);
          hn::StoreU(hn::Min(highest, hn::Max(lowest, sum)), d,
                     to + (y * out.width + x) * out.channels);
        }
      }
    }
  }
}

}  // namespace

Transforms transforms_for(int window, int outputs) {
  if (window == 5) return {transform_inputs<5, 2>, transform_sums<5, 2>};
  if (outputs == 2) return {transform_inputs<3, 2>, transform_sums<3, 2>};
  return {transform_inputs<3, 4>, transform_sums<3, 4>};
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(transforms_for);

namespace {

// The points of a tile are ordered [x][y]. They are written `per_point` apart.
template <int kWindow, int kOutputs>
void transform_filter(const float* weights, float* to, std::int64_t per_point) {
  static constexpr Winograd<kWindow, kOutputs> kMatrices;
  for (const auto& along_x : kMatrices.filter) {
    std::array<double, kWindow> half_way{};
    for (int tap = 0; tap < kWindow * kWindow; ++tap)
      half_way[tap / kWindow] += along_x[tap % kWindow] * weights[tap];
    for (const auto& along_y : kMatrices.filter) {
      *to = static_cast<float>(
          std::inner_product(along_y.begin(), along_y.end(), half_way.begin(), 0.0));
      to += per_point;
    }
  }
}

template <int kWindow, int kOutputs>
Arrangement transformed_weights(const Layer& layer, std::int64_t strip, std::int64_t width) {
  constexpr std::int64_t kSide = kOutputs + kWindow - 1;
  const std::int64_t channels = layer.in.channels / layer.groups;
  const std::int64_t per_filter = kSide * kSide * channels;
  return {layer.out.channels * per_filter * bytes_of(Element::float32),
          [=](const float* from, void* to) {
#pragma omp parallel for
            for (std::int64_t first = 0; first < layer.out.channels; first += width) {
              float* panel = static_cast<float*>(to) + first / strip * strip * per_filter +
                             first % strip * channels;
              for (std::int64_t i = 0; i < channels * width; ++i) {
                transform_filter<kWindow, kOutputs>(
                    from + (first + i % width) * layer.depth() + i / width * layer.taps(),
                    panel + i, channels * strip);
              }
            }
          }};
}

struct MinimalFiltering {
  Layer layer;
  Transforms transforms;
  std::int64_t points;
  Grid grid;  // Of tiles by output channels. Its grain of columns is a strip.
  std::int64_t width;
  float* workspace;
  int threads;

  // If several threads need the same tiles, all the inputs are transformed first, and shared.
  [[nodiscard]] bool shares_inputs() const { return grid.columns.parts > 1; }

  // The workspace holds each thread's sums, and then the inputs.
  [[nodiscard]] Points sums() const { return {nullptr, grid.rows.longest(), grid.columns.grain}; }
  [[nodiscard]] Points inputs() const {
    return {nullptr, shares_inputs() ? grid.rows.count : grid.rows.longest(), layer.in.channels};
  }
  [[nodiscard]] std::int64_t start_of_inputs(int copy) const {
    return (threads * sums().per_point() + copy * inputs().per_point()) * points;
  }
  [[nodiscard]] std::int64_t workspace_floats() const {
    return start_of_inputs(shares_inputs() ? 1 : threads);
  }

  void operator()(const LayerOperands& at) const {
    float* const room = workspace + at.workspace_offset;
    const auto inputs_of = [&](int copy) {
      return Points{room + start_of_inputs(copy), inputs().tiles, inputs().channels};
    };
    if (shares_inputs()) {
      parallel(threads, [&](int part) {
        const Range tiles = share(grid.rows.count, 1, part, threads);
        transforms.inputs(layer, at, tiles, inputs_of(0), tiles.begin);
      });
    }
    share_nearby(grid.blocks(), threads, [&](std::int64_t block, int thread) {
      const Range tiles = grid.rows_of(block);
      const Points given = inputs_of(shares_inputs() ? 0 : thread);
      if (!shares_inputs()) transforms.inputs(layer, at, tiles, given, 0);
      Points own = sums();
      own.data = room + thread * own.per_point() * points;
      const Range filters = grid.columns_of(block);
      for (std::int64_t strip = 0; strip < filters.pieces(own.channels); ++strip) {
        const Range channels = filters.piece(own.channels, strip);
        multiply(at, tiles, channels, given, own);
        transforms.sums(layer, at, tiles, channels, own);
      }
    });
  }

  void multiply(const LayerOperands& at, Range tiles, Range channels, Points from,
                Points to) const {
    const std::int64_t depth = layer.in.channels / layer.groups;
    const std::int64_t group = channels.begin / (layer.out.channels / layer.groups);

    PanelProduct product{from.tile(shares_inputs() ? tiles.begin : 0) + group * depth,
                         from.channels,
                         static_cast<const float*>(at.weights) + channels.begin * points * depth,
                         depth * width,
                         width,
                         to.data,
                         to.channels,
                         tiles.length(),
                         to.channels,
                         depth};
    for (std::int64_t point = 0; point < points; ++point) {
      product.next_panel = product.b + depth * to.channels;
      multiply_panels(product);
      product.a += from.per_point();
      product.b = product.next_panel;
      product.c += to.per_point();
    }
  }
};

template <int kWindow, int kOutputs>
void add_plans(const Layer& layer, const LayerSetting& setting, LayerPlans& plans) {
  constexpr std::int64_t kSide = kOutputs + kWindow - 1;
  const std::int64_t filters = layer.out.channels / layer.groups;
  const std::int64_t tiles =
      setting.batch * ceil_div(layer.out.height, kOutputs) * ceil_div(layer.out.width, kOutputs);
  const int threads = threads_for_layer(layer, setting);
  for (const std::int64_t width : panel_widths_for(filters)) {
    if (layer.window != kWindow || filters % width != 0) continue;
    // A wide strip reads the inputs less often, and a narrow one leaves work for more threads.
    const bool is_wide = width == panel_widths().back() && filters % kWidestPanel == 0;
    const std::int64_t strip = is_wide ? kWidestPanel : width;
    for (const std::int64_t most_tiles : {18, 66}) {
      MinimalFiltering plan{layer,         HWY_DYNAMIC_DISPATCH(transforms_for)(kWindow, kOutputs),
                            kSide * kSide, {{tiles, 1}, {layer.out.channels, strip}},
                            width,         static_cast<float*>(setting.workspace),
                            threads};
      plan.grid.divide_among(threads, 32, 32);
      plan.grid.rows.limit(most_tiles);
      const std::string variant =
          fmt::format("Winograd {}, {}x{}", kOutputs, plan.grid.rows.longest(), width);
      if (std::ranges::count(plans, variant, &LayerPlan::variant) > 0) continue;
      if (plan.workspace_floats() * bytes_of(Element::float32) > setting.workspace_bytes) continue;
      plans.push_back({"ours", plan, transformed_weights<kWindow, kOutputs>(layer, strip, width)});
      plans.back().variant = variant;
    }
  }
}

}  // namespace

LayerPlans winograd_plans(const Layer& layer, const LayerSetting& setting) {
  LayerPlans plans;
  if (layer.kind != Layer::Kind::convolution || layer.stride != 1 || layer.first ||
      layer.residual || !layer.biased || layer.is_depthwise() ||
      layer.in.channels % kChannelGrain != 0)
    return plans;
  add_plans<3, 2>(layer, setting, plans);
  add_plans<3, 4>(layer, setting, plans);
  add_plans<5, 2>(layer, setting, plans);
  return plans;
}

}  // namespace bench::kernels::cpu
#endif
