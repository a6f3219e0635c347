// Runs the plans that were chosen for a network.
#pragma once

#include "workloads/cnn/schedule.hpp"

namespace bench::workloads::cnn {

/// Runs one node's plan. `operands` has those of every node.
void run_node(const kernels::LayerPlan& plan, const std::vector<kernels::LayerOperands>& operands,
              std::size_t node, bool backwards = false);

/// Returns the function that takes the whole batch through every node. `operands` are those of the
/// first image, and `element` is the type of the values between the layers.
std::function<void()> run_of_network(const Schedule& schedule, kernels::LayerPlans plans,
                                     std::vector<kernels::LayerOperands> operands,
                                     kernels::Element element);

}  // namespace bench::workloads::cnn
