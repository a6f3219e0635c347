#pragma once

#include "bench/problem.hpp"
#include "workloads/cnn/networks.hpp"

namespace bench::workloads::cnn {

/// The nodes of a network as they are run, and the memory that they run in. That has room for
/// float32 values, whichever type is then stored.
struct Schedule {
  Network nodes;
  std::vector<bool> fusable;           ///< Whether each node may be run with the one before it.
  std::vector<std::size_t> buffer_of;  ///< Each node's output; the last has the logits instead.
  Shape buffer_floats;
  std::int64_t staging_floats = 0;
  std::int64_t trial_floats = 0;  ///< Weights that stand in for any layer's while plans compete.
  /// Where each node finds those. On a GPU they are apart, so that they fill its cache as the real
  /// weights will.
  Shape trial_offsets;
  std::int64_t weight_floats = 0;
  std::int64_t workspace_bytes = 0;

  Schedule(const Case& task, const Network& network);

  /// All of that memory.
  [[nodiscard]] std::int64_t bytes() const;
};

}  // namespace bench::workloads::cnn
