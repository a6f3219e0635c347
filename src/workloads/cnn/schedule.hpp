#pragma once

#include "bench/problem.hpp"
#include "workloads/cnn/networks.hpp"

namespace bench::workloads::cnn {

/// The nodes of a network as they are run, and the memory that they run in. That has room for
/// float32 values, whichever type is then stored.
struct Schedule {
  Network nodes;
  int batch;
  std::vector<bool> fusable;  ///< Whether each node may be run with the one before it.

  /// How many images each node takes at once. Neighbours that agree in this make up a stage, which
  /// takes one group of images through all its nodes before it starts on the next group.
  std::vector<int> images_at_once;

  /// On a CPU, the first `lane_nodes` nodes may be a stage in which each of several threads takes
  /// one image at a time through them all. The threads then never wait for each other, and an
  /// image's values stay with one core. Each such lane has its own part of the buffers.
  int lane_nodes = 0;
  int lanes = 1;
  Shape lane_floats;  ///< How far apart those parts are, for each buffer.
  static constexpr std::int64_t kLaneWorkspaceBytes = 2 << 20;

  /// Whether each node's output is kept for a later stage. Its buffer then has room for the whole
  /// batch. Otherwise each group uses the same memory, which stays in a CPU's cache.
  std::vector<bool> outlasts_stage;

  std::vector<std::size_t> buffer_of;  ///< Each node's output; the last has the logits instead.
  Shape buffer_floats;
  std::int64_t staging_floats = 0;
  std::int64_t trial_floats = 0;  ///< Weights that stand in for any layer's while plans compete.
  /// Where each node finds those. They are apart, so that they fill the cache as the real weights
  /// will.
  Shape trial_offsets;
  std::int64_t weight_floats = 0;
  std::int64_t workspace_bytes = 0;
  /// What each of the baseline's threads needs on a CPU, for the layers that fall to our plans.
  static constexpr std::int64_t kBaselineWorkspaceBytes = 128 << 10;

  Schedule(const Case& task, const Network& network);

  /// The first node of the stage that has `node`, and the one after its last.
  [[nodiscard]] std::pair<int, int> stage_of(int node) const;

  /// All of that memory.
  [[nodiscard]] std::int64_t bytes() const;

 private:
  void divide_into_stages(int threads);
  void open_lanes(int threads);
  void assign_buffers();
};

}  // namespace bench::workloads::cnn
