#include "workloads/cnn/inference.hpp"

#include <algorithm>
#include <map>

#include "platform/cuda/cuda.hpp"
#include "platform/cuda/graph.hpp"
#include "text/strings.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/state_dict.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"

template <>
inline constexpr std::array bench::kNames<bench::kernels::Layout>{"planar", "interleaved",
                                                                  "blocked"};

namespace bench::workloads::cnn {
namespace {

using kernels::Layer;
using kernels::LayerOperands;
using kernels::LayerPlan;
using kernels::LayerPlans;
using kernels::Layout;

// oneDNN pads filters to whole vectors, and transforms those of 3 x 3 into 6 x 6 for Winograd.
std::int64_t most_arranged(const Case& task, const Layer& layer) {
  const std::int64_t count = staged(layer).weight_count();
  if (task.device != DeviceKind::cpu) return count;
  return layer.window == 3 || layer.first ? 4 * count : count + 24 * layer.depth();
}

// The nodes as they are run, and the memory that they run in.
struct Schedule {
  Network nodes;
  std::vector<std::size_t> buffer_of;  // Each node's output; the last has the logits instead.
  Shape buffer_floats;
  std::int64_t staging_floats = 0;
  std::int64_t trial_floats = 0;  // Weights that stand in for any layer's while plans compete.
  std::int64_t workspace_bytes = 0;

  Schedule(const Case& task, const Network& network)
      : nodes(task.impl == Impl::tuned ? network : unfused(network)) {
    const std::int64_t batch = task.params.integer("batch");
    const std::vector<int> readers = last_readers(nodes);
    std::vector<int> busy_until;
    for (int i = 0; i < std::ssize(nodes); ++i) {
      const Layer& layer = nodes[i].layer;
      trial_floats = std::max(trial_floats, most_arranged(task, layer));
      const auto free = std::ranges::find_if(busy_until, [&](int reader) { return reader < i; });
      const std::size_t buffer =
          layer.residual ? buffer_of[nodes[i].shortcut] : free - busy_until.begin();
      busy_until.resize(std::max(busy_until.size(), buffer + 1));
      buffer_floats.resize(busy_until.size());
      busy_until[buffer] = readers[i];
      buffer_floats[buffer] = std::max(buffer_floats[buffer], batch * layer.out.size());
      buffer_of.push_back(buffer);
    }
    staging_floats = batch * staged(nodes.front().layer).in.size();
    if (task.device == DeviceKind::cuda)
      workspace_bytes = std::min<std::int64_t>(64 + 16 * batch, 1024) << 20;
  }
};

// Layers that agree in this have the same plans.
Shape signature_of(const Layer& layer) {
  return {static_cast<int>(layer.kind),
          layer.in.channels,
          layer.in.height,
          layer.in.width,
          layer.out.channels,
          layer.window,
          layer.stride,
          layer.padding,
          layer.groups,
          layer.biased ? 1 : 0,
          layer.residual ? 1 : 0,
          static_cast<int>(layer.activation)};
}

std::function<void()> in_turn(LayerPlans plans, std::vector<LayerOperands> operands) {
  return [plans = std::move(plans), operands = std::move(operands)] {
    for (std::size_t i = 0; i < plans.size(); ++i) plans[i].run(operands[i]);
  };
}

class InferencePlanner {
 public:
  InferencePlanner(const Case& task, const Network& network, Context& context)
      : context_(context),
        on_gpu_(task.device == DeviceKind::cuda),
        library_(task.device, context.stream()),
        schedule_(task, network) {
    setting_.batch = static_cast<int>(task.params.integer("batch"));
    setting_.tuned = task.impl == Impl::tuned;
    if (setting_.tuned) setting_.allowed = precision_of(task.params);
    setting_.staging = context.scratch<float>(schedule_.staging_floats);
    setting_.workspace = context.scratch<std::byte>(schedule_.workspace_bytes);
    setting_.workspace_bytes = schedule_.workspace_bytes;

    // Of such a size that the values between the layers neither overflow nor become subnormal.
    Array noise(DType::float32, {schedule_.trial_floats});
    Random(task.seed, "trial").fill(noise, 0, 1e-4);
    auto* trial = context.scratch<float>(noise.size());
    context.copy(trial, noise.data<float>(), noise.bytes().size());

    std::vector<float*> buffers;
    for (const std::int64_t floats : schedule_.buffer_floats)
      buffers.push_back(context.scratch<float>(floats));
    for (std::size_t i = 0; i < schedule_.nodes.size(); ++i) {
      const NetworkNode& node = schedule_.nodes[i];
      operands_.push_back(
          {node.layer.first ? context.input<float>("images") : operands_[node.input].output,
           buffers[schedule_.buffer_of[i]], trial, trial});
    }
    operands_.back().output = context.output<float>("logits");
  }

