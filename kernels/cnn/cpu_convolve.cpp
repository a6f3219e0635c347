// Convolutions and dense layers as matrix products, in float32 and in the interleaved layout;
// cnn.hpp gives the maths. Each output pixel is a row of the product, and each filter a column.
//
// A thread takes a block of pixels, and gathers a piece of their windows into a buffer that stays
// in its L2 cache. A depthwise layer that comes before is computed straight into that buffer, so
// its output never goes to memory. The weights are in the panels of cpu_panels.hpp, as
// [group][panel][depth][width], and stream past. The FMA rate bounds the speed.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "kernels/cnn/cpu.hpp"
#include "kernels/cnn/cpu_depthwise.hpp"
#include "kernels/common/cpu_tasks.hpp"
#include "kernels/gemm/cpu_panels.hpp"

namespace bench::kernels::cpu {
namespace {

// A part of the product's left operand, and the buffer that it is gathered into.
struct Windows {
  Range pixels;
  Range depth;
  std::int64_t group;
  float* to;
  std::int64_t stride;
};

using Gather = std::function<void(const LayerOperands&, const Windows&)>;

// The depth is ordered [y, x, channel].
void gather_interleaved(const Layer& layer, const float* input, const Windows& windows) {
  const Volume& in = layer.in;
  const std::int64_t channels = in.channels / layer.groups;
  for (std::int64_t p = windows.depth.begin; p < windows.depth.end;) {
    const std::int64_t dy = p / channels / layer.window_width() - layer.padding;
    const std::int64_t dx = p / channels % layer.window_width() - layer.padding;
    const std::int64_t count = std::min(channels - p % channels, windows.depth.end - p);
    const float* from = input + windows.group * channels + p % channels;
    const auto copy = [&](std::int64_t image, std::int64_t out_y, Range xs, std::int64_t done) {
      const std::int64_t y = out_y * layer.stride + dy;
      float* to = windows.to + done * windows.stride + p - windows.depth.begin;
      for (std::int64_t out_x = xs.begin; out_x < xs.end; ++out_x, to += windows.stride) {
        const std::int64_t x = out_x * layer.stride + dx;
        if (y >= 0 && y < in.height && x >= 0 && x < in.width) {
          std::copy_n(from + ((image * in.height + y) * in.width + x) * in.channels, count, to);
        } else {
          std::fill_n(to, count, 0);
        }
      }
    };
    for_each_stretch(layer.out, windows.pixels, copy);
    p += count;
  }
}

// Gathers the whole depth from the planar images, ordered [channel, y, x]. A row of a window is
// copied as `kCopied` values. The next row, or the padding of the buffer, takes the excess.
template <int kCopied>
void gather_planar(const Layer& layer, const float* images, const Windows& windows) {
  const Volume in = layer.in;
  const std::int64_t window = layer.window;
  const std::int64_t step = layer.stride;
  const std::int64_t padding = layer.padding;
  const std::int64_t stride = windows.stride;
  const auto copy = [&](std::int64_t image, std::int64_t out_y, Range xs, std::int64_t done) {
    float* first = windows.to + done * stride;
    for (std::int64_t channel = 0; channel < in.channels; ++channel) {
      const float* plane = images + (image * in.channels + channel) * in.pixels();
      for (std::int64_t dy = 0; dy < window; ++dy, first += window) {
        const std::int64_t y = out_y * step - padding + dy;
        const std::int64_t width = y >= 0 && y < in.height ? in.width : 0;
        const float* row = plane + y * width;
        float* to = first;
        for (std::int64_t x = xs.begin * step - padding; x < xs.end * step - padding; x += step) {
          if (x >= 0 && x + kCopied <= width) [[likely]] {
            std::memcpy(to, row + x, kCopied * sizeof(float));
          } else {
            for (std::int64_t i = 0; i < window; ++i)
              to[i] = x + i >= 0 && x + i < width ? row[x + i] : 0;
          }
          to += stride;
        }
      }
    }
  };
  for_each_stretch(layer.out, windows.pixels, copy);
}

constexpr int kWidestFirstWindow = 12;

// Returns nothing if each pixel's window already is one row of the input.
Gather gather_for(const Layer& layer) {
  const bool is_pointwise = layer.window == 1 && layer.stride == 1 && layer.padding == 0;
  if (is_pointwise && layer.groups == 1 && !layer.first) return {};
  auto* gather = !layer.first        ? gather_interleaved
                 : layer.window <= 4 ? gather_planar<4>
                 : layer.window <= 8 ? gather_planar<8>
                                     : gather_planar<kWidestFirstWindow>;
  return [=](const LayerOperands& at, const Windows& windows) {
    gather(layer, static_cast<const float*>(at.input), windows);
  };
}

std::int64_t filters_of(const Layer& layer) { return layer.out.channels / layer.groups; }

Arrangement weights_in_panels(const Layer& layer, std::int64_t width) {
  const std::int64_t filters = filters_of(layer);
  const std::int64_t panels = ceil_div(filters, width);
  const std::int64_t depth = layer.depth();
  const std::int64_t taps = layer.first ? 1 : layer.taps();
  return {layer.groups * panels * depth * width * bytes_of(Element::float32),
          [=](const float* from, void* arranged) {
#pragma omp parallel for
            for (std::int64_t panel = 0; panel < layer.groups * panels; ++panel) {
              const Range own = Range{0, filters}.piece(width, panel % panels);
              const float* first = from + (panel / panels * filters + own.begin) * depth;
              float* to = static_cast<float*>(arranged) + panel * depth * width;
              for (std::int64_t tap = 0; tap < taps; ++tap) {
                for (std::int64_t i = tap; i < depth; i += taps) {
                  for (std::int64_t j = 0; j < width; ++j)
                    *to++ = j < own.length() ? first[j * depth + i] : 0;
                }
              }
            }
          }};
}

struct Convolution {
  Layer layer;
  Gather gather;
  Grid grid;  // Its grain of columns is the width of a panel.
  Cut depth;
  float* workspace;
  int threads;

