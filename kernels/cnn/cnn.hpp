// The layers of a convolutional network, and the plans (candidate implementations) that run them.
//
// A convolution computes, for each image and each group of channels,
//   out[o, y, x] = bias[o] + the sum over i, dy and dx of
//   weights[o, i, dy, dx] * in[i, y * stride - padding + dy, x * stride - padding + dx]
// where the input is zero outside the image. A tap is one position (dy, dx) of the window. The
// images and the last layer's output are float32. `LayerSetting` says how the values between them
// are stored.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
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
  bool last = false;   ///< The layer's output is float32, whatever the others' is.
  bool biased = false;
  bool residual = false;  ///< The result is added to the existing output, before the activation.
  Activation activation = Activation::none;

  [[nodiscard]] bool has_filter() const { return kind == Kind::convolution || kind == Kind::dense; }
  [[nodiscard]] bool is_depthwise() const {
    return kind == Kind::convolution && groups == in.channels && groups == out.channels;
  }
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

/// Whether there are plans that run `layer` in one pass with the one before it, if that is its
/// residual or else its input, and nothing else reads it.
inline bool can_fuse(const Layer& before, const Layer& layer) {
  using Kind = Layer::Kind;
  if (layer.kind == Kind::max_pool) return before.kind == Kind::local_norm;
  if (layer.kind != Kind::convolution || layer.groups > 1 || before.first || before.residual)
    return false;
  if (layer.residual) {
    return before.kind == Kind::convolution && before.groups == 1 &&
           before.activation == Activation::none;
  }
  return before.is_depthwise() && before.window == 3 && layer.window == 1 && layer.stride == 1;
}

/// The order of the values between layers.
enum class Layout {
  planar,       ///< [image, channel, y, x]
  interleaved,  ///< [image, y, x, channel]
  blocked,      ///< [image, channel / n, y, x, n], where a CPU's vectors hold n values
};

/// The settings that all the layers of a network share.
struct LayerSetting {
  int batch = 1;
  Layout layout = Layout::planar;
  Element element = Element::float32;
  Arithmetic allowed = Arithmetic::fp32;
  bool tuned = false;  ///< If false, only the plan that a framework would choose is needed.

  void* staging = nullptr;  ///< A buffer for the input images, as `staged` describes them.
  void* workspace = nullptr;
  std::int64_t workspace_bytes = 0;
  int threads = 1;  ///< For our own plans on a CPU.

  /// On a CPU: several threads will each run the plan at once, on images of their own.
  bool in_lanes = false;
};

/// Staging pads the input images with a channel of zeros, so that a pixel takes one aligned load.
inline constexpr int kStagedChannels = 4;

struct LayerOperands {
  const void* input = nullptr;
  void* output = nullptr;
  const void* weights = nullptr;
  const float* bias = nullptr;
  const void* rounded_bias = nullptr;     ///< The same, in the type of the values between layers.
  const LayerOperands* before = nullptr;  ///< Those of the layer before, for a plan that runs both.

  /// Asks the plan to start at the end of the batch. If layers take turns in this, each one starts
  /// with the part of its input that the one before has just left in the cache.
  bool backwards = false;

  /// Where this lane's part of the workspace starts, in floats.
  std::int64_t workspace_offset = 0;
};

/// Converts weights from PyTorch's order, [out, in, y, x], to the order and the type that a plan
/// needs. `apply` writes this many `bytes`.
struct Arrangement {
  std::int64_t bytes = 0;
  std::function<void(const float* from, void* to)> apply{};
};

/// One way to run a layer. Which plan is fastest depends on the layer and the machine.
struct LayerPlan {
  std::string maker;
  std::function<void(const LayerOperands&)> run;
  Arrangement arrangement{};
  Arithmetic arithmetic = Arithmetic::fp32;

  /// Set if the plan also does the work of the layer before, whose weights it needs in this form.
  std::optional<Arrangement> absorbed{};
  std::string variant{};  ///< Tells one maker's plans apart, where they have names.
};

using LayerPlans = std::vector<LayerPlan>;

Arrangement unchanged_weights(const Layer& layer);

/// These give the weights of the `staged` layer as [out, y, x, in], as [y, x, in, out], and as a
/// `PackedColumns` for each group, whose depth is [y, x, in].
Arrangement weights_by_output(const Layer& layer, Element element);
Arrangement weights_by_tap(const Layer& layer);
Arrangement packed_weights(const Layer& layer, Element element);

/// Returns the layer as it is after staging, which changes only the first. That then has
/// `kStagedChannels` input channels. For a 16-bit `element` it must have an even stride, and each
/// square of four pixels of the padded image becomes one pixel with four times as many channels.
Layer staged(Layer layer, Element element = Element::float32);

}  // namespace bench::kernels
