// A network's weights, under the names and in the shapes that PyTorch gives them.
#pragma once

#include <string>

#include "bench/array.hpp"
#include "workloads/cnn/networks.hpp"

namespace bench::workloads::cnn {

/// Checks the names and the shapes in an .npz file. Throws `ImpossibleCase` if they are another
/// model's, and otherwise an `InputError` that names a missing, misshapen or surplus array.
void check_state_dict(const std::string& path, const std::string& model, const Network& network);

/// Throws an `InputError` for values that no trained network has.
Arrays read_state_dict(const std::string& path, const Network& network);

/// Seeded weights, with which the values in every layer stay near unit scale.
Arrays random_state_dict(const Network& network, std::uint64_t seed);

struct LayerValues {
  std::vector<float> weights;
  std::vector<float> bias;
};

/// A node's values as the kernels take them. A batch norm after a filter is folded into that.
LayerValues values_of(const NetworkNode& node, const Arrays& state);

}  // namespace bench::workloads::cnn
