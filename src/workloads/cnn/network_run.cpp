#include "workloads/cnn/network_run.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Element;
using kernels::LayerOperands;

// Returns a node's operands for the group that starts with `image`, given those of the first group.
LayerOperands operands_of_group(const Schedule& schedule, int node, std::int64_t image,
                                Element element, LayerOperands at) {
  const NetworkNode& own = schedule.nodes[node];
  const kernels::Layer& layer = own.layer;
  if (layer.first || schedule.outlasts_stage[own.input]) {
    at.input = static_cast<const std::byte*>(at.input) +
               image * layer.in.size() * bytes_of(layer.first ? Element::float32 : element);
  }
  if (schedule.outlasts_stage[node])
    at.output = static_cast<std::byte*>(at.output) + image * layer.out.size() * bytes_of(element);
  return at;
}

}  // namespace

void run_node(const kernels::LayerPlan& plan, const std::vector<LayerOperands>& operands,
              std::size_t node, bool backwards) {
  LayerOperands at = operands[node];
  at.backwards = backwards;
  if (plan.absorbed) at.before = &operands[node - 1];
  plan.run(at);
}

std::function<void()> run_of_network(const Schedule& schedule, kernels::LayerPlans plans,
                                     std::vector<LayerOperands> operands, Element element) {
  return [schedule, element, plans = std::move(plans), operands = std::move(operands)] {
    std::vector<LayerOperands> of_group(operands.size());
    bool backwards = false;
    for (int begin = 0, end = 0; begin < std::ssize(plans); begin = end) {
      end = schedule.stage_of(begin).second;
      for (int image = 0; image < schedule.batch; image += schedule.images_at_once[begin]) {
        for (int node = begin; node < end; ++node) {
          of_group[node] = operands_of_group(schedule, node, image, element, operands[node]);
          if (!plans[node].run) continue;  // The next plan has absorbed it.
          backwards = !backwards;
          run_node(plans[node], of_group, node, backwards);
        }
      }
    }
  };
}

}  // namespace bench::workloads::cnn