  std::function<void()> finish(const Arrays& state) && {
    LayerPlans plans = best_plans();
    std::map<std::string, std::int64_t> makers;
    auto arithmetic = kernels::Arithmetic::fp32;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      load(values_of(schedule_.nodes[i], state), plans[i].arrangement, operands_[i]);
      ++makers[plans[i].maker];
      arithmetic = std::max(arithmetic, plans[i].arithmetic);
    }
    std::vector<std::string> shares;
    shares.reserve(makers.size());
    for (const auto& [maker, count] : makers) shares.push_back(std::to_string(count) + " " + maker);
    context_.metric("algorithm", join(shares, ", "));
    context_.metric("arithmetic", name_of(arithmetic));
    return in_turn(std::move(plans), std::move(operands_));
  }

 private:
  LayerPlans best_plans() {
    std::vector<std::pair<Layout, LayerPlans>> entries;
    std::vector<std::function<void()>> runs;
    for (const Layout layout : setting_.tuned ? library_.layouts() : std::vector{Layout::planar}) {
      LayerPlans plans = plans_in(layout);
      if (plans.empty()) continue;
      runs.push_back(in_turn(plans, operands_));
      entries.emplace_back(layout, std::move(plans));
    }
    if (entries.empty())
      throw std::runtime_error("the library has no way to run one of the layers");
    const auto& [layout, plans] = entries[setting_.tuned ? context_.fastest(runs) : 0];
    context_.metric("layout", name_of(layout));
    return plans;
  }

  // On a GPU a short kernel overlaps with those before and after it, so a plan that is as fast as
  // another when it follows itself can be far slower in a network. Such a layer is timed in turn
  // with the one before.
  [[nodiscard]] bool depends_on_neighbours(const kernels::Layer& layer) const {
    constexpr std::int64_t kMostMultiplyAdds = 250'000'000;
    return on_gpu_ && layer.multiply_adds() <= kMostMultiplyAdds / setting_.batch;
  }

  // Empty if some layer cannot be run in this layout.
  LayerPlans plans_in(Layout layout) {
    setting_.layout = layout;
    std::map<Shape, LayerPlan> winners;
    LayerPlans chosen;
    for (const NetworkNode& node : schedule_.nodes) {
      const LayerOperands& at = operands_[chosen.size()];
      const auto [winner, is_new] = winners.try_emplace(signature_of(node.layer));
      if (is_new) {
        LayerPlans plans = library_.plans(node.layer, setting_, at);
        std::erase_if(plans, [&](const LayerPlan& plan) {
          return plan.arrangement.count > schedule_.trial_floats;
        });
        if (plans.empty()) return {};
        std::vector<std::function<void()>> runs;
        const bool has_neighbour = !chosen.empty() && depends_on_neighbours(node.layer);
        for (const LayerPlan& plan : plans) {
          runs.emplace_back([&] {
            if (has_neighbour) chosen.back().run(operands_[chosen.size() - 1]);
            plan.run(at);
          });
        }
        winner->second = plans[runs.size() > 1 ? context_.fastest(runs) : 0];
      }
      chosen.push_back(winner->second);
      if (setting_.tuned) chosen.back().run(at);  // The next layer's plans are timed on its output.
    }
    return chosen;
  }

  void load(const LayerValues& values, const kernels::Arrangement& arrangement, LayerOperands& at) {
    at.weights = nullptr;
    at.bias = values.bias.empty() ? nullptr : context_.keep<float>(array_of(values.bias));
    if (values.weights.empty()) return;
    Array arranged(DType::float32, {arrangement.count});
    arrangement.apply(values.weights.data(), arranged.data<float>());
    at.weights = context_.keep<float>(std::move(arranged));
  }

  Context& context_;
  bool on_gpu_;
  LayerLibrary library_;
  Schedule schedule_;
  kernels::LayerSetting setting_;
  std::vector<LayerOperands> operands_;
};

}  // namespace

std::int64_t inference_scratch_bytes(const Case& task, const Network& network) {
  const Schedule schedule(task, network);
  std::int64_t floats = schedule.staging_floats + schedule.trial_floats;
  for (const std::int64_t size : schedule.buffer_floats) floats += size;
  for (const NetworkNode& node : schedule.nodes)
    floats += most_arranged(task, node.layer) + node.layer.out.channels;
  return byte_count(DType::float32, {floats}) + schedule.workspace_bytes;
}

Kernel prepare_inference(const Case& task, const Network& network, const Arrays& state,
                         Context& context) {
  std::function<void()> run = InferencePlanner(task, network, context).finish(state);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda && task.impl == Impl::tuned)
      run = platform::as_one_launch(context.stream(), std::move(run));
  }
  return [run = std::move(run)](Call&) { run(); };
}

}  // namespace bench::workloads::cnn
