#include "workloads/cnn/network_run.hpp"

#include <fmt/core.h>

#include <array>

#include "kernels/common/cpu_tasks.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Element;
using kernels::LayerOperands;

// The images that go through a stage together, and the lane that takes them.
struct Group {
  std::int64_t first_image;
  int lane;
};

// A network as it is run. The operands are those of the first group.
struct NetworkRun {
  Schedule schedule;
  kernels::LayerPlans plans;
  std::vector<LayerOperands> operands;
  Element element;

  // How far a group's output of `node` lies beyond the first group's.
  [[nodiscard]] std::int64_t offset_bytes(int node, Group group) const {
    return bytes_of(element) * (schedule.outlasts_stage[node]
                                    ? group.first_image * schedule.nodes[node].layer.out.size()
                                    : group.lane * schedule.lane_floats[schedule.buffer_of[node]]);
  }

  [[nodiscard]] LayerOperands operands_of(int node, Group group) const {
    const NetworkNode& own = schedule.nodes[node];
    LayerOperands at = operands[node];
    at.input =
        static_cast<const std::byte*>(at.input) +
        (own.layer.first ? group.first_image * own.layer.in.size() * bytes_of(Element::float32)
                         : offset_bytes(own.input, group));
    at.output = static_cast<std::byte*>(at.output) + offset_bytes(node, group);
    at.workspace_offset = group.lane * Schedule::kLaneWorkspaceBytes / bytes_of(Element::float32);
    return at;
  }

  // "7 layer1.1.conv1", or "2 max pool" for a node that has no name in the state dict.
  [[nodiscard]] std::string name_of_node(int node) const {
    constexpr std::array kKinds{"convolution", "dense",    "batch norm", "add",
                                "activation",  "max pool", "mean pool",  "local norm"};
    const NetworkNode& own = schedule.nodes[node];
    return fmt::format("{} {}{}", node + 1,
                       own.name.empty() ? kKinds.at(static_cast<int>(own.layer.kind)) : own.name,
                       plans[node].absorbed ? ", with the layer before" : "");
  }

  void run_stage(std::pair<int, int> stage, Group group, bool& backwards, Call* call) const {
    std::vector<LayerOperands> of_group(operands.size());
    for (int node = stage.first; node < stage.second; ++node) {
      of_group[node] = operands_of(node, group);
      if (!plans[node].run) continue;  // The next plan has absorbed it.
      if (call != nullptr) call->stage(name_of_node(node));
      backwards = !backwards;
      run_node(plans[node], of_group, node, backwards);
    }
  }

  void operator()(Call* call) const {
    if (schedule.lane_nodes > 0) {
      if (call != nullptr)
        call->stage(fmt::format("1 to {}, an image on each thread", schedule.lane_nodes));
      kernels::cpu::share_nearby(schedule.batch, schedule.lanes, [&](std::int64_t image, int lane) {
        bool backwards = false;
        run_stage({0, schedule.lane_nodes}, {image, lane}, backwards, nullptr);
      });
    }
    bool backwards = false;
    for (int node = schedule.lane_nodes; node < std::ssize(plans);
         node = schedule.stage_of(node).second) {
      for (int image = 0; image < schedule.batch; image += schedule.images_at_once[node])
        run_stage(schedule.stage_of(node), {image, 0}, backwards, call);
    }
  }
};

}  // namespace

void run_node(const kernels::LayerPlan& plan, const std::vector<LayerOperands>& operands,
              std::size_t node, bool backwards) {
  LayerOperands at = operands[node];
  at.backwards = backwards;
  if (plan.absorbed) at.before = &operands[node - 1];
  plan.run(at);
}

NetworkFunction run_of_network(const Schedule& schedule, kernels::LayerPlans plans,
                               std::vector<LayerOperands> operands, Element element) {
  return NetworkRun{schedule, std::move(plans), std::move(operands), element};
}

}  // namespace bench::workloads::cnn
