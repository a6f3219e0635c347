// The layers of a convolutional network, and the plans (candidate implementations) that run them.
//
// A convolution computes, for each image and each group of channels,
//   out[o, y, x] = bias[o] + the sum over i, dy and dx of
//   weights[o, i, dy, dx] * in[i, y * stride - padding + dy, x * stride - padding + dx]
// where the input is zero outside the image. A tap is one position (dy, dx) of the window. All
// values are float32, and `Layout` lists the ways in which they are stored.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/gemm/gemm.hpp"

namespace bench::kernels {

/// The shape of one image's tensor at some point in a network.
struct Volume {
  int channels = 0;
  int height = 0;
  int width = 0;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{height} * width; }
  [[nodiscard]] std::int64_t size() const { return channels * pixels(); }
};

enum class Activation { none, relu, relu6 };

constexpr float lowest_of(Activation kind) { return kind == Activation::none ? -INFINITY : 0; }
constexpr float highest_of(Activation kind) { return kind == Activation::relu6 ? 6 : INFINITY; }

inline constexpr double kBatchNormEpsilon = 1e-5;

/// AlexNet's local response normalisation: x / (1 + alpha * m)^beta, where m is the mean of x² over
/// `kLocalNormChannels` neighbouring channels.
inline constexpr int kLocalNormChannels = 5;
inline constexpr double kLocalNormAlpha = 1e-4;
inline constexpr double kLocalNormBeta = 0.75;

struct Layer {
  enum class Kind {
    convolution,
    dense,       ///< A convolution whose window is its whole input.
    batch_norm,  ///< Its weights are [4, channels]: scale, shift, mean and variance.
    add,
    activation,
    max_pool,
    mean_pool,  ///< Averages each channel over the whole input.
    local_norm,
  };

  Kind kind = Kind::convolution;
  Volume in;
  Volume out;
  int window = 1;
  int stride = 1;
  int padding = 0;
  int groups = 1;

  bool first = false;  ///< The layer reads the input images, which are planar in every layout.
  bool biased = false;
  bool residual = false;  ///< The result is added to the existing output, before the activation.
  Activation activation = Activation::none;

  [[nodiscard]] bool has_filter() const { return kind == Kind::convolution || kind == Kind::dense; }
  [[nodiscard]] bool is_global() const { return kind == Kind::dense || kind == Kind::mean_pool; }
  [[nodiscard]] int window_height() const { return is_global() ? in.height : window; }
  [[nodiscard]] int window_width() const { return is_global() ? in.width : window; }
  [[nodiscard]] int taps() const { return window_height() * window_width(); }

  /// The number of products that are summed for each output value.
  [[nodiscard]] std::int64_t depth() const { return std::int64_t{taps()} * (in.channels / groups); }
  [[nodiscard]] std::int64_t multiply_adds() const {
    return has_filter() ? out.size() * depth() : 0;
  }

  [[nodiscard]] std::int64_t weight_count() const {
    return std::int64_t{out.channels} * (has_filter() ? depth() : kind == Kind::batch_norm ? 4 : 0);
  }
};

/// How the values between layers are stored.
enum class Layout {
  planar,       ///< [image, channel, y, x]
  interleaved,  ///< [image, y, x, channel]
  blocked,      ///< [image, channel / n, y, x, n], where a CPU's vectors hold n values
};

/// The settings that all the layers of a network share.
struct LayerSetting {
  int batch = 1;
  Layout layout = Layout::planar;
  Arithmetic allowed = Arithmetic::fp32;
  bool tuned = false;  ///< If false, only the plan that a framework would choose is needed.

  float* staging = nullptr;  ///< A buffer for the input images, with `kStagedChannels` channels.
  void* workspace = nullptr;
  std::int64_t workspace_bytes = 0;
};

/// Staging pads the input images with a channel of zeros, so that a pixel takes one aligned load.
inline constexpr int kStagedChannels = 4;

struct LayerOperands {
  const float* input = nullptr;
  float* output = nullptr;
  const float* weights = nullptr;
  const float* bias = nullptr;
};

/// Converts weights from PyTorch's order, [out, in, y, x], to the order that a plan needs. `count`
/// is the number of floats that `apply` writes.
struct Arrangement {
  std::int64_t count = 0;
  std::function<void(const float* from, float* to)> apply{};
};

/// One way to run a layer. Which plan is fastest depends on the layer and the machine.
struct LayerPlan {
  std::string maker;
  std::function<void(const LayerOperands&)> run;
  Arrangement arrangement{};
  Arithmetic arithmetic = Arithmetic::fp32;
};

using LayerPlans = std::vector<LayerPlan>;

Arrangement unchanged_weights(const Layer& layer);

/// These reorder the weights to [out, y, x, in] and to [y, x, in, out] respectively. For the first
/// layer, `in` is padded with zeros to `kStagedChannels`.
Arrangement weights_by_output(const Layer& layer);
Arrangement weights_by_tap(const Layer& layer);

/// Returns the layer as it is after staging: the first layer then has `kStagedChannels` input
/// channels, and any other is unchanged.
Layer staged(Layer layer);

}  // namespace bench::kernels