  // The padding keeps the rows out of each other's cache sets.
  [[nodiscard]] std::int64_t buffer_stride() const { return depth.longest() + kChannelGrain; }
  [[nodiscard]] std::int64_t buffer_floats() const {
    return gather ? grid.rows.longest() * buffer_stride() : 0;
  }

  void operator()(const LayerOperands& at) const {
    share_nearby(grid.blocks(), threads, [&](std::int64_t block, int thread) {
      for (std::int64_t group = 0; group < layer.groups; ++group) {
        for (std::int64_t piece = 0; piece < depth.parts; ++piece) {
          multiply(at, grid.columns_of(block),
                   {grid.rows_of(block), depth.part(piece), group,
                    workspace + at.workspace_offset + thread * buffer_floats(), buffer_stride()});
        }
      }
    });
  }

  void multiply(const LayerOperands& at, Range filters, const Windows& windows) const {
    const std::int64_t width = grid.columns.grain;
    const std::int64_t channel = windows.group * grid.columns.count + filters.begin;
    const float* panel =
        static_cast<const float*>(at.weights) +
        (windows.group * grid.columns.grains() * width + filters.begin) * depth.count;
    PanelProduct product{
        windows.to,
        windows.stride,
        panel + windows.depth.begin * width,
        depth.count * width,
        width,
        static_cast<float*>(at.output) + windows.pixels.begin * layer.out.channels + channel,
        layer.out.channels,
        windows.pixels.length(),
        filters.length(),
        windows.depth.length()};
    if (gather) {
      gather(at, windows);
    } else {
      product.a_stride = depth.count;
      product.a = static_cast<const float*>(at.input) + windows.pixels.begin * depth.count +
                  windows.depth.begin;
    }
    product.next_panel = panel + windows.depth.end % depth.count * width;
    product.adds = layer.residual || windows.depth.begin > 0;
    if (layer.biased && windows.depth.begin == 0) product.bias = at.bias + channel;
    if (windows.depth.end == depth.count) {
      product.lowest = lowest_of(layer.activation);
      product.highest = highest_of(layer.activation);
    }
    multiply_panels(product);
  }
};

// `gather_cost` is the number of filters whose multiply-adds take as long as gathering for them.
LayerPlans product_plans(const Layer& layer, const LayerSetting& setting, const Gather& gather,
                         std::int64_t gather_cost) {
  constexpr std::int64_t kWeightCost = 32;
  const int threads = threads_for_layer(layer, setting);
  LayerPlans plans;
  for (const std::int64_t width : panel_widths_for(filters_of(layer))) {
    for (const auto& [most_pixels, most_depth] :
         {std::pair{42, 256}, {18, 512}, {42, 1024}, {84, 512}}) {
      Convolution plan{layer,
                       gather,
                       {{setting.batch * layer.out.pixels(), 1}, {filters_of(layer), width}},
                       {layer.depth(), kChannelGrain},
                       static_cast<float*>(setting.workspace),
                       threads};
      plan.grid.divide_among(threads, gather_cost, kWeightCost);
      plan.grid.rows.limit(most_pixels);
      if (!layer.first) plan.depth.limit(most_depth);
      const std::string variant =
          fmt::format("{}x{}x{}", plan.grid.rows.longest(), width, plan.depth.longest());
      if (std::ranges::count(plans, variant, &LayerPlan::variant) > 0) continue;
      if (threads * plan.buffer_floats() * bytes_of(Element::float32) > setting.workspace_bytes)
        continue;
      plans.push_back({"ours", plan, weights_in_panels(layer, width)});
      plans.back().variant = variant;
    }
  }
  return plans;
}

LayerPlan depthwise_plan(const Layer& layer, const LayerSetting& setting) {
  const int threads = threads_for_layer(layer, setting);
  const std::vector<float> zeros(layer.biased ? 0 : layer.out.channels);
  const auto run = [=, pixels = setting.batch * layer.out.pixels()](LayerOperands at) {
    if (!layer.biased) at.bias = zeros.data();
    parallel(threads, [&](int part) {
      const Range own = share(pixels, 1, part, threads);
      const std::int64_t channels = layer.out.channels;
      convolve_depthwise(layer, at, own, {0, channels},
                         static_cast<float*>(at.output) + own.begin * channels, channels);
    });
  };
  return {"ours", run, weights_by_tap(layer)};
}

}  // namespace

int threads_for_layer(const Layer& layer, const LayerSetting& setting) {
  constexpr double kLeastMultiplyAddsPerThread = 1 << 14;
  return threads_for(static_cast<double>(setting.batch * layer.multiply_adds()),
                     kLeastMultiplyAddsPerThread, setting.threads);
}

std::vector<std::int64_t> panel_widths_for(std::int64_t filters) {
  std::vector<std::int64_t> widths = panel_widths();
  if (round_up(filters, widths.back()) > round_up(filters, widths.front())) widths.resize(1);
  return widths;
}

LayerPlans convolution_plans(const Layer& layer, const LayerSetting& setting) {
  if (suits_depthwise(layer)) return {depthwise_plan(layer, setting)};
  if (!layer.has_filter()) return {};
  if (layer.first && (layer.groups > 1 || layer.window > kWidestFirstWindow)) return {};
  return product_plans(layer, setting, gather_for(layer), 24);
}

LayerPlans fused_convolution_plans(const Layer& before, const Layer& layer,
                                   const LayerSetting& setting) {
  if (!suits_depthwise(before) || !before.biased || layer.residual || layer.padding > 0) return {};
  const auto gather = [before](const LayerOperands& at, const Windows& windows) {
    convolve_depthwise(before, *at.before, windows.pixels, windows.depth, windows.to,
                       windows.stride);
  };
  LayerPlans plans = product_plans(layer, setting, gather, 48);
  for (LayerPlan& plan : plans) plan.absorbed = weights_by_tap(before);
  return plans;
}

}  // namespace bench::kernels::cpu
