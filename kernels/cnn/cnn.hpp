// The layers of a convolutional network, and the ways to run one.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/gemm/gemm.hpp"

namespace bench::kernels {

/// The values of one image, at some depth of a network.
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

/// AlexNet's local response normalisation: x / (1 + alpha * mean of x² over the channels)^beta.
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
    mean_pool,  ///< Over the whole input.
    local_norm,
  };

  Kind kind = Kind::convolution;
  Volume in;
  Volume out;
  int window = 1;
  int stride = 1;
  int padding = 0;
  int groups = 1;

  bool first = false;  ///< It reads the images, which are planar whatever the layout.
  bool biased = false;
  bool residual = false;  ///< It adds to what its output holds, before the activation.
  Activation activation = Activation::none;

  [[nodiscard]] bool has_filter() const { return kind == Kind::convolution || kind == Kind::dense; }
  [[nodiscard]] bool is_global() const { return kind == Kind::dense || kind == Kind::mean_pool; }
  [[nodiscard]] int window_height() const { return is_global() ? in.height : window; }
  [[nodiscard]] int window_width() const { return is_global() ? in.width : window; }
  [[nodiscard]] int taps() const { return window_height() * window_width(); }

  /// The length of each output's sum.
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

/// What all the layers of a network are planned for.
struct LayerSetting {
  int batch = 1;
  Layout layout = Layout::planar;
  Arithmetic allowed = Arithmetic::fp32;
  bool tuned = false;  ///< If not, only the plan that a framework would take is wanted.

  float* staging = nullptr;  ///< Room for the images with `kStagedChannels` channels.
  void* workspace = nullptr;
  std::int64_t workspace_bytes = 0;
};

/// The images are given a channel of zeros, so that a pixel is one aligned load.
inline constexpr int kStagedChannels = 4;

struct LayerOperands {
  const float* input = nullptr;
  float* output = nullptr;
  const float* weights = nullptr;
  const float* bias = nullptr;
};

/// How a plan wants its weights, which come as PyTorch has them: [out, in, y, x].
struct Arrangement {
  std::int64_t count = 0;
  std::function<void(const float* from, float* to)> apply{};
};

/// One way to run a layer. Which is fastest depends on the layer and the machine.
struct LayerPlan {
  std::string maker;
  std::function<void(const LayerOperands&)> run;
  Arrangement arrangement{};
  Arithmetic arithmetic = Arithmetic::fp32;
};

using LayerPlans = std::vector<LayerPlan>;

Arrangement unchanged_weights(const Layer& layer);

/// [out, y, x, in] and [y, x, in, out], for a layer as `staged` gives it.
Arrangement weights_by_output(const Layer& layer);
Arrangement weights_by_tap(const Layer& layer);

/// The layer as it is once the images, if it reads those, have been staged.
Layer staged(Layer layer);

}  // namespace bench::kernels
