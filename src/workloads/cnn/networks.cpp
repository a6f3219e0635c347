#include "workloads/cnn/networks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bench/errors.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Activation;
using kernels::Layer;
using kernels::Volume;

struct Window {
  int size = 1;
  int stride = 1;
  int padding = size / 2;
  int groups = 1;
};

// Each layer reads the one before it, unless `resume` says otherwise.
class NetworkBuilder {
 public:
  NetworkBuilder(int height, int width) : images_{kImageChannels, height, width} {}

  // Its bias is its own or else, once that is folded in, the batch norm's.
  NetworkBuilder& convolution(std::string name, std::string norm, int channels, Window window) {
    NetworkNode& node = append(Layer::Kind::convolution, channels, window);
    node.layer.biased = true;
    node.name = std::move(name);
    node.norm = std::move(norm);
    return *this;
  }

  NetworkBuilder& dense(std::string name, int outputs) {
    NetworkNode& node = append(Layer::Kind::dense, outputs, {});
    node.layer.biased = true;
    node.name = std::move(name);
    return *this;
  }

  NetworkBuilder& plus(int shortcut) {
    network_.back().layer.residual = true;
    network_.back().shortcut = shortcut;
    return *this;
  }

  NetworkBuilder& relu() { return activate(Activation::relu); }
  NetworkBuilder& relu6() { return activate(Activation::relu6); }
  NetworkBuilder& max_pool(int padding) { return pass(Layer::Kind::max_pool, {3, 2, padding}); }
  NetworkBuilder& mean_pool() { return pass(Layer::Kind::mean_pool, {}); }
  NetworkBuilder& local_norm() { return pass(Layer::Kind::local_norm, {}); }

  [[nodiscard]] int last() const { return last_; }
  void resume(int node) { last_ = node; }
  [[nodiscard]] int channels() const { return volume().channels; }
  [[nodiscard]] const Network& network() const { return network_; }

 private:
  [[nodiscard]] Volume volume() const {
    return last_ == NetworkNode::kImages ? images_ : network_[last_].layer.out;
  }

  NetworkBuilder& activate(Activation activation) {
    network_.back().layer.activation = activation;
    return *this;
  }

  NetworkBuilder& pass(Layer::Kind kind, Window window) {
    append(kind, channels(), window);
    return *this;
  }

  NetworkNode& append(Layer::Kind kind, int channels, Window window) {
    Layer layer{kind, volume(), {}, window.size, window.stride, window.padding, window.groups};
    const auto side = [&](int in, int size) {
      if (in + 2 * window.padding >= size)
        return (in + 2 * window.padding - size) / window.stride + 1;
      throw ImpossibleCase(fmt::format("images of {} x {} are too small for this model",
                                       images_.height, images_.width));
    };
    layer.out = {channels, side(layer.in.height, layer.window_height()),
                 side(layer.in.width, layer.window_width())};
    layer.first = last_ == NetworkNode::kImages;
    network_.push_back({layer, last_});
    last_ = static_cast<int>(network_.size()) - 1;
    return network_.back();
  }

  Volume images_;
  Network network_;
  int last_ = NetworkNode::kImages;
};

// With the names of the Caffe model, since torchvision's AlexNet is another network.
void alexnet(NetworkBuilder& net) {
  net.convolution("conv1", "", 96, {11, 4, 0}).relu().local_norm().max_pool(0);
  net.convolution("conv2", "", 256, {.size = 5, .groups = 2}).relu().local_norm().max_pool(0);
  net.convolution("conv3", "", 384, {3}).relu();
  net.convolution("conv4", "", 384, {.size = 3, .groups = 2}).relu();
  net.convolution("conv5", "", 256, {.size = 3, .groups = 2}).relu().max_pool(0);
  net.dense("fc6", 4096).relu().dense("fc7", 4096).relu().dense("fc8", kImageClasses);
}

