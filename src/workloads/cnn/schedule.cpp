#include "workloads/cnn/schedule.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/common/integer.hpp"
#include "workloads/gemm_choice.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Element;
using kernels::Layer;

constexpr std::int64_t kAlignmentFloats = 256;

// The most floats' worth of memory that any plan's arrangement of the weights takes.
std::int64_t most_arranged(const Case& task, const Layer& layer) {
  const std::int64_t count = staged(layer).weight_count();
  // Filters are padded to whole vectors, and Winograd's method turns a window into 6 x 6 values.
  if (task.device == DeviceKind::cpu)
    return layer.window > 1 ? 4 * count : count + 24 * layer.depth();
  if (!layer.has_filter() || layer.is_depthwise()) return count;
  return std::max(packed_weights(layer, Element::float32).bytes,
                  packed_weights(layer, Element::float16).bytes) /
         bytes_of(Element::float32);
}

}  // namespace

Schedule::Schedule(const Case& task, const Network& network)
    : nodes(task.impl == Impl::tuned ? network : unfused(network)),
      batch(static_cast<int>(task.params.integer("batch"))),
      fusable(nodes.size()),
      images_at_once(nodes.size(), batch) {
  const bool on_gpu = task.device == DeviceKind::cuda;
  const bool tuned = task.impl == Impl::tuned;
  const std::vector<int> readers = last_readers(nodes);
  for (int i = 1; tuned && i < std::ssize(nodes); ++i) {
    const NetworkNode& node = nodes[i];
    const Layer& before = nodes[i - 1].layer;
    fusable[i] = (node.layer.residual ? node.shortcut : node.input) == i - 1 &&
                 readers[i - 1] == i && can_fuse(before, node.layer) &&
                 (on_gpu || before.is_depthwise());
  }
  if (tuned && !on_gpu) divide_into_stages(task.threads);
  // Only oneDNN has plans in bfloat16, and those cannot run in lanes.
  if (tuned && !on_gpu && precision_of(task.params) != kernels::Arithmetic::bf16)
    open_lanes(task.threads);
  assign_buffers();

  for (const NetworkNode& node : nodes) {
    const std::int64_t arranged = most_arranged(task, node.layer);
    trial_floats = std::max(trial_floats, arranged);
    trial_offsets.push_back(tuned ? kernels::round_up(weight_floats, kAlignmentFloats) : 0);
    weight_floats += arranged + 2 * std::int64_t{node.layer.out.channels};
  }
  const Layer& first = nodes.front().layer;
  staging_floats = images_at_once.front() *
                   std::max(staged(first).in.size(), staged(first, Element::float16).in.size() / 2);
  if (on_gpu) {
    workspace_bytes = std::min<std::int64_t>(64 + 16 * std::int64_t{batch}, 1024) << 20;
  } else if (tuned) {
    workspace_bytes = (16 << 20) + task.threads * kLaneWorkspaceBytes;
  } else {
    workspace_bytes = task.threads * kBaselineWorkspaceBytes;
  }
}

// The early layers have large values and few weights, and the late ones the reverse. So the groups
// grow through the network, each as large as the cache allows, and the last layers take the batch.
void Schedule::divide_into_stages(int threads) {
  constexpr std::int64_t kFloatsPerMebibyte = 1 << 18;
  const std::int64_t cached_floats = (2 + threads / 2) * kFloatsPerMebibyte;
  int images = batch;
  for (auto i = std::ssize(nodes) - 1; i >= 0; --i) {
    const Layer& layer = nodes[i].layer;
    if (!layer.is_global()) {
      // Large weights are worth reading less often, even if the values then leave the cache.
      const std::int64_t fitting =
          std::max(cached_floats, 2 * layer.weight_count()) / (layer.in.size() + layer.out.size());
      images = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, images));
      while (batch % images != 0) --images;
    }
    images_at_once[i] = images;
  }
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    if (fusable[i]) images_at_once[i] = images_at_once[i - 1];
  }
}

// Lanes pay if the images divide about evenly among them, and for as long as a layer's weights,
// which each lane reads for each image, are not much larger than its values.
void Schedule::open_lanes(int threads) {
  if (threads == 1 || 10 * std::int64_t{batch} < 9 * kernels::round_up(batch, threads)) return;
  const auto suits = [](const NetworkNode& node) {
    const Layer& layer = node.layer;
    return !layer.is_global() && layer.weight_count() <= 2 * (layer.in.size() + layer.out.size());
  };
  lane_nodes = static_cast<int>(std::ranges::find_if_not(nodes, suits) - nodes.begin());
  while (fusable[lane_nodes]) --lane_nodes;
  std::fill_n(images_at_once.begin(), lane_nodes, 1);
  lanes = threads;
}

std::pair<int, int> Schedule::stage_of(int node) const {
  if (node < lane_nodes) return {0, lane_nodes};
  const auto first = images_at_once.begin();
  const auto [begin, end] =
      std::equal_range(first + lane_nodes, images_at_once.end(), images_at_once[node]);
  return {begin - first, end - first};
}

void Schedule::assign_buffers() {
  const int count = static_cast<int>(nodes.size());
  std::vector<int> needed_until = last_readers(nodes);
  for (int i = count - 1; i > 0; --i) {
    const auto extend = [&](int node, int until) {
      needed_until[node] = std::max(needed_until[node], until);
    };
    // A fused pair writes its output while it still reads the first layer's input.
    if (fusable[i]) extend(nodes[i - 1].input, i);
    if (nodes[i].layer.residual) extend(nodes[i].shortcut, needed_until[i]);
  }

  std::vector<int> busy_until;
  for (int i = 0; i < count; ++i) {
    const NetworkNode& node = nodes[i];
    if (node.layer.residual) {
      outlasts_stage.push_back(outlasts_stage[node.shortcut]);
      buffer_of.push_back(buffer_of[node.shortcut]);
      continue;
    }
    // Values that are kept are in use from the first group of one stage to the last of another.
    const int reader = std::min(needed_until[i], count - 1);
    const bool kept = reader >= stage_of(i).second;
    const int from = kept ? stage_of(i).first : i;
    const std::size_t buffer =
        std::ranges::find_if(busy_until, [&](int until) { return until < from; }) -
        busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), buffer + 1));
    buffer_floats.resize(busy_until.size());
    busy_until[buffer] = kept ? stage_of(reader).second - 1 : reader;
    buffer_floats[buffer] =
        std::max(buffer_floats[buffer], (kept ? batch : images_at_once[i]) * node.layer.out.size());
    lane_floats.resize(busy_until.size());
    if (i < lane_nodes && !kept) {
      lane_floats[buffer] =
          std::max(lane_floats[buffer], kernels::round_up(node.layer.out.size(), kAlignmentFloats));
      buffer_floats[buffer] = std::max(buffer_floats[buffer], lanes * lane_floats[buffer]);
    }
    outlasts_stage.push_back(kept);
    buffer_of.push_back(buffer);
  }
}

std::int64_t Schedule::bytes() const {
  const std::int64_t floats =
      std::accumulate(buffer_floats.begin(), buffer_floats.end(),
                      staging_floats + trial_offsets.back() + trial_floats + weight_floats);
  return byte_count(DType::float32, {floats}) + workspace_bytes;
}

}  // namespace bench::workloads::cnn
