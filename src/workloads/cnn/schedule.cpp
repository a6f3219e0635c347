#include "workloads/cnn/schedule.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/common/integer.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Element;
using kernels::Layer;

constexpr std::int64_t kTrialAlignment = 256;

// The most floats' worth of memory that any plan's arrangement of the weights takes.
std::int64_t most_arranged(const Case& task, const Layer& layer) {
  const std::int64_t count = staged(layer).weight_count();
  // oneDNN pads filters to whole vectors, and transforms those of 3 x 3 into 6 x 6 for Winograd.
  if (task.device == DeviceKind::cpu)
    return layer.window == 3 || layer.first ? 4 * count : count + 24 * layer.depth();
  if (!layer.has_filter() || layer.is_depthwise()) return count;
  return std::max(packed_weights(layer, Element::float32).bytes,
                  packed_weights(layer, Element::float16).bytes) /
         bytes_of(Element::float32);
}

}  // namespace

Schedule::Schedule(const Case& task, const Network& network)
    : nodes(task.impl == Impl::tuned ? network : unfused(network)), fusable(nodes.size()) {
  const bool on_gpu = task.device == DeviceKind::cuda;
  std::vector<int> readers = last_readers(nodes);
  for (int i = 1; on_gpu && task.impl == Impl::tuned && i < std::ssize(nodes); ++i) {
    const NetworkNode& node = nodes[i];
    const NetworkNode& before = nodes[i - 1];
    fusable[i] = (node.layer.residual ? node.shortcut : node.input) == i - 1 &&
                 readers[i - 1] == i && can_fuse(before.layer, node.layer);
    // A fused pair writes its output while it still reads the first layer's input.
    if (fusable[i]) readers[before.input] = std::max(readers[before.input], i);
  }

  const std::int64_t batch = task.params.integer("batch");
  std::vector<int> busy_until;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const Layer& layer = nodes[i].layer;
    const std::int64_t arranged = most_arranged(task, layer);
    trial_floats = std::max(trial_floats, arranged);
    trial_offsets.push_back(on_gpu ? kernels::round_up(weight_floats, kTrialAlignment) : 0);
    weight_floats += arranged + 2 * std::int64_t{layer.out.channels};
    const auto free = std::ranges::find_if(busy_until, [&](int reader) { return reader < i; });
    const std::size_t buffer =
        layer.residual ? buffer_of[nodes[i].shortcut] : free - busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), buffer + 1));
    buffer_floats.resize(busy_until.size());
    busy_until[buffer] = readers[i];
    buffer_floats[buffer] = std::max(buffer_floats[buffer], batch * layer.out.size());
    buffer_of.push_back(buffer);
  }
  const Layer& first = nodes.front().layer;
  staging_floats =
      batch * std::max(staged(first).in.size(), staged(first, Element::float16).in.size() / 2);
  if (on_gpu) workspace_bytes = std::min<std::int64_t>(64 + 16 * batch, 1024) << 20;
}

std::int64_t Schedule::bytes() const {
  const std::int64_t floats =
      std::accumulate(buffer_floats.begin(), buffer_floats.end(),
                      staging_floats + trial_offsets.back() + trial_floats + weight_floats);
  return byte_count(DType::float32, {floats}) + workspace_bytes;
}

}  // namespace bench::workloads::cnn
