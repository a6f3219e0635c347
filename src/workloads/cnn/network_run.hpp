// Runs the plans that were chosen for a network.
#pragma once

#include "bench/context.hpp"
#include "workloads/cnn/schedule.hpp"

namespace bench::workloads::cnn {

/// Runs one node's plan. `operands` has those of every node.
void run_node(const kernels::LayerPlan& plan, const std::vector<kernels::LayerOperands>& operands,
              std::size_t node, bool backwards = false);

/// Takes the whole batch through every node. Given a call, it marks each layer as a stage of that.
using NetworkFunction = std::function<void(Call*)>;

/// `operands` are those of the first image, and `element` is the type of the values between the
/// layers.
NetworkFunction run_of_network(const Schedule& schedule, kernels::LayerPlans plans,
                               std::vector<kernels::LayerOperands> operands,
                               kernels::Element element);

}  // namespace bench::workloads::cnn