// With the names of timm's mobilenetv1_100.
void mobilenet(NetworkBuilder& net) {
  net.convolution("conv_stem", "bn1", 32, {3, 2}).relu6();
  int stage = 0;
  for (const int units : {1, 2, 2, 6, 2}) {
    for (int unit = 0; unit < units; ++unit) {
      const std::string in = fmt::format("blocks.{}.{}.", stage, unit);
      const Window depthwise{
          .size = 3, .stride = stage > 0 && unit == 0 ? 2 : 1, .groups = net.channels()};
      net.convolution(in + "conv_dw", in + "bn1", net.channels(), depthwise).relu6();
      net.convolution(in + "conv_pw", in + "bn2", 64 << stage, {1}).relu6();
    }
    ++stage;
  }
  net.mean_pool().dense("classifier", kImageClasses);
}

// With the names of torchvision's and timm's.
void resnet50(NetworkBuilder& net) {
  net.convolution("conv1", "bn1", 64, {7, 2}).relu().max_pool(1);
  int stage = 0;
  for (const int units : {3, 4, 6, 3}) {
    const int narrow = 64 << stage;
    for (int unit = 0; unit < units; ++unit) {
      const std::string in = fmt::format("layer{}.{}.", stage + 1, unit);
      const int stride = stage > 0 && unit == 0 ? 2 : 1;
      const int entry = net.last();
      net.convolution(in + "conv1", in + "bn1", narrow, {1}).relu();
      net.convolution(in + "conv2", in + "bn2", narrow, {3, stride}).relu();
      const int branch = net.last();
      net.resume(entry);
      // The shortcut comes just before the layer that adds it, so that the two can be fused.
      if (unit == 0)
        net.convolution(in + "downsample.0", in + "downsample.1", 4 * narrow, {1, stride});
      const int shortcut = net.last();
      net.resume(branch);
      net.convolution(in + "conv3", in + "bn3", 4 * narrow, {1}).plus(shortcut).relu();
    }
    ++stage;
  }
  net.mean_pool().dense("fc", kImageClasses);
}

struct Model {
  const char* name;
  int image_size;
  void (*build)(NetworkBuilder&);
};

constexpr std::array<Model, 3> kModels{
    {{"alexnet", 227, alexnet}, {"mobilenet", 224, mobilenet}, {"resnet50", 224, resnet50}}};

const Model& model_named(const std::string& name) {
  return *std::ranges::find(kModels, name, &Model::name);
}

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  names.reserve(kModels.size());
  for (const Model& model : kModels) names.emplace_back(model.name);
  return names;
}

int usual_image_size(const std::string& model) { return model_named(model).image_size; }

Network network_for(const std::string& model, int height, int width) {
  NetworkBuilder builder(height, width);
  model_named(model).build(builder);
  Network network = builder.network();
  network.back().layer.last = true;
  return network;
}

Network unfused(const Network& network) {
  Network steps;
  std::vector<int> ends;  // The last step of each node.
  const auto last = [&] { return static_cast<int>(steps.size()) - 1; };
  for (const NetworkNode& node : network) {
    const auto follow = [&](Layer::Kind kind) -> NetworkNode& {
      return steps.emplace_back(NetworkNode{{kind, node.layer.out, node.layer.out}, last()});
    };
    NetworkNode& own = steps.emplace_back(NetworkNode{
        node.layer, node.layer.first ? NetworkNode::kImages : ends[node.input], 0, node.name});
    own.layer.biased &= node.norm.empty();
    own.layer.residual = false;
    own.layer.activation = Activation::none;
    if (!node.norm.empty()) follow(Layer::Kind::batch_norm).norm = node.norm;
    if (node.layer.residual) {
      NetworkNode& add = follow(Layer::Kind::add);
      add.layer.residual = true;
      add.shortcut = ends[node.shortcut];
    }
    if (node.layer.activation != Activation::none)
      follow(Layer::Kind::activation).layer.activation = node.layer.activation;
    ends.push_back(last());
  }
  return steps;
}

std::int64_t multiply_adds(const Network& network) {
  std::int64_t total = 0;
  for (const NetworkNode& node : network) total += node.layer.multiply_adds();
  return total;
}

std::vector<int> last_readers(const Network& network) {
  std::vector<int> readers(network.size(), static_cast<int>(network.size()));
  for (int i = 1; i < std::ssize(network); ++i) {
    readers[network[i].input] = i;
    if (network[i].layer.residual) readers[network[i].shortcut] = i;
  }
  return readers;
}

}  // namespace bench::workloads::cnn
