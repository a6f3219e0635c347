#pragma once

#include <string>
#include <vector>

#include "kernels/cnn/cnn.hpp"

namespace bench::workloads::cnn {

inline constexpr int kImageChannels = 3;
inline constexpr int kImageClasses = 1000;

/// A layer in its place in a network.
struct NetworkNode {
  static constexpr int kImages = -1;

  kernels::Layer layer;
  int input = kImages;  ///< The node whose output it reads.
  int shortcut = 0;     ///< For a residual layer, the node that it adds, which nothing later reads.

  /// In a PyTorch state dict: its filter, and the batch norm that follows that. Either may be
  /// empty.
  std::string name{};
  std::string norm{};
};

/// In the order that they run, each convolution with its batch norm, residual and activation.
using Network = std::vector<NetworkNode>;

std::vector<std::string> model_names();

/// The height and the width of the images that the model was made for.
int usual_image_size(const std::string& model);

/// Throws `ImpossibleCase` for images that are too small.
Network network_for(const std::string& model, int height, int width);

/// The same network with a node for each operation, as a framework runs it.
Network unfused(const Network& network);

/// For one image.
std::int64_t multiply_adds(const Network& network);

/// For each node, the last that reads its output.
std::vector<int> last_readers(const Network& network);

}  // namespace bench::workloads::cnn
